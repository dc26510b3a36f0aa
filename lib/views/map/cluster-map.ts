import { brokenCalls } from '@/lib/analysis/hazards/calls/broken-calls';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import { isTraffic } from '@/lib/k8s/edge-types';
import { CLUSTER_SCOPE, isOfKind, objectId, parseId, type KindKey } from '@/lib/k8s/identity';
import { NAMESPACE, NODE, POD } from '@/lib/k8s/kind-keys';
import { countStates, sumCounts, totalOf, worstOf, type StateCounts } from '@/lib/k8s/state-counts';
import { counted } from '@/lib/k8s/text';
import { query } from '@/lib/query/query';
import { namespaceNames, tally } from '@/lib/views/tallies';
import { edgesToAbsent } from './broken-calls';
import { tallyPassing, type Filter } from './filter';
import { agentsIn, categoryOf } from './lens';
import type { Card, Lens } from './map-view';
import { Sketch } from './sketch';

/** A card per namespace, joined where one sends traffic to another. It reads counts, not objects. */
export function clusterMap(db: ClusterView, lens: Lens, filter?: Filter): Sketch {
  const sketch = new Sketch(db);
  const category = categoryOf(lens);
  const includes = category && ((kind: KindKey): boolean => db.category(kind) === category);
  const agents = groupBy(lens === 'observability' ? agentsIn(db.topology, null) : [], (agent) => agent.namespace);
  const leaving = new Set(
    db.notable().filter((id) => isOfKind(id, NAMESPACE) && db.health(id).state === 'terminating'),
  );
  for (const namespace of [...namespaceNames(db), CLUSTER_SCOPE]) {
    if (filter) {
      const counts = tallyPassing(db, namespace, filter, includes);
      const line = counted(totalOf(counts), 'matching object');
      if (totalOf(counts) > 0) sketch.add({ ...namespaceCard(db, namespace, counts, lens), line }, []);
      continue;
    }
    const agentStates = agents.get(namespace)?.map(({ id }) => db.health(id).state) ?? [];
    const plain =
      lens === 'relationships'
        ? wholeNamespaceCard(db, namespace)
        : namespaceCard(db, namespace, sumCounts([tally(db, namespace, includes), countStates(agentStates)]), lens);
    const { state, reason } = leaving.has(plain.key) && !plain.counts.degraded ? db.health(plain.key) : plain;
    const card = state === plain.state && reason === undefined ? plain : { ...plain, state, reason };
    if ((category === undefined && namespace !== CLUSTER_SCOPE) || totalOf(card.counts) > 0) sketch.add(card, []);
  }
  if (lens !== 'relationships' && lens !== 'networking') return sketch;

  const traffic = db.topology
    .crossNamespaceReferrers()
    .filter(({ facts, namespace }) => !facts.dormant && namespace !== null)
    .flatMap((referrer) => db.topology.declared(referrer))
    .filter(isTraffic)
    .concat(edgesToAbsent(brokenCalls(db)));
  for (const id of traffic.flatMap(({ from, to }) => [from, to])) {
    const key = namespaceKey(parseId(id).namespace ?? '');
    if (sketch.cards.has(key)) sketch.cardOf.set(id, key);
  }
  sketch.connect(traffic);
  return sketch;
}

const wholeNamespaceCard = query((db: ClusterView, namespace: string) =>
  namespaceCard(db, namespace, tally(db, namespace), 'relationships'),
);

function namespaceKey(namespace: string): string {
  return namespace === CLUSTER_SCOPE ? '~cluster' : objectId(NAMESPACE, null, namespace);
}

function namespaceCard(db: ClusterView, namespace: string, counts: StateCounts, lens: Lens): Card {
  const isCluster = namespace === CLUSTER_SCOPE;
  const key = namespaceKey(namespace);
  const [mainKind, noun] = isCluster ? [NODE, 'node'] : [POD, 'pod'];
  const mainCount = totalOf(db.countsIn(namespace)?.get(mainKind) ?? {});
  const objects = counted(totalOf(counts), 'object');
  return {
    key,
    shape: 'namespace',
    id: isCluster ? undefined : key,
    kind: isCluster ? 'Cluster' : 'Namespace',
    name: isCluster ? 'Cluster-scoped' : namespace,
    category: categoryOf(lens) ?? 'infrastructure',
    presence: 'present',
    state: worstOf(counts),
    line:
      mainCount > 0 && [undefined, db.category(mainKind)].includes(categoryOf(lens))
        ? `${counted(mainCount, noun)} · ${objects}`
        : objects,
    counts,
    opens: { namespace, lens },
  };
}
