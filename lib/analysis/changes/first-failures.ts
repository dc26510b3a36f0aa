import { objectId, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import type { Fault } from '@/lib/kinds/health';
import type { Graph } from '@/lib/store/graph';
import { groupOf } from '@/lib/store/inputs';
import type { Indexer, Write } from '@/lib/store/plugin';
import type { Topology } from '@/lib/store/topology';
import { isObserved } from './observed';

const FAILURES = Symbol('first failures');

/** When a pod of the workload was first seen with that fault, since the workload last converged. */
export function firstFailure(topology: Topology, id: ObjectId, { code }: Fault): number | undefined {
  topology.read(FAILURES, groupOf(id), id);
  return topology.allows(id) ? topology.graph.index(FirstFailures).of(id)?.get(code) : undefined;
}

/** A rollout replaces the pods that failed first, and with them the only record of when the symptom began. */
export class FirstFailures implements Indexer {
  private readonly times = new Map<ObjectId, Map<Fault['code'], number>>();

  constructor(private readonly graph: Graph) {}

  of(id: ObjectId): ReadonlyMap<Fault['code'], number> | undefined {
    return this.times.get(id);
  }

  follow(write: Write): void {
    const { id, after, at } = write;
    if ((!after || after.health.state === 'converged') && this.times.delete(id))
      this.graph.invalidate(FAILURES, groupOf(id), id);
    const code = after?.kindKey === POD ? after.health.fault?.code : undefined;
    if (after === undefined || code === undefined || !isObserved(this.graph, write)) return;
    const owner = this.ownerOf(after);
    const workload = (owner && this.ownerOf(owner)) ?? owner;
    if (!workload || workload.health.state === 'converged' || this.times.get(workload.id)?.has(code)) return;
    this.times.set(workload.id, new Map(this.times.get(workload.id)).set(code, at));
    this.graph.invalidate(FAILURES, groupOf(workload.id), workload.id);
  }

  private ownerOf({ owners, namespace }: Summary): Summary | undefined {
    const owner = owners.find(({ controller }) => controller);
    return owner && this.graph.get(objectId(owner.kind, namespace, owner.name));
  }
}
