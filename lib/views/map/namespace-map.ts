import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import { isOldRevision, roleOf, runsPods } from '@/lib/store/family';
import { architectureOf } from './architecture';
import { restCard } from './cards';
import { categoryMap } from './category-map';
import { quietEquivalentPodsAmong } from './equivalent-pods';
import { frameKeyOf } from './groups';
import { categoryOf } from './lens';
import type { Grouping, Lens } from './map-view';
import { nodeMap } from './node-map';
import { Sketch } from './sketch';

export function namespaceMap(
  db: ClusterView,
  namespace: string,
  { lens, limit, group }: { lens: Lens; limit: number; group?: Grouping },
): Sketch {
  const category = categoryOf(lens);
  if (category !== undefined) return categoryMap(db, namespace, category, limit);
  if (lens === 'relationships' && group === 'node') return nodeMap(db, namespace);
  return lens === 'ownership'
    ? ownershipMap(db, db.topology.everythingIn(namespace))
    : architectureMap(db, namespace, group);
}

/** A card per application, joined by traffic, so that it reads as an architecture diagram. */
function architectureMap(db: ClusterView, namespace: string, grouping?: Grouping): Sketch {
  const { cards, cardOf, loose, standalone, traffic: all } = architectureOf(db, namespace);
  const sketch = new Sketch(db, cardOf);
  for (const card of cards) sketch.add(card, []);
  const traffic = all.filter(({ from }) => roleOf(db.topology, from) !== 'bookkeeping');
  sketch.addObjects(standalone);
  if (namespace !== CLUSTER_SCOPE)
    for (const { from, to } of traffic) for (const id of [from, to]) sketch.addLifted(id);
  sketch.connect(traffic);

  const frameOf = ({ id }: Summary): string | undefined => grouping && frameKeyOf(db, grouping, id);
  const unplaced = groupBy(
    loose.filter(({ id }) => !sketch.cardOf.has(id)),
    frameOf,
  );
  for (const [frame, members] of unplaced) {
    if (frame === undefined) continue;
    const opens = grouping === 'release' ? { focus: frame } : { namespace, labels: frame };
    const card = restCard(db, members, { name: 'Other members', category: 'configuration', opens });
    sketch.addRest({ ...card, key: `${card.key} ${frame}`, frame }, members);
  }
  const rest = unplaced.get(undefined) ?? [];
  for (const [category, group] of groupBy(rest, ({ kindKey }) => db.category(kindKey))) {
    // Objects that belong to no single application are folded into one card for each category, which opens its lens.
    const name = `${namespace === CLUSTER_SCOPE ? 'Cluster' : 'Other'} ${category}`;
    sketch.addRest(restCard(db, group, { name, category, opens: { namespace, lens: category } }), group);
  }
  return sketch;
}

/** Every tree of owners and dependents. */
function ownershipMap(db: ClusterView, objects: Summary[]): Sketch {
  const { topology } = db;
  const sketch = new Sketch(db);
  const shown = objects.filter(
    (summary) => !isOldRevision(topology, summary) && roleOf(topology, summary.id) !== 'bookkeeping',
  );
  const equivalentPods = quietEquivalentPodsAmong(db, shown);
  const edges = shown.flatMap(({ id }) => (equivalentPods.has(id) ? [] : topology.ownerEdges(id)));
  const workloads = shown.filter(({ id }) => runsPods(topology, id));
  sketch.addObjects(unique([...workloads.map(({ id }) => id), ...edges.flatMap(({ from, to }) => [from, to])]));
  sketch.connect(edges);
  return sketch;
}
