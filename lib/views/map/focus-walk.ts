import { brokenCalls } from '@/lib/analysis/hazards/calls/broken-calls';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { reachable } from '@/lib/k8s/collections';
import { EDGE_TYPES, runsBackward, type EdgeType } from '@/lib/k8s/edge-types';
import { CLUSTER_SCOPE, isIn, parseId, type ObjectId } from '@/lib/k8s/identity';
import { CONFIG_MAP, POD, SECRET } from '@/lib/k8s/kind-keys';
import { matches, type Selector } from '@/lib/k8s/selector';
import type { Edge } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { ancestorsOf, isHub, isOldRevision, roleOf, runsPods } from '@/lib/store/family';
import type { Topology } from '@/lib/store/topology';
import { edgesToAbsent } from './broken-calls';
import { wayToCauses } from './cause-chains';
import { quietEquivalentPodsAmong } from './equivalent-pods';
import { categoryOf } from './lens';
import type { Lens } from './map-view';
import { templateEdges } from './workload-groups';

type Direction = 'upstream' | 'downstream';

export type FocusWalk = {
  /** The object with its owners and what it owns. */
  family: Set<ObjectId>;
  /** What leads to the family, and what it leads to. */
  upstream: Set<ObjectId>;
  downstream: Set<ObjectId>;
  edges: Edge[];
};

/** Finds the objects on one object's map. It follows chains (route, Service, pod, claim, volume), not every edge. */
export function walkFrom(db: ClusterView, focus: ObjectId, lens: Lens): FocusWalk {
  const { topology } = db;
  const category = categoryOf(lens);
  const isInLens = (id: ObjectId): boolean => db.category(parseId(id).kindKey) === category;
  const summary = topology.get(focus);
  const showsBookkeeping = lens === 'ownership' || !runsPods(topology, focus);
  const mayShow = (id: ObjectId): boolean => {
    const other = topology.get(id);
    if (other && isOldRevision(topology, other)) return false;
    if (category !== undefined) return isInLens(id) || runsPods(topology, id);
    if (roleOf(topology, id) === 'bookkeeping') return showsBookkeeping && other?.owners.length !== 0;
    return true;
  };

  // An absent owner still has dependents, through their owner references.
  const owned = topology.dependents(focus).flatMap((dependent) => [dependent, ...topology.descendants(dependent)]);
  const relatives = [...(summary ? ancestorsOf(topology, summary) : []), ...owned];
  const family = new Set([focus, ...relatives.map(({ id }) => id).filter(mayShow)]);
  const standInsAt = standInsIn(topology, parseId(focus).namespace ?? CLUSTER_SCOPE);
  const toAbsent = edgesToAbsent(brokenCalls(db));
  // Relations with very many edges are computed for the focus, and for other objects only in a category's lens.
  const edgesAt = (id: ObjectId, direction: Direction): Edge[] => {
    const isDense = id === focus || category !== undefined;
    const leadsThere = (type: EdgeType): boolean => runsBackward(type) === (direction === 'downstream');
    // Nothing lies beyond a ConfigMap or a Secret, and thousands of pods may name one.
    const isLeaf = !isDense && direction === 'downstream' && [CONFIG_MAP, SECRET].includes(parseId(id).kindKey);
    return [
      ...(isDense ? db.outgoing(id) : topology.outgoing(id)),
      ...(isDense ? db.incoming(id) : isLeaf ? [] : topology.incoming(id, leadsThere)),
      ...standInsAt(id),
      ...toAbsent.filter(({ from, to }) => from === id || to === id),
    ];
  };

  // A pod is not skipped as equivalent if it refers to a missing object, or if something refers to it by name.
  const standsOut = ({ id, references }: Summary): boolean =>
    references.some((each) => 'id' in each && !topology.get(each.id) && db.presence(each.id) === 'missing') ||
    topology.referrers(id).some((referrer) => mayShow(referrer.id));
  const equivalentPods = quietEquivalentPodsAmong(db, category === undefined ? owned : []);
  for (const pod of owned) if (equivalentPods.has(pod.id) && standsOut(pod)) equivalentPods.delete(pod.id);
  const starts = new Set([...family].filter((id) => id === focus || !equivalentPods.has(id)));

  const edges = [...starts].flatMap((id) =>
    topology.ownerEdges(id).filter(({ from }) => family.has(from) || mayShow(from)),
  );
  const absentOwners = edges.map(({ from }) => from).filter((id) => !family.has(id));
  if (lens === 'ownership') return { family, upstream: new Set(absentOwners), downstream: new Set(), edges };

  const walk = (direction: Direction): Set<ObjectId> => {
    const found = new Set<ObjectId>();
    reachable(starts, (id) =>
      edgesAt(id, direction).flatMap((edge) => {
        const other = edge.from === id ? edge.to : edge.from;
        if (edge.type === 'owns' || family.has(other) || directionOf(edge, id) !== direction || !mayShow(other))
          return [];
        const isNearFocus = id === focus && (summary?.kindKey === POD || !runsPods(topology, id));
        if (isHub(topology, other) && !isNearFocus && !isInLens(other) && db.presence(other) !== 'missing') return [];
        const isChain = EDGE_TYPES[edge.type].family !== 'control' || edge.type === 'grants';
        if (!isChain && !starts.has(id) && !isInLens(other)) return [];
        edges.push(edge);
        found.add(other);
        const isEnd =
          edge.type === 'calls' || runsPods(topology, other) || (isHub(topology, other) && !isInLens(other));
        return isChain && !isEnd ? [other] : [];
      }),
    );
    return found;
  };
  const upstream = walk('upstream');
  const downstream = walk('downstream');
  for (const id of absentOwners) upstream.add(id);
  if (category === undefined) {
    const way = wayToCauses(db, family);
    edges.push(...way.edges);
    for (const id of way.objects) if (!upstream.has(id)) downstream.add(id);
  }
  return { family, upstream, downstream, edges: withoutRepeats(edges) };
}

/** Looks up one object's template edges, without computing those of the whole namespace. */
function standInsIn(topology: Topology, namespace: string): (id: ObjectId) => Edge[] {
  const others = topology
    .runsIn(namespace)
    .filter(([first]) => first?.kindKey !== POD)
    .flat();
  const selectorsOf = ({ references }: Summary): Selector[] =>
    references.flatMap((reference) => ('id' in reference || reference.kind !== POD ? [] : [reference.selector]));
  return (id) => {
    const summary = isIn(id, namespace) ? topology.get(id) : undefined;
    if (summary === undefined) return [];
    const selectors = selectorsOf(summary);
    const isSelected = ({ facts: { templateLabels } }: Summary): boolean =>
      templateLabels !== undefined && selectors.some((selector) => matches(selector, templateLabels));
    return [
      ...templateEdges(topology, [summary], selectors.length > 0 ? others.filter(isSelected) : []),
      ...templateEdges(topology, others, [summary]),
    ];
  };
}

function directionOf({ from, type }: Edge, at: ObjectId): Direction {
  return (from === at) === runsBackward(type) ? 'upstream' : 'downstream';
}

function withoutRepeats(edges: readonly Edge[]): Edge[] {
  return [...new Map(edges.map((edge) => [`${edge.from} ${edge.to} ${edge.type} ${edge.field}`, edge])).values()];
}
