import { getOrCreate, MultiMap } from '@/lib/k8s/collections';
import { EDGE_TYPES } from '@/lib/k8s/edge-types';
import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { SelectorIndex } from '@/lib/k8s/selector-index';
import type { KindCatalog } from '@/lib/kinds/catalog';
import type { OwnerReference, Summary } from '@/lib/kinds/definition';

const ANY = '*';

/** Answers "who points at this?". It holds candidates only; the Topology decides which make an edge. */
export class ReferenceIndex {
  readonly byName = new MultiMap<ObjectId, ObjectId>();
  readonly byOwner = new MultiMap<ObjectId, ObjectId>();
  /** The objects that send traffic out of their namespace, which are the cluster map's edges. */
  readonly crossNamespace = new Set<ObjectId>();
  /** By the kind and the namespace that they select in. */
  private readonly bySelector = new Map<string, SelectorIndex<ObjectId>>();
  /** Caches the last lookup, since pods of one owner share their labels and are looked up consecutively. */
  private last?: Pick<Summary, 'kindKey' | 'namespace' | 'labels'> & { found: ReadonlySet<ObjectId> };

  constructor(private readonly catalog: KindCatalog) {}

  add(summary: Summary): void {
    this.update('add', summary);
  }

  remove(summary: Summary): void {
    this.update('delete', summary);
  }

  /** The objects with a selector that may match this one. */
  selectorsOf({ kindKey, namespace, labels }: Summary): ReadonlySet<ObjectId> {
    const { last } = this;
    if (last?.labels === labels && last.namespace === namespace && last.kindKey === kindKey) return last.found;
    const found = new Set<ObjectId>();
    for (const place of namespace === null ? [ANY] : [ANY, namespace]) {
      for (const id of this.bySelector.get(`${kindKey} ${place}`)?.candidates(labels) ?? []) found.add(id);
    }
    this.last = { kindKey, namespace, labels, found };
    return found;
  }

  /** An ownerReference has no namespace: the owner is in the dependent's namespace, or is cluster-scoped. */
  ownerCandidates(dependent: Summary, owner: OwnerReference): ObjectId[] {
    const namespaced = dependent.namespace === null ? false : this.catalog.find(owner.kind)?.namespaced;
    const places = namespaced === undefined ? [dependent.namespace, null] : [namespaced ? dependent.namespace : null];
    return places.map((namespace) => objectId(owner.kind, namespace, owner.name));
  }

  /** Every id that the object names, as an owner or in a reference. */
  namedBy(summary: Summary): ObjectId[] {
    return [
      ...summary.owners.flatMap((owner) => this.ownerCandidates(summary, owner)),
      ...summary.references.flatMap((reference) => ('id' in reference ? [reference.id] : [])),
    ];
  }

  isNamed(id: ObjectId): boolean {
    return this.byName.has(id) || this.byOwner.has(id);
  }

  private update(operation: 'add' | 'delete', summary: Summary): void {
    for (const owner of summary.owners) {
      for (const candidate of this.ownerCandidates(summary, owner)) this.byOwner[operation](candidate, summary.id);
    }
    for (const reference of summary.references) {
      if (!('id' in reference)) {
        this.last = undefined;
        const place = `${reference.kind} ${reference.namespace ?? ANY}`;
        const index = getOrCreate(this.bySelector, place, () => new SelectorIndex());
        index[operation](reference.selector, summary.id);
        if (index.isEmpty) this.bySelector.delete(place);
        continue;
      }
      this.byName[operation](reference.id, summary.id);
      if (EDGE_TYPES[reference.type].family === 'traffic' && parseId(reference.id).namespace !== summary.namespace) {
        this.crossNamespace[operation](summary.id);
      }
    }
  }
}
