import type { ClusterView, Observation } from '@/lib/analysis/health/cluster-view';
import { query } from '@/lib/query/query';

/** Those that hold an object, and `CLUSTER_SCOPE`. A query, so that a change in the counts goes no further. */
export const namespacesOf = query((db: ClusterView) => [...db.counts.keys()].sort());

/** A rule's `find` that is cached for each namespace. */
export function byNamespace(
  find: (db: ClusterView, namespace: string) => Observation[],
): (db: ClusterView) => Observation[] {
  const cached = query(find);
  return query((db: ClusterView) => namespacesOf(db).flatMap((namespace) => cached(db, namespace)));
}
