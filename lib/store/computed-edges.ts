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
export type EdgeProvider = {
  targets(topology: Topology, holder: ObjectId): NamedTarget[];
  /** For a provider with a reverse index. Without it, every holder's targets are worked out to find the edges to one. */
  incoming?: (topology: Topology, id: ObjectId) => Edge[];
};

export type EdgePlugin = Plugin & { edgeProviders?: Readonly<Record<string, EdgeProvider>> };

export function computedOutgoing({ topology }: TopologyDb, holder: ObjectId): Edge[] {
  const { relationships = [] } = topology.definition((topology.get(holder) ?? parseId(holder)).kindKey);
  return relationships.flatMap((relationship) => edgesOf(topology, holder, relationship));
}

export function computedIncoming(db: TopologyDb, id: ObjectId): Edge[] {
  const { kindKey, namespace } = parseId(id);
  const keys = namespace === null ? [kindKey] : [kindKey, `${kindKey} ${namespace}`];
  const indexed = providersOf(db.topology).flatMap(([, provider]) => provider.incoming?.(db.topology, id) ?? []);
  return [...keys.flatMap((key) => endingAt(db, key).get(id) ?? []), ...indexed];
}

/**
 * By target, the edges to one kind that are local to a namespace, or without one those that may end anywhere. They are
 * found together, so that asking about every object stays linear.
 */
const endingAt = query(({ topology }: TopologyDb, key: string) => {
  const [kind, namespace = null] = key.split(' ') as [KindKey, string?];
  const holders = (holderKind: KindKey, relationship: Relationship): Summary[] => {
    if (!('computed' in relationship) || !(relationship.to.length === 0 || relationship.to.includes(kind))) return [];
    const { isLocal, computed } = relationship;
    if (providersOf(topology).some(([name, provider]) => name === computed && provider.incoming)) return [];
    if (isLocal === undefined) return namespace === null ? topology.list(holderKind, null) : [];
    return topology
      .list(holderKind, namespace)
      .filter((holder) => (holder.namespace !== null && isLocal(holder)) === (namespace !== null));
  };
  const edges = topology.graph.catalog.definitions.flatMap(({ key: holderKind, relationships = [] }) =>
    relationships.flatMap((each) => holders(holderKind, each).flatMap(({ id }) => edgesOf(topology, id, each))),
  );
  return groupBy(
    edges.filter(({ to }) => to.startsWith(`${kind}/`)),
    ({ to }) => to,
  );
});

function providersOf({ graph }: Topology): [name: string, provider: EdgeProvider][] {
  const plugins: readonly EdgePlugin[] = graph.plugins;
  return plugins.flatMap(({ edgeProviders = {} }) => Object.entries(edgeProviders));
}

export function computedTargets(topology: Topology, holder: ObjectId, relationship: Relationship): NamedTarget[] {
  if (!('computed' in relationship)) return [];
  const { computed } = relationship;
  if (typeof computed === 'string')
    return providersOf(topology).flatMap(([name, each]) => (name === computed ? each.targets(topology, holder) : []));
  const summary = topology.get(holder);
  return summary ? computed(summary, new StoreRuleContext(topology, summary)) : [];
}

function edgesOf(topology: Topology, holder: ObjectId, relationship: Relationship): Edge[] {
  return computedTargets(topology, holder, relationship)
    .filter((target) => !target.ifPresent || topology.get(target.id))
    .map((target) => edgeFor(holder, target.id, { ...target, type: relationship.type }));
}
