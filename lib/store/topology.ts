import { reachable } from '@/lib/k8s/collections';
import type { EdgeType } from '@/lib/k8s/edge-types';
import { CLUSTER_SCOPE, parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { matches } from '@/lib/k8s/selector';
import { compareText } from '@/lib/k8s/text';
import type { Edge } from '@/lib/k8s/wire';
import type { OwnerReference, Reference, Summary, Target } from '@/lib/kinds/definition';
import { isReplaced } from '@/lib/kinds/substitutes';
import type { Db } from '@/lib/query/cache';
import { CROSS_NAMESPACE, groupOf, NAMED_BY, SELECTORS } from './inputs';
import { VisibleObjects } from './visible-objects';

/** The objects that a viewer may see, with the declared edges between them. Every list is sorted by id. */
export class Topology extends VisibleObjects {
  /** Lets a Topology serve as the `db` of a query that needs nothing else. */
  get topology(): this {
    return this;
  }

  targets(target: Target): Summary[] {
    if ('id' in target) {
      const named = this.get(target.id);
      return named ? [named] : [];
    }
    const selected = this.list(target.kind, target.namespace, target.selector);
    return target.skipsDormant ? selected.filter(({ facts }) => !facts.dormant) : selected;
  }

  /** The objects that name this one in a reference. */
  referrers(id: ObjectId): Summary[] {
    return this.visible(this.namedBy('byName', id));
  }

  /** Whether anything that the viewer may see names the object, in a reference or as its owner. */
  isNamed(id: ObjectId): boolean {
    return this.referrers(id).length + this.dependents(id).length > 0;
  }

  crossNamespaceReferrers(): Summary[] {
    this.read(CROSS_NAMESPACE);
    return this.visible(this.graph.references.crossNamespace);
  }

  /** The owners that exist, the controller first. */
  owners(summary: Summary): Summary[] {
    return summary.owners
      .toSorted((a, b) => Number(b.controller) - Number(a.controller))
      .flatMap((owner) => {
        const id = this.ownerId(summary, owner);
        return id === undefined ? [] : (this.get(id) ?? []);
      });
  }

  dependents(id: ObjectId, kind?: KindKey): Summary[] {
    const all = this.namedBy('byOwner', id);
    if (all.size === 0) return [];
    const prefix = `${kind ?? ''}/`;
    const candidates = kind === undefined ? all : [...all].filter((each) => each.startsWith(prefix));
    // Siblings share one `owners` array, so the previous result can be reused.
    let last: Summary | undefined;
    let isOwned = false;
    return this.visible(candidates).filter((dependent) => {
      if (dependent.owners !== last?.owners || dependent.namespace !== last.namespace) {
        isOwned = dependent.owners.some((owner) => this.ownerId(dependent, owner) === id);
      }
      last = dependent;
      return isOwned;
    });
  }

  descendants(summary: Summary): Summary[] {
    return [...reachable([summary], ({ id }) => this.dependents(id))].slice(1);
  }

  /** Whether `descendants` would hold one of that kind. It stops at the first. */
  hasDescendant(summary: Summary, kind: KindKey): boolean {
    const seen = new Set([summary]);
    for (const owner of seen) {
      for (const id of this.namedBy('byOwner', owner.id)) {
        const dependent = this.get(id);
        if (!dependent?.owners.some((each) => this.ownerId(dependent, each) === owner.id)) continue;
        if (dependent.kindKey === kind && dependent !== summary) return true;
        seen.add(dependent);
      }
    }
    return false;
  }

  outgoing(id: ObjectId): Edge[] {
    const owned = this.dependents(id).flatMap((dependent) =>
      this.ownerEdges(dependent.id).filter((e) => e.from === id),
    );
    const summary = this.get(id);
    return summary ? [...owned, ...this.declared(summary)] : owned;
  }

  /** The edges from an object's own references, except selector edges to the objects in `spared`. */
  declared(summary: Summary, spared?: ReadonlySet<ObjectId>): Edge[] {
    const { id, references } = summary;
    const edges: Edge[] = [];
    for (const reference of references) {
      if ('id' in reference && isReplaced(summary, reference, this)) continue;
      if ('id' in reference && !reference.ifPresent) edges.push(edgeFor(id, reference.id, reference));
      else {
        const targets = this.targets(reference).filter((target) => 'id' in reference || !spared?.has(target.id));
        for (const target of targets) edges.push(edgeFor(id, target.id, reference));
      }
    }
    return edges;
  }

  /** With `isWanted`, the declared edges of other types are left out, which for a widely used object saves most of the work. */
  incoming(id: ObjectId, isWanted: (type: EdgeType) => boolean = () => true): Edge[] {
    const summary = this.get(id);
    const named = this.namedBy('byName', id);
    if (summary) this.read(SELECTORS, summary.namespace ?? CLUSTER_SCOPE, summary.kindKey);
    const selecting = summary ? [...this.graph.references.selectorsOf(summary)] : [];
    const declared: Edge[] = [];
    for (const from of [...named, ...selecting.filter((each) => !named.has(each))]) {
      const holder = this.get(from);
      if (holder === undefined) continue;
      for (const reference of holder.references) {
        if (!isWanted(reference.type) || !endsAt(reference, id, summary)) continue;
        if (!('id' in reference && isReplaced(holder, reference, this))) declared.push(edgeFor(from, id, reference));
      }
    }
    return [...this.ownerEdges(id), ...declared.sort((a, b) => compareText(a.from, b.from))];
  }

  /** The edges from the object's owners, including owners that are missing. */
  ownerEdges(id: ObjectId): Edge[] {
    const dependent = this.get(id);
    if (dependent === undefined) return [];
    return dependent.owners.flatMap((owner) => {
      const from = this.ownerId(dependent, owner);
      const field = `metadata.ownerReferences[${owner.uid === undefined ? `name=${owner.name}` : `uid=${owner.uid}`}]`;
      return from === undefined ? [] : [{ from, to: dependent.id, type: 'owns' as const, field }];
    });
  }

  private namedBy(index: 'byName' | 'byOwner', id: ObjectId): ReadonlySet<ObjectId> {
    this.read(NAMED_BY, groupOf(id), id);
    return this.graph.references[index].get(id);
  }

  /** Undefined if the owner was recreated under the same name, so that its uid no longer matches the ownerReference. */
  private ownerId(dependent: Summary, owner: OwnerReference): ObjectId | undefined {
    const candidates = this.graph.references.ownerCandidates(dependent, owner);
    const namesakes = candidates.flatMap((id) => this.get(id) ?? []);
    if (namesakes.length > 0) return namesakes.find(({ uid }) => !uid || !owner.uid || uid === owner.uid)?.id;
    const isClusterScoped = this.resourceOf(owner.kind)?.namespaced === false;
    return (isClusterScoped && candidates.find((id) => parseId(id).namespace === null)) || candidates[0];
  }
}

/** What a query needs when it reads only objects and edges. */
export type TopologyDb = Db & { topology: Topology };

function endsAt(reference: Reference, id: ObjectId, summary: Summary | undefined): boolean {
  if ('id' in reference) return reference.id === id && (summary !== undefined || !reference.ifPresent);
  if (summary?.kindKey !== reference.kind || (reference.skipsDormant && summary.facts.dormant)) return false;
  const isInPlace = reference.namespace === null || reference.namespace === summary.namespace;
  return isInPlace && matches(reference.selector, summary.labels);
}

export function edgeFor(from: ObjectId, to: ObjectId, reference: Reference): Edge {
  const edge: Edge = { from, to, type: reference.type, field: reference.field };
  if (reference.inferred) edge.inferred = true;
  if (reference.note !== undefined) edge.note = reference.note;
  if ('id' in reference && reference.optional) edge.optional = true;
  if ('id' in reference && reference.key !== undefined) edge.key = reference.key;
  return edge;
}
