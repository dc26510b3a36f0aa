// The edges that are too dense, or depend on too much, to be indexed.
import { groupBy } from '@/lib/k8s/collections';
import { parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Edge } from '@/lib/k8s/wire';
import type { NamedTarget, Relationship, Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';
import type { Plugin } from './graph';
import { StoreRuleContext } from './rule-context';
import { edgeFor, type Topology, type TopologyDb } from './topology';

/** Gives the targets of a relationship that a kind's definition leaves to the provider of this name. */
export type EdgeProvider = (topology: Topology, holder: Summary) => NamedTarget[];

export type EdgePlugin = Plugin & { edgeProviders?: Readonly<Record<string, EdgeProvider>> };

export function computedOutgoing(db: TopologyDb, holder: Summary): Edge[] {
  const { relationships = [] } = db.topology.definition(holder.kindKey);
  return relationships.flatMap((relationship) => edgesOf(db.topology, holder, relationship));
}

export function computedIncoming(db: TopologyDb, id: ObjectId): Edge[] {
  const { kindKey, namespace } = parseId(id);
  const keys = namespace === null ? [kindKey] : [kindKey, `${kindKey} ${namespace}`];
  return keys.flatMap((key) => endingAt(db, key).get(id) ?? []);
}

/**
 * By target, the edges to one kind that are local to a namespace, or without one those that may end anywhere. They are
 * found together, so that asking about every object stays linear.
 */
const endingAt = query(({ topology }: TopologyDb, key: string) => {
  const [kind, namespace = null] = key.split(' ') as [KindKey, string?];
  const holders = (holderKind: KindKey, relationship: Relationship): Summary[] => {
    if (!('computed' in relationship) || !(relationship.to.length === 0 || relationship.to.includes(kind))) return [];
    const { isLocal } = relationship;
    if (isLocal === undefined) return namespace === null ? topology.list(holderKind, null) : [];
    return topology
      .list(holderKind, namespace)
      .filter((holder) => (holder.namespace !== null && isLocal(holder)) === (namespace !== null));
  };
  const edges = topology.graph.catalog.definitions.flatMap(({ key: holderKind, relationships = [] }) =>
    relationships.flatMap((each) => holders(holderKind, each).flatMap((holder) => edgesOf(topology, holder, each))),
  );
  return groupBy(
    edges.filter(({ to }) => to.startsWith(`${kind}/`)),
    ({ to }) => to,
  );
});

export function computedTargets(topology: Topology, holder: Summary, relationship: Relationship): NamedTarget[] {
  if (!('computed' in relationship)) return [];
  const plugins: readonly EdgePlugin[] = topology.graph.plugins;
  const { computed } = relationship;
  return typeof computed === 'string'
    ? plugins.flatMap(({ edgeProviders }) => edgeProviders?.[computed]?.(topology, holder) ?? [])
    : computed(holder, new StoreRuleContext(topology, holder));
}

function edgesOf(topology: Topology, holder: Summary, relationship: Relationship): Edge[] {
  return computedTargets(topology, holder, relationship)
    .filter((target) => !target.ifPresent || topology.get(target.id))
    .map((target) => edgeFor(holder.id, target.id, { ...target, type: relationship.type }));
}
