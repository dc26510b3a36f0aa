import { getOrCreate, MultiMap } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, type KindKey } from '@/lib/k8s/identity';
import { own } from '@/lib/k8s/json';
import { matches, type Labels, type Selector } from '@/lib/k8s/selector';
import { compareText } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';

/** A bucket this small is scanned, which saves the memory of an index. */
const MOST_SCANNED = 32;

/** Whose labels a selector is matched against: an object's own, or those of the pods that it would make. */
export type Labelled = 'object' | 'template';

function labelsOf(summary: Summary, labelled: Labelled): Labels | undefined {
  return labelled === 'object' ? summary.labels : summary.facts.templateLabels;
}

export function isSelected(summary: Summary, selector: Selector, labelled: Labelled = 'object'): boolean {
  const labels = labelsOf(summary, labelled);
  return labels !== undefined && matches(selector, labels);
}

/** The objects of one kind in one namespace, by name. A label is indexed when a selector first names it. */
class Bucket {
  readonly members: Summary[] = [];
  private byLabel?: Record<Labelled, Map<string, MultiMap<string, Summary>>>;

  /** Replaces the object of that name. */
  put(summary: Summary): void {
    const at = this.placeOf(summary.name);
    const replaced = this.members[at]?.name === summary.name ? this.members[at] : undefined;
    if (replaced) this.members[at] = summary;
    else this.members.splice(at, 0, summary);
    if (replaced) this.label('delete', replaced);
    this.label('add', summary);
  }

  remove(summary: Summary): void {
    this.members.splice(this.placeOf(summary.name), 1);
    this.label('delete', summary);
  }

  /** The member whose name starts most like this one. */
  nearest(name: string): Summary | undefined {
    const at = this.placeOf(name);
    const [before, after] = [this.members[at - 1], this.members[at]];
    if (before === undefined || after === undefined) return before ?? after;
    let shared = 0;
    while (shared < name.length && before.name[shared] === name[shared]) shared++;
    return after.name.startsWith(name.slice(0, shared + 1)) ? after : before;
  }

  select(selector: Selector, labelled: Labelled): readonly Summary[] {
    if (selector.length === 0 && labelled === 'object') return this.members;
    const narrowest = (this.members.length > MOST_SCANNED ? selector : [])
      .filter(({ operator, values }) => operator === 'In' && values.length === 1)
      .map(({ key, values }) => this.labelIndex(labelled, key).get(values.join()))
      .sort((a, b) => a.size - b.size)[0];
    const found = [...(narrowest ?? this.members)].filter((summary) => isSelected(summary, selector, labelled));
    return narrowest ? found.sort((a, b) => compareText(a.name, b.name)) : found;
  }

  private placeOf(name: string): number {
    const { members } = this;
    // The API server lists objects sorted by name, so try the end first.
    let [low, high] = [(members.at(-1)?.name ?? '') < name ? members.length : 0, members.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((members[middle]?.name ?? '') < name) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private label(operation: 'add' | 'delete', summary: Summary): void {
    if (this.byLabel === undefined) return;
    for (const labelled of ['object', 'template'] as const) {
      const indexes = this.byLabel[labelled];
      if (indexes.size === 0) continue;
      for (const [key, value] of Object.entries(labelsOf(summary, labelled) ?? {}))
        indexes.get(key)?.[operation](value, summary);
    }
  }

  /** A search can name any label key, so the number of cached empty indexes is bounded. */
  private labelIndex(labelled: Labelled, key: string): MultiMap<string, Summary> {
    this.byLabel ??= { object: new Map(), template: new Map() };
    const indexes = this.byLabel[labelled];
    const known = indexes.get(key);
    if (known) return known;
    const index = new MultiMap<string, Summary>();
    for (const summary of this.members) {
      const value = own(labelsOf(summary, labelled) ?? {}, key);
      if (value !== undefined) index.add(value, summary);
    }
    if (index.size > 0 || indexes.size < this.members.length) indexes.set(key, index);
    return index;
  }
}

/** `order` is the sorted buckets, rebuilt lazily after a namespace is added or removed. */
type Buckets = { byNamespace: Map<string, Bucket>; order?: Bucket[]; latest?: Summary };

/** Finds objects by kind, namespace and label. */
export class ObjectIndex {
  private readonly byKind = new Map<KindKey, Buckets>();

  put(summary: Summary): void {
    const buckets = getOrCreate(this.byKind, summary.kindKey, () => ({ byNamespace: new Map() }));
    const bucket = getOrCreate(buckets.byNamespace, summary.namespace ?? CLUSTER_SCOPE, () => new Bucket());
    if (bucket.members.length === 0) buckets.order = undefined;
    bucket.put(summary);
    buckets.latest = summary;
  }

  /** The object must be in the index. */
  remove(summary: Summary): void {
    const namespace = summary.namespace ?? CLUSTER_SCOPE;
    const buckets = this.byKind.get(summary.kindKey);
    const bucket = buckets?.byNamespace.get(namespace);
    bucket?.remove(summary);
    if (buckets === undefined || bucket?.members.length !== 0) return;
    buckets.byNamespace.delete(namespace);
    buckets.order = undefined;
    if (buckets.byNamespace.size === 0) this.byKind.delete(summary.kindKey);
  }

  /** An object that is likely to have much in common with this one: a sibling, or at least one of its kind. */
  mostLike({ kindKey, namespace, name }: Summary): Summary | undefined {
    const buckets = this.byKind.get(kindKey);
    return buckets?.byNamespace.get(namespace ?? CLUSTER_SCOPE)?.nearest(name) ?? buckets?.latest;
  }

  kinds(): KindKey[] {
    return [...this.byKind.keys()];
  }

  /**
   * Returns one array per namespace, sorted by id. The arrays are not copies, and are valid until the index changes. A
   * null namespace means all of them; `CLUSTER_SCOPE` means cluster-scoped objects.
   */
  select(
    kind: KindKey,
    namespace: string | null,
    selector: Selector,
    labelled: Labelled = 'object',
  ): (readonly Summary[])[] {
    const buckets = this.byKind.get(kind);
    if (buckets === undefined) return [];
    if (namespace !== null) return [buckets.byNamespace.get(namespace)?.select(selector, labelled) ?? []];
    buckets.order ??= [...buckets.byNamespace]
      .sort(([a], [b]) => compareText(`${a}/`, `${b}/`))
      .map(([, bucket]) => bucket);
    return buckets.order.map((bucket) => bucket.select(selector, labelled));
  }
}
