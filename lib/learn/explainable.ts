import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE, objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { runsPods, topOf } from '@/lib/store/family';
import type { ScreenQuery } from '@/lib/views/screen-query';

/** What "Explain this" would be about, on the map and in the inspector. */
export type Explainable = { place?: ObjectId; selected?: ObjectId };

export function explainable(db: ClusterView, { view, namespace, focus, selected }: ScreenQuery): Explainable {
  const place = focus ?? (namespace === undefined ? undefined : objectId(NAMESPACE, null, namespace));
  return { place: view === 'map' ? subjectFor(db, place) : undefined, selected: subjectFor(db, selected) };
}

/** A namespace, even if only its contents can be seen, or the application that a pod or workload belongs to. */
function subjectFor({ topology, counts }: ClusterView, id: ObjectId | undefined): ObjectId | undefined {
  if (id === undefined) return undefined;
  const summary = topology.get(id);
  const { kindKey, name } = parseId(id);
  if (kindKey === NAMESPACE)
    return summary !== undefined || (name !== CLUSTER_SCOPE && counts.has(name)) ? id : undefined;
  return summary && runsPods(topology, id) ? topOf(topology, summary).id : undefined;
}
