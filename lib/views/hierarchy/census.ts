import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { CRD, EVENT } from '@/lib/k8s/kind-keys';
import type { Coverage } from '@/lib/k8s/source-event';
import { sumCounts, totalOf, type StateCounts } from '@/lib/k8s/state-counts';
import type { Category } from '@/lib/k8s/vocabulary';
import { query } from '@/lib/query/query';
import { crdOf } from '@/lib/store/kind-names';

/** How far a count can be trusted. Zero means none only if `complete`. A `partial` count is a lower bound. */
export type Sight = 'complete' | 'partial' | 'unseen' | 'not-installed' | 'implied' | 'on-timeline';

/** Events are stored outside the graph, so their count would always be zero. */
export const EVENT_KINDS: readonly KindKey[] = [EVENT, 'events.k8s.io/Event'];

export type KindCount = {
  category: Category;
  counts: StateCounts;
  sight: Sight;
  /** The kind is cluster-scoped, so its count ignores the chosen namespace. */
  clusterWide?: true;
};

/** The groups in the kind table that a cluster has only once their CRDs are installed. */
const ADD_ON_GROUP =
  /(\.istio\.io|\.coreos\.com|^gateway\.networking\.k8s\.io|snapshot\.storage\.k8s\.io|^autoscaling\.k8s\.io)$/;

/** One kind in a namespace (undefined: everywhere), from the counts and the coverage alone. */
export function countKind(db: ClusterView, kind: KindKey, namespace: string | undefined): KindCount {
  const place = placeOf(db, kind, namespace);
  const counts = sumCounts([(place === undefined ? db.totals.byKind : db.countsIn(place))?.get(kind) ?? {}]);
  const count = { category: db.category(kind), counts, sight: sightOf(db, kind, place, totalOf(counts) > 0) };
  return place === namespace ? count : { ...count, clusterWide: true };
}

/** The namespace to count a kind in. A cluster-scoped kind ignores the chosen namespace. */
export function placeOf(db: ClusterView, kind: KindKey, namespace: string | undefined): string | undefined {
  if (namespace === undefined) return undefined;
  const { topology, counts } = db;
  const isNamespaced =
    topology.resourceOf(kind)?.namespaced ??
    (topology.definition(kind).namespaced && !counts.get(CLUSTER_SCOPE)?.has(kind));
  return isNamespaced ? namespace : CLUSTER_SCOPE;
}

export const coverageByKind = query((db: ClusterView): Map<KindKey, Coverage[]> => {
  return groupBy(db.topology.coverage(), ({ kind }) => kind);
});

function sightOf(db: ClusterView, kind: KindKey, place: string | undefined, hasObjects: boolean): Sight {
  const { topology } = db;
  if (EVENT_KINDS.includes(kind)) return 'on-timeline';
  if (topology.definition(kind).implied) return 'implied';
  if (topology.covers(kind, place === undefined || place === CLUSTER_SCOPE ? null : place)) return 'complete';
  if (hasObjects) return 'partial';
  const lists = coverageByKind(db).get(kind);
  if (lists === undefined) return lacksDefinition(db, kind) ? 'not-installed' : 'unseen';
  return place === undefined && lists.some(({ status }) => status === 'synced') ? 'partial' : 'unseen';
}

function lacksDefinition({ topology }: ClusterView, key: KindKey): boolean {
  return ADD_ON_GROUP.test(splitKindKey(key).group) && topology.covers(CRD, null) && !crdOf(topology, key);
}
