// Edges that are computed on demand, because they are too many or have too many dependencies to be indexed.
import { getOrCreate } from '@/lib/k8s/collections';
import type { EdgeType } from '@/lib/k8s/edge-types';
import { objectId, parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Edge } from '@/lib/k8s/wire';
import type { NamedTarget, Relationship, Summary, TargetSet } from '@/lib/kinds/definition';
import { LABEL_SELECTOR } from '@/lib/kinds/networking/keys';
import { query } from '@/lib/query/query';
import type { Plugin } from './graph';
import { StoreRuleContext } from './rule-context';
import { edgeFor, type Topology, type TopologyDb } from './topology';

/** Resolves the targets of a relationship whose `computed` field names this provider. */
export type EdgeProvider = {
  targets(topology: Topology, holder: ObjectId): NamedTarget[];
  /** A reverse lookup. Without it, finding an object's incoming edges computes the targets of every source object. */
  incoming?: (topology: Topology, id: ObjectId) => Edge[];
};

export type EdgePlugin = Plugin & { edgeProviders?: Readonly<Record<string, EdgeProvider>> };

/** `place` is the edge's index among all edges to one kind, which keeps their order stable. */
type Numbered = { edge: Edge; place: number };
/** A TargetSet with every edge to it. Each edge ends at `id`, and stands for one edge to each member. */
export type SharedSet = { id: ObjectId; members: ObjectId[]; edges: Numbered[] };
/** The target sets that were collapsed into one node, because an edge to each member would be too many. */
export type Folds = Map<ObjectId, Fold>;
/**
 * `given` holds the sets whose edges were returned. One id can have two: for namespace-local edges, and for the rest.
 */
type Fold = Pick<SharedSet, 'id' | 'members'> & { given: Set<SharedSet> };

/** A target set is collapsed into one node when that saves more edges than this. */
const MOST_SPARE_EDGES = 10_000;

export function computedOutgoing(db: TopologyDb, id: ObjectId, folds?: Folds): Edge[] {
  const { topology } = db;
  const holder = topology.get(id);
  const { relationships = [] } = topology.definition((holder ?? parseId(id)).kindKey);
  return relationships.flatMap((relationship) =>
    computedTargets(topology, id, relationship).flatMap((target) => {
      const edgeTo = (to: ObjectId): Edge => edgeFor(id, to, { ...target, id: to, type: relationship.type });
      if ('id' in target) return [edgeTo(target.id)];
      if (folds && holder) {
        const key = isLocal(holder, relationship) ? `${target.kind} ${holder.namespace ?? ''}` : target.kind;
        const set = endingAt(db, key).sets.get(idOfSet(target));
        if (set && isDense(set)) return [edgeTo(foldOf(folds, set).id)];
      }
      return target.members().map((member) => edgeTo(member.id));
    }),
  );
}

/** With `folds`, the edges to a collapsed set are returned only once, for the first member that is asked about. */
export function computedIncoming(
  db: TopologyDb,
  id: ObjectId,
  isWanted: (type: EdgeType) => boolean,
  folds?: Folds,
): Edge[] {
  const { kindKey, namespace } = parseId(id);
  const keys = namespace === null ? [kindKey] : [kindKey, `${kindKey} ${namespace}`];
  const indexed = providersOf(db.topology).flatMap(([, provider]) => provider.incoming?.(db.topology, id) ?? []);
  const through = (set: SharedSet): Numbered[] => {
    if (!set.edges.some(({ edge }) => isWanted(edge.type))) return [];
    if (!folds || !isDense(set)) return set.edges.map(({ edge, place }) => ({ edge: { ...edge, to: id }, place }));
    const { given } = foldOf(folds, set);
    if (given.has(set)) return [];
    given.add(set);
    return set.edges;
  };
  const computed = keys.flatMap((key) => {
    const { direct, setsOf } = endingAt(db, key);
    return [...(direct.get(id) ?? []), ...(setsOf.get(id) ?? []).flatMap(through)].sort((a, b) => a.place - b.place);
  });
  return [...computed.map(({ edge }) => edge), ...indexed].filter(({ type }) => isWanted(type));
}

/**
 * All computed edges to one kind. The key `KIND NAMESPACE` gives the namespace-local edges, and `KIND` the rest. They
 * are computed in one pass, and each set's members once, so that querying every object takes linear time.
 */
const endingAt = query(({ topology }: TopologyDb, key: string) => {
  const [kind, namespace = null] = key.split(' ') as [KindKey, string?];
  const holders = (holderKind: KindKey, relationship: Relationship): Summary[] => {
    if (!('computed' in relationship) || !(relationship.to.length === 0 || relationship.to.includes(kind))) return [];
    if (providersOf(topology).some(([name, provider]) => name === relationship.computed && provider.incoming))
      return [];
    if (relationship.isLocal === undefined && namespace !== null) return [];
    return topology.list(holderKind, namespace).filter((each) => isLocal(each, relationship) === (namespace !== null));
  };
  const direct = new Map<ObjectId, Numbered[]>();
  const sets = new Map<ObjectId, SharedSet>();
  let count = 0;
  const add = (from: ObjectId, type: EdgeType, target: NamedTarget | TargetSet): void => {
    const id = 'id' in target ? target.id : idOfSet(target);
    const numbered = { edge: edgeFor(from, id, { ...target, id, type }), place: count++ };
    if ('id' in target) {
      if (id.startsWith(`${kind}/`)) getOrCreate(direct, id, () => []).push(numbered);
    } else if (target.kind === kind) {
      getOrCreate(sets, id, () => ({ id, members: target.members().map((each) => each.id), edges: [] })).edges.push(
        numbered,
      );
    }
  };
  for (const { key: holderKind, relationships = [] } of topology.graph.catalog.definitions) {
    for (const relationship of relationships) {
      for (const { id } of holders(holderKind, relationship)) {
        for (const target of computedTargets(topology, id, relationship)) add(id, relationship.type, target);
      }
    }
  }
  const setsOf = new Map<ObjectId, SharedSet[]>();
  for (const set of sets.values()) for (const id of set.members) getOrCreate(setsOf, id, () => []).push(set);
  return { direct, sets, setsOf };
});

/** From each folded set to its members. */
export function edgesFrom(folds: Folds): Edge[] {
  return [...folds.values()].flatMap(({ id, members }) =>
    members.map((to): Edge => ({ from: id, to, type: 'selects', field: '' })),
  );
}

function foldOf(folds: Folds, { id, members }: SharedSet): Fold {
  return getOrCreate(folds, id, () => ({ id, members, given: new Set() }));
}

function isLocal(holder: Summary, relationship: Relationship): boolean {
  return holder.namespace !== null && 'computed' in relationship && relationship.isLocal?.(holder) === true;
}

function idOfSet({ name }: TargetSet): ObjectId {
  return objectId(LABEL_SELECTOR, null, name);
}

function isDense({ members, edges }: SharedSet): boolean {
  return members.length * edges.length - (members.length + edges.length) > MOST_SPARE_EDGES;
}

function providersOf({ graph }: Topology): [name: string, provider: EdgeProvider][] {
  const plugins: readonly EdgePlugin[] = graph.plugins;
  return plugins.flatMap(({ edgeProviders = {} }) => Object.entries(edgeProviders));
}

export function computedTargets(
  topology: Topology,
  holder: ObjectId,
  relationship: Relationship,
): (NamedTarget | TargetSet)[] {
  if (!('computed' in relationship)) return [];
  const { computed } = relationship;
  const summary = typeof computed === 'string' ? undefined : topology.get(holder);
  const targets =
    typeof computed === 'string'
      ? providersOf(topology).flatMap(([name, each]) => (name === computed ? each.targets(topology, holder) : []))
      : summary && computed(summary, new StoreRuleContext(topology, summary));
  return (targets ?? []).filter((target) => !('id' in target && target.ifPresent) || topology.get(target.id));
}
