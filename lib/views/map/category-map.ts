import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { EDGE_TYPES } from '@/lib/k8s/edge-types';
import { parseId } from '@/lib/k8s/identity';
import type { Category } from '@/lib/k8s/vocabulary';
import type { Edge } from '@/lib/k8s/wire';
import { edgesFrom, type Folds } from '@/lib/store/computed-edges';
import { isHub, isOldRevision, roleOf } from '@/lib/store/family';
import { restCard } from './cards';
import { quietEquivalentPodsAmong } from './equivalent-pods';
import { agentsIn } from './lens';
import { MOST_CARDS } from './map-view';
import { Sketch } from './sketch';
import { templateEdges } from './workload-groups';

/** Every object of one category, with its direct neighbours. Outside the workloads lens, each workload is one card. */
export function categoryMap(db: ClusterView, namespace: string, category: Category, limit: number): Sketch {
  const { topology } = db;
  const sketch = new Sketch(db);
  const isOfCategory = (id: string): boolean => db.category(parseId(id).kindKey) === category;
  const objects = topology.everythingIn(namespace).filter((summary) => !isOldRevision(topology, summary));
  // Bookkeeping objects, such as Endpoints and EndpointSlices, would bury the diagram, so they appear only after "Show
  // more".
  const isRecord = (id: string): boolean => limit < MOST_CARDS && roleOf(topology, id) === 'bookkeeping';
  const current = objects.filter(({ id }) => !isRecord(id));
  const records = objects.filter(({ id }) => isRecord(id) && isOfCategory(id));
  const members = current.map(({ id }) => id).filter(isOfCategory);
  const inside = new Set(current.map(({ id }) => id));
  const isCurrent = (id: string): boolean => {
    const summary = topology.get(id);
    return !isRecord(id) && (summary === undefined || !isOldRevision(topology, summary));
  };
  // The workloads and infrastructure lenses show each pod or its Node, so they cannot skip equivalent pods.
  const equivalentPods = quietEquivalentPodsAmong(
    db,
    category === 'workloads' || category === 'infrastructure' ? [] : current,
  );
  const folds: Folds = new Map();
  const touching = [
    ...current.flatMap(({ id }) =>
      equivalentPods.has(id) && topology.dependents(id).length === 0 ? [] : db.outgoing(id, folds),
    ),
    ...members.flatMap((id) => db.incoming(id, undefined, folds)).filter(({ from }) => !inside.has(from)),
    ...edgesFrom(folds),
    ...templateEdges(topology, current),
    // Every pod mounts the root CA, so that edge is dropped. A shared Node or ServiceAccount is worth showing.
  ].filter(({ from, to, type }) => isCurrent(from) && isCurrent(to) && !(type === 'mounts' && isHub(topology, to)));

  // The workloads lens omits neighbours, since workloads touch everything. No lens shows another's hubs or bookkeeping
  // objects.
  const mayShow = (id: string): boolean =>
    isOfCategory(id) || (category !== 'workloads' && !isHub(topology, id) && roleOf(topology, id) !== 'bookkeeping');
  const near = touching.filter(
    ({ from, to, type }) =>
      (category === 'observability' && type === 'monitors') ||
      ((isOfCategory(from) || isOfCategory(to)) && mayShow(from) && mayShow(to)),
  );
  const ends = unique(near.flatMap(({ from, to }) => [from, to]));
  // Follow a chain beyond the namespace: claim, volume, class, driver.
  const own = new Set([...members, ...ends.filter(isOfCategory)]);
  const onward: Edge[] = [];
  for (const id of own) {
    if (inside.has(id) || parseId(id).namespace !== null) continue;
    for (const edge of topology
      .outgoing(id)
      .filter(({ to, type }) => EDGE_TYPES[type].family === 'use' && isOfCategory(to))) {
      own.add(edge.to);
      onward.push(edge);
    }
  }
  sketch.addObjects(own);
  for (const id of ends) sketch.addLifted(id);
  if (category === 'observability') for (const { id } of agentsIn(topology, namespace)) sketch.addLifted(id);
  sketch.connect([...near, ...onward]);
  if (records.length > 0) {
    const opens = { namespace, lens: category, limit: MOST_CARDS };
    sketch.addRest(restCard(db, records, { name: 'Records', category, opens }), records);
  }
  return sketch;
}
