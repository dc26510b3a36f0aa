// The answers of the timeline's routes. A viewer's scope goes into each query, so that no count can leak.
import { visibleWithin } from '@/lib/analysis/audit/names';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, parseId, type ObjectId } from '@/lib/k8s/identity';
import { EVENT } from '@/lib/k8s/kind-keys';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import { compareText } from '@/lib/k8s/text';
import { emptyBuckets, stepFor } from '@/lib/views/timeline/buckets';
import type { ChangesQuery, TimelineFilter, TimelineQuery } from '@/lib/views/timeline/query';
import type { ChangePage, Timeline } from '@/lib/views/timeline/timeline';
import { formerItems } from './former';
import type { History } from './history';
import type { HistoryStore } from './history-store';
import type { Cuts, EntryFilter, StoredEntry } from './protocol';

/** One call to the store looks at no more changes than this, so that writing can go on between calls. */
export const CHANGES_PER_CALL = 50_000;
const MOST_MANAGERS = 100;

/** `categoryOf` is the live graph's, since a kind's category does not change with time. */
export type Viewing = {
  history: History;
  scope: Scope;
  categoryOf: ClusterView['category'];
  usedBy?: (id: ObjectId) => ObjectId[];
  signal?: AbortSignal;
};

export async function timeline(viewing: Viewing, query: TimelineQuery): Promise<Timeline> {
  const { store, window, from, to, filter } = await rangeOf(viewing, query);
  const step = stepFor(from, to, query.buckets);
  const buckets = new Map(emptyBuckets(from, to, step).map((bucket) => [bucket.from, bucket]));
  const writes = new Map<string, number>();
  for (let { after } = filter; after < filter.upTo; after += CHANGES_PER_CALL) {
    viewing.signal?.throwIfAborted();
    const part = { ...filter, after, upTo: Math.min(after + CHANGES_PER_CALL, filter.upTo) };
    for (const activity of await store.countEntries(part, step)) {
      const bucket = buckets.get(activity.from);
      for (const key of ['changes', 'degraded', 'events', 'warnings'] as const)
        if (bucket) bucket[key] += activity[key];
      for (const manager of JSON.parse(activity.managers ?? '[]') as string[]) {
        writes.set(manager, (writes.get(manager) ?? 0) + activity.changes);
      }
    }
  }
  const busiest = [...writes].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0])).slice(0, MOST_MANAGERS);
  const gaps = await viewing.history.unwatched(from, to, viewing.scope, namespaceOf(query));
  return { window, gaps, step, buckets: [...buckets.values()], managers: busiest.map(([manager]) => manager) };
}

export async function changes(viewing: Viewing, query: ChangesQuery): Promise<ChangePage> {
  const { limit, rollout, change, reactions } = query;
  const { store, filter, ...range } = await rangeOf(viewing, query);
  if (change !== undefined)
    Object.assign(filter, { after: Math.max(filter.after, change - 1), upTo: Math.min(filter.upTo, change) });
  // Queries by rollout or object have their own indexes, so they need no scan limit.
  const reach = rollout !== undefined || query.object !== undefined ? Infinity : CHANGES_PER_CALL;
  const found: StoredEntry[] = [];
  let before = Math.min(query.before ?? Infinity, filter.upTo + 1);
  while (found.length <= limit && before > filter.after + 1) {
    viewing.signal?.throwIfAborted();
    const from = Math.max(filter.after, before - 1 - reach);
    const listing = {
      from,
      before,
      limit: limit + 1 - found.length,
      rollout,
      isWhole: change !== undefined,
      foldsReactions: reactions === 'folded',
    };
    found.push(...(await store.listEntries(filter, listing)));
    before = from + 1;
  }
  const entries = found
    .slice(0, limit)
    .map((entry) =>
      entry.type !== 'event' && entry.audit ? { ...entry, audit: visibleWithin(viewing.scope, entry.audit) } : entry,
    )
    .map((entry) => ({ ...entry, category: viewing.categoryOf(parseId(entry.object).kindKey) }));
  const gaps = await viewing.history.unwatched(range.from, range.to, viewing.scope, namespaceOf(query));
  return { entries, gaps, next: found.length > limit ? entries.at(-1)?.id : undefined };
}

/** The one namespace that a question is about, if there is one. */
export function namespaceOf({ namespace, object }: Pick<TimelineFilter, 'namespace' | 'object'>): string | undefined {
  return namespace ?? (object && parseId(object).namespace) ?? undefined;
}

type Range = { store: HistoryStore; window: Timeline['window']; from: number; to: number; filter: EntryFilter };

/** A range that reaches beyond the window is cut to it. */
async function rangeOf(viewing: Viewing, query: TimelineFilter): Promise<Range> {
  const { store, window } = await viewing.history.open();
  const [from, to] = [Math.max(query.from ?? 0, window.from), Math.min(query.to ?? Infinity, window.to)];
  const [after, upTo] = await Promise.all([store.seqAt(from - 1), store.seqAt(to)]);
  return { store, window, from, to, filter: { ...(await filterOf(viewing, store, query)), after, upTo } };
}

export async function filterOf(
  { scope, categoryOf, usedBy }: Viewing,
  store: HistoryStore,
  { namespace, category, object, manager, events, uses }: TimelineFilter,
): Promise<Omit<EntryFilter, 'after' | 'upTo'>> {
  const filter = { namespace, object, manager, events, used: uses && object ? usedBy?.(object) : undefined };
  if (category === undefined && scope === EVERYTHING) return filter;
  const all = await store.places();
  const kinds = category && unique(all.map(({ kind }) => kind)).filter((kind) => kind && categoryOf(kind) === category);
  if (scope === EVERYTHING) return { ...filter, kinds };
  const allows = (kind: string, home: string): boolean => scope.allows(kind, home === CLUSTER_SCOPE ? null : home);
  const seen = all.filter((place) => allows(place.kind, place.namespace));
  const places = {
    objects: seen.map((place) => `${place.kind} ${place.namespace}`),
    events: unique(seen.map((place) => place.namespace)).filter((home) => allows(EVENT, home)),
  };
  const former = await formerItems(store, scope, namespace === undefined ? undefined : [namespace]);
  const cuts: Cuts = former.map(({ item, until }) => [item, until]);
  return { ...filter, kinds, places, cuts };
}
