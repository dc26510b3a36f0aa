import { candidateIdsOf } from '@/lib/analysis/releases/candidate-ids';
import { MultiMap } from '@/lib/k8s/collections';
import type { DesiredObject, DesiredProblem } from '@/lib/k8s/declaration';
import { idOf, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { SourceEvent } from '@/lib/k8s/source-event';
import type { KindCatalog } from '@/lib/kinds/catalog';

type DesiredEntry = DesiredObject & { candidateIds: ObjectId[] };

/** The objects of `--desired`. */
export class DesiredIndex {
  /** Undefined when no `--desired` was given. */
  problems?: readonly DesiredProblem[];
  /** The ids declared in each namespace, as the files state them, including the Namespace's own. */
  private readonly byNamespace = new MultiMap<string, ObjectId>();
  private readonly entries = new Map<ObjectId, DesiredEntry>();
  private readonly byHome = new MultiMap<ObjectId, ObjectId>();
  /** The objects that make a namespace fully declared, split into plain manifests and release members. */
  private readonly claims = { plain: new MultiMap<string, ObjectId>(), released: new MultiMap<string, ObjectId>() };
  private readonly byRelease = new MultiMap<ObjectId, ObjectId>();

  constructor(private readonly catalog: KindCatalog) {}

  has(id: ObjectId): boolean {
    return this.byHome.has(id);
  }

  ids(): ObjectId[] {
    return [...this.entries.values()].flatMap(({ candidateIds }) => candidateIds);
  }

  namespaces(): string[] {
    return [...new Set([...this.entries.keys()].flatMap((id) => namespaceOf(id) ?? []))];
  }

  /** The entries that may resolve to this id, in a stable order. */
  at(id: ObjectId): DesiredEntry[] {
    return [...this.byHome.get(id)].sort().flatMap((stated) => this.entries.get(stated) ?? []);
  }

  /** The other objects declared in this object's namespace, or anywhere if it is cluster-scoped. */
  beside(id: ObjectId): Iterable<ObjectId> {
    const namespace = namespaceOf(id);
    return namespace === null ? this.entries.keys() : this.byNamespace.get(namespace);
  }

  apply({ changed, removed, problems }: SourceEvent & { type: 'desired' }): { ids: ObjectId[]; namespaces: string[] } {
    const before = this.wholeNamespaces();
    const ids = [...removed, ...changed.map(({ object }) => idOf(object))].flatMap((id) => this.index('delete', id));
    for (const desired of changed) {
      const id = idOf(desired.object);
      this.entries.set(id, { ...desired, candidateIds: candidateIdsOf(desired.object, this.catalog) });
      ids.push(...this.index('add', id));
    }
    this.problems = problems;
    const after = this.wholeNamespaces();
    return { ids, namespaces: [...before, ...after].filter((name) => before.has(name) !== after.has(name)) };
  }

  /** Whether the namespace's declared content is fully known. An unreadable file could declare anything. */
  declaresAllOf(namespace: string): boolean {
    const { plain, released } = this.claims;
    const isWhole = this.problems?.every(({ level }) => level === 'note') ?? false;
    return isWhole && (plain.has(namespace) || released.has(namespace));
  }

  /** Whether only releases declare the namespace. Other releases, of other repositories, may then deploy there too. */
  isSharedWithOtherReleases(namespace: string): boolean {
    return !this.claims.plain.has(namespace);
  }

  renders(release: ObjectId): boolean {
    return this.byRelease.has(release);
  }

  private wholeNamespaces(): Set<string> {
    return new Set(this.namespaces().filter((namespace) => this.declaresAllOf(namespace)));
  }

  private index(operation: 'add' | 'delete', id: ObjectId): ObjectId[] {
    const { candidateIds = [], release, sharesNamespace } = this.entries.get(id) ?? {};
    if (release !== undefined) this.byRelease[operation](release, id);
    for (const home of candidateIds) this.byHome[operation](home, id);
    const namespace = namespaceOf(id);
    // An object that may turn out to be cluster-scoped claims no namespace.
    if (namespace !== null && candidateIds.length === 1) {
      this.byNamespace[operation](namespace, id);
      if (!sharesNamespace) this.claims[release === undefined ? 'plain' : 'released'][operation](namespace, id);
    }
    if (operation === 'delete') this.entries.delete(id);
    return candidateIds;
  }
}

function namespaceOf(id: ObjectId): string | null {
  const { kindKey, namespace, name } = parseId(id);
  return kindKey === NAMESPACE ? name : namespace;
}
