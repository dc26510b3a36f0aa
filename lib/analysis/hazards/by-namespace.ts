import type { ClusterView, Observation } from '@/lib/analysis/health/cluster-view';
import { query } from '@/lib/query/query';

/** Those that hold an object, and `CLUSTER_SCOPE`. A query, so that a change in the counts goes no further. */
export const namespacesOf = query((db: ClusterView) => [...db.counts.keys()].sort());

/** A rule's `find`, from a query for each namespace. */
export function inEveryNamespace(
  find: (db: ClusterView, namespace: string) => Observation[],
): (db: ClusterView) => Observation[] {
  return query((db: ClusterView) => namespacesOf(db).flatMap((namespace) => find(db, namespace)));
}
