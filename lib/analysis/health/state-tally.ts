import { getOrCreate } from '@/lib/k8s/collections';
import type { KindKey } from '@/lib/k8s/identity';
import { totalOf, type StateCounts } from '@/lib/k8s/state-counts';
import type { State } from '@/lib/k8s/vocabulary';

/** Objects per state, kept with its sums so that no view has to add up thousands of namespaces. */
export class StateTally {
  /** By namespace (`CLUSTER_SCOPE` for none), then by kind. */
  readonly byPlace = new Map<string, Map<KindKey, StateCounts>>();
  readonly byNamespace = new Map<string, StateCounts>();
  readonly byKind = new Map<KindKey, StateCounts>();

  count(namespace: string, kind: KindKey, state: State, step: 1 | -1): void {
    const kinds = getOrCreate(this.byPlace, namespace, () => new Map());
    countIn(kinds, kind, state, step);
    countIn(this.byNamespace, namespace, state, step);
    countIn(this.byKind, kind, state, step);
    if (kinds.size === 0) this.byPlace.delete(namespace);
  }
}

function countIn(table: Map<string, StateCounts>, key: string, state: State, step: 1 | -1): void {
  const counts = getOrCreate(table, key, () => ({}));
  counts[state] = (counts[state] ?? 0) + step;
  if (step < 0 && totalOf(counts) === 0) table.delete(key);
}
