import { groupBy } from '@/lib/k8s/collections';
import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { compareText } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import type { Topology } from '@/lib/store/topology';
import { describeLoop } from './describe';
import type { Loop } from './loop';

/** The loops that one scope sees at one time. */
export class LoopReading {
  readonly nextDeadline: number;
  private readonly byObject: Map<ObjectId, Loop[]>;

  constructor(
    loops: readonly Loop[],
    private readonly topology: Topology,
  ) {
    // Replacements are reported on the owner, but tell of its pods.
    const visible = loops.filter(
      ({ type, object, since }) =>
        topology.allowsAt(object, since) && (type !== 'replacement' || topology.allows(podBeside(object))),
    );
    this.byObject = groupBy(visible, ({ object }) => object);
    this.nextDeadline = visible.reduce((earliest, { until }) => Math.min(earliest, until), Infinity);
  }

  get notable(): Iterable<ObjectId> {
    return this.byObject.keys();
  }

  findingsOf(id: ObjectId): Finding[] {
    const findings = this.byObject.get(id)?.map((loop) => describeLoop(loop, this.topology)) ?? [];
    return findings.sort((a, b) => compareText(a.id, b.id));
  }
}

function podBeside(id: ObjectId): ObjectId {
  const { namespace, name } = parseId(id);
  return objectId(POD, namespace, name);
}
