import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate, unique } from '@/lib/k8s/collections';
import { isIn, type ObjectId } from '@/lib/k8s/identity';
import { compareText } from '@/lib/k8s/text';
import type { Edge, Node } from '@/lib/k8s/wire';
import { edgesFrom, type Folds } from '@/lib/store/computed-edges';

export type UnfoldedGraph = { nodes: Node[]; edges: Edge[] };

/**
 * Every object in the namespaces (or in the cluster, if none is given), every edge that touches one, and its other end.
 * Where a thousand policies admit the same thousand pods, one implied node stands between them in place of a million edges.
 */
export function unfoldedGraph(db: ClusterView, namespaces: readonly string[]): UnfoldedGraph {
  const whole: UnfoldedGraph = { nodes: [], edges: [] };
  for (const { node, edges = [] } of unfolding(() => db, namespaces)) {
    if (node) whole.nodes.push(node);
    for (const edge of edges) whole.edges.push(edge);
  }
  return whole;
}

/**
 * `unfoldedGraph` in small steps, some of them empty: all the edges, and then all the nodes. The graph may change
 * between steps if `read` returns a new ClusterView. Each edge still has a node at both ends.
 */
export function* unfolding(
  read: () => ClusterView,
  namespaces: readonly string[],
): Generator<{ edges?: Edge[]; node?: Node }> {
  const implied = read()
    .impliedIds()
    .filter((id) => namespaces.length === 0 || namespaces.some((namespace) => isIn(id, namespace)));
  const runs = (namespaces.length === 0 ? [null] : unique(namespaces))
    .flatMap((place) => read().topology.runsIn(place))
    .map((run): { id: ObjectId }[] => [...run])
    .concat(implied.map((id) => [{ id }]))
    .sort(([a], [b]) => compareText(a?.id ?? '', b?.id ?? ''));
  const inside = new Set<ObjectId>();
  for (const run of runs) {
    for (const { id } of run) inside.add(id);
    yield {};
  }

  const folds: Folds = new Map();
  const inbound = new Map<ObjectId, Edge[]>();
  // Each run (one kind in one namespace) is one step, since a write between steps may drop its computed edges.
  for (const run of runs) {
    const db = read();
    // For the whole cluster, only edges from absent owners are not already some object's outgoing edge.
    const edges = run.flatMap(({ id }) =>
      namespaces.length === 0 ? db.topology.ownerEdges(id) : db.incoming(id, undefined, folds),
    );
    for (const edge of edges) if (!inside.has(edge.from)) getOrCreate(inbound, edge.from, () => []).push(edge);
    yield {};
  }

  const outside = new Set(inbound.keys());
  for (const id of merged(inside, outside)) {
    const edges = inbound.get(id) ?? read().outgoing(id, folds);
    for (const { to } of edges) if (!inside.has(to)) outside.add(to);
    yield { edges: edges.sort((a, b) => compareText(a.to, b.to) || compareText(a.field, b.field)) };
  }
  const edges = edgesFrom(folds);
  for (const { from, to } of edges) for (const id of [from, to]) if (!inside.has(id)) outside.add(id);
  yield { edges };
  for (const id of merged(inside, outside)) yield { node: read().node(id) };
}

function* merged(sorted: Iterable<ObjectId>, others: Iterable<ObjectId>): Generator<ObjectId> {
  const rest = [...others].sort().reverse();
  for (const id of sorted) {
    for (let next = rest.at(-1); next !== undefined && next < id; next = rest.at(-1)) yield* rest.splice(-1);
    yield id;
  }
  yield* rest.reverse();
}
