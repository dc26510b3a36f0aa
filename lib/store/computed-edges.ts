import { getOrCreate, groupBy } from '@/lib/k8s/collections';
import { parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Edge } from '@/lib/k8s/wire';
import type { Relationship, Summary } from '@/lib/kinds/definition';
import { StoreRuleContext, type Surroundings } from './rule-context';
import { edgeFor } from './topology';

/** The edges that are too dense, or depend on too much, to be indexed. They are kept for one Reading. */
export class ComputedEdges {
  private readonly byHolder = new Map<Relationship, Map<ObjectId, Edge[]>>();
  /** Built for a kind and place when one of its objects is first asked about, so that asking about them all stays linear. */
  private readonly byTarget = new Map<string, Map<ObjectId, Edge[]>>();

  constructor(private readonly surroundings: Surroundings) {}

  outgoing(summary: Summary): Edge[] {
    const { relationships = [] } = this.surroundings.topology.definition(summary.kindKey);
    return relationships.flatMap((relationship) => this.compute(summary, relationship));
  }

  incoming(id: ObjectId): Edge[] {
    const { kindKey, namespace } = parseId(id);
    return (namespace === null ? [null] : [null, namespace]).flatMap((place) => {
      const build = (): Map<ObjectId, Edge[]> => groupBy(this.endingAt(kindKey, place), (edge) => edge.to);
      return getOrCreate(this.byTarget, `${kindKey} ${place ?? ''}`, build).get(id) ?? [];
    });
  }

  /** Those that are local to the namespace, or for null those that may end anywhere. */
  private endingAt(kind: KindKey, namespace: string | null): Edge[] {
    const { graph, topology } = this.surroundings;
    const prefix = `${kind}/`;
    const canEndHere = (relationship: Relationship): boolean =>
      'computed' in relationship && (relationship.to.length === 0 || relationship.to.includes(kind));
    const holders = (key: KindKey, relationship: Relationship): Summary[] => {
      const isLocal = 'computed' in relationship ? relationship.isLocal : undefined;
      if (isLocal === undefined) return namespace === null ? topology.list(key, null) : [];
      return topology
        .list(key, namespace)
        .filter((holder) => (holder.namespace !== null && isLocal(holder)) === (namespace !== null));
    };
    return graph.catalog.definitions.flatMap(({ key, relationships = [] }) =>
      relationships
        .filter(canEndHere)
        .flatMap((relationship) => holders(key, relationship).flatMap((holder) => this.compute(holder, relationship)))
        .filter((edge) => edge.to.startsWith(prefix)),
    );
  }

  private compute(holder: Summary, relationship: Relationship): Edge[] {
    if (!('computed' in relationship)) return [];
    const edges = getOrCreate(this.byHolder, relationship, () => new Map());
    return getOrCreate(edges, holder.id, () =>
      relationship
        .computed(holder, new StoreRuleContext(this.surroundings, holder))
        .filter((target) => !target.ifPresent || this.surroundings.topology.get(target.id))
        .map((target) => edgeFor(holder.id, target.id, { ...target, type: relationship.type })),
    );
  }
}
