import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE, type KindKey } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { sumCounts, type StateCounts } from '@/lib/k8s/state-counts';
import { compareNames } from '@/lib/k8s/text';

/** The namespaces that exist or hold something. A viewer may see inside one and not be allowed to list them. */
export function namespaceNames(db: ClusterView): string[] {
  const empty = db.topology.list(NAMESPACE, null).filter(({ name }) => !db.counts.has(name));
  return [...db.counts.keys(), ...empty.map(({ name }) => name)]
    .filter((name) => name !== CLUSTER_SCOPE)
    .sort(compareNames);
}

/** Objects per state in one namespace (undefined: everywhere), for the kinds that pass. */
export function tally(
  db: ClusterView,
  namespace: string | undefined,
  includes?: (kind: KindKey) => boolean,
): StateCounts {
  const kinds = namespace === undefined ? db.totals.byKind : (db.countsIn(namespace) ?? []);
  return sumCounts([...kinds].filter(([kind]) => includes?.(kind) ?? true).map(([, each]) => each));
}
