import type { ClusterView, Observation } from '@/lib/analysis/health/cluster-view';
import { query } from '@/lib/query/query';

/**
 * The namespaces that hold an object, and `CLUSTER_SCOPE`. As a query, it keeps count changes from invalidating
 * callers.
 */
export const namespacesOf = query((db: ClusterView) => [...db.counts.keys()].sort());

/** Builds a rule's `find` from a query that runs for each namespace. */
export function inEveryNamespace(
  find: (db: ClusterView, namespace: string) => Observation[],
): (db: ClusterView) => Observation[] {
  return query((db: ClusterView) => namespacesOf(db).flatMap((namespace) => find(db, namespace)));
}
