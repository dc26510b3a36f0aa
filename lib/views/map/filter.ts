import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import { parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { matches, parseSelector, type Labels, type Selector } from '@/lib/k8s/selector';
import { countStates, sumCounts, type StateCounts } from '@/lib/k8s/state-counts';
import { commaList } from '@/lib/k8s/text';
import { STATES, type State } from '@/lib/k8s/vocabulary';
import { kindAliases } from '@/lib/store/kind-names';
import type { MapFilter } from './map-view';
import type { Sketch } from './sketch';

/** An object passes if it meets every part. `kinds` is undefined when any will do. */
export type Filter = { selector: Selector; kinds?: KindKey[]; states: State[]; unknownKinds: string[] };

/** Undefined if the filter would let everything pass. */
export function compileFilter(db: ClusterView, { labels = '', kinds, states }: MapFilter): Filter | undefined {
  const selector = parseSelector(labels) ?? [];
  const [kindWords, stateWords] = [commaList(kinds), commaList(states)];
  if (selector.length + kindWords.length + stateWords.length === 0) return undefined;
  const named = kindWords.map((word) =>
    [...db.totals.byKind.keys()].filter((kind) => kindAliases(db, kind).has(word.toLowerCase())),
  );
  return {
    selector,
    kinds: kindWords.length > 0 ? named.flat() : undefined,
    states: STATES.filter((state) => stateWords.length === 0 || stateWords.includes(state)),
    unknownKinds: kindWords.filter((_, index) => named[index]?.length === 0),
  };
}

/** A workload also goes by the labels of its pod template. */
export function labelsOf({ topology }: ClusterView, id: ObjectId): Labels {
  const summary = topology.get(id);
  return summary?.facts.templateLabels
    ? { ...summary.facts.templateLabels, ...summary.labels }
    : (summary?.labels ?? {});
}

function passes(db: ClusterView, { selector, kinds, states }: Filter, id: ObjectId): boolean {
  return (
    (kinds?.includes(parseId(id).kindKey) ?? true) &&
    matches(selector, labelsOf(db, id)) &&
    // The map draws what is missing as it does what is degraded.
    states.includes(db.presence(id) === 'missing' ? 'degraded' : db.health(id).state)
  );
}

/**
 * Keeps `kept` and each card with an object that passes. A passing object that was only counted gets its own card.
 * Returns the number of cards removed.
 */
export function applyFilter(db: ClusterView, sketch: Sketch, filter: Filter, kept?: ObjectId): number {
  const members = groupBy(sketch.cardOf.entries(), ([, key]) => key);
  // `app!=web` must remove web's card, although the Secret on it has no labels and so passes.
  const exclusions = filter.selector.filter(({ operator }) => operator === 'NotIn' || operator === 'DoesNotExist');
  const hidden = [...sketch.cards.values()].filter(({ key, id }) => {
    const held = members.get(key)?.map(([member]) => member) ?? [];
    if (kept !== undefined && held.includes(kept)) return false;
    if (id !== undefined && !matches(exclusions, labelsOf(db, id))) return true;
    return !held.some((member) => passes(db, filter, member));
  });
  for (const { key } of hidden) sketch.cards.delete(key);
  const counted = [...sketch.counted.values()].map((group) =>
    group.map(({ id }) => id).filter((id) => passes(db, filter, id)),
  );
  sketch.addObjects(counted.flat());
  return hidden.length - counted.filter((ids) => ids.length > 0).length;
}

/** Counts a namespace's passing objects by state. The objects themselves are read only for a label selector. */
export function tallyPassing(
  db: ClusterView,
  namespace: string,
  filter: Filter,
  includes?: (kind: KindKey) => boolean,
): StateCounts {
  const kinds = [...(db.countsIn(namespace) ?? [])].filter(
    ([kind]) => (filter.kinds?.includes(kind) ?? true) && (includes?.(kind) ?? true),
  );
  const counts = kinds.map(([kind, all]) => {
    if (filter.selector.length === 0) return all;
    const ids = db.topology.list(kind, namespace).map(({ id }) => id);
    return countStates(ids.filter((id) => matches(filter.selector, labelsOf(db, id))).map((id) => db.health(id).state));
  });
  const sum = sumCounts(counts);
  return Object.fromEntries(filter.states.flatMap((state) => (sum[state] ? [[state, sum[state]]] : [])));
}
