import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { memberEdges } from '@/lib/analysis/releases/membership';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { HELM_RELEASE } from '@/lib/k8s/kind-keys';
import { runsPods } from '@/lib/store/family';
import { Sketch } from './sketch';
import { templateEdges } from './workload-groups';

/** A release's members with the edges between them. A workload's card holds its pods. */
export function releaseMap(db: ClusterView, release: ObjectId): Sketch {
  const { topology } = db;
  const ids = memberEdges(topology, release).flatMap(({ to }) => (isOfKind(to, HELM_RELEASE) ? [] : to));
  const members = ids.flatMap((id) => topology.get(id) ?? []);
  const sketch = new Sketch(db);
  for (const id of ids) sketch.addLifted(id);
  // Workloads that an operator creates for a member belong to the release too.
  const made = members
    .filter(({ id }) => !runsPods(topology, id))
    .flatMap((member) => topology.dependents(member.id))
    .filter(({ id }) => runsPods(topology, id));
  for (const { id } of made) sketch.addLifted(id);
  sketch.connect([...members.flatMap(({ id }) => topology.outgoing(id)), ...templateEdges(topology, members)]);
  return sketch;
}
