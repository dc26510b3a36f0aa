import { getOrCreate } from '@/lib/k8s/collections';
import type { KindKey } from '@/lib/k8s/identity';
import { EVERY_KIND, type Coverage, type ResourceInfo } from '@/lib/k8s/source-event';

/** What the source can see, per kind and namespace. */
export class CoverageTable {
  private readonly byKind = new Map<KindKey, Map<string | null, Coverage>>();
  private entries?: readonly Coverage[];

  set(coverage: Coverage): void {
    this.entries = undefined;
    const entries = getOrCreate(this.byKind, coverage.kind, () => new Map());
    if (coverage.status === 'removed') entries.delete(coverage.namespace);
    else entries.set(coverage.namespace, coverage);
    if (entries.size === 0) this.byKind.delete(coverage.kind);
  }

  /** The most specific entry that applies to a kind in a namespace (null: in the whole cluster). */
  lookup(kind: KindKey, namespace: string | null): Coverage | undefined {
    const find = (entries: Map<string | null, Coverage> | undefined): Coverage | undefined =>
      entries?.get(namespace) ?? entries?.get(null);
    return find(this.byKind.get(kind)) ?? find(this.byKind.get(EVERY_KIND));
  }

  isSynced(kind: KindKey, namespace: string | null): boolean {
    return this.lookup(kind, namespace)?.status === 'synced';
  }

  /** Whether the kind has an entry of its own, in any namespace. */
  hasEntryFor(kind: KindKey): boolean {
    return this.byKind.has(kind);
  }

  resourceOf(kind: KindKey): ResourceInfo | undefined {
    for (const { resource } of this.byKind.get(kind)?.values() ?? []) if (resource) return resource;
    return undefined;
  }

  /** Returns the same array until the table changes. */
  all(): readonly Coverage[] {
    if (this.entries) return this.entries;
    const all: Coverage[] = [];
    for (const entries of this.byKind.values()) all.push(...entries.values());
    return (this.entries = all);
  }
}
