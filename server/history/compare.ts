import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE, parseId, type ObjectId } from '@/lib/k8s/identity';
import { compareText } from '@/lib/k8s/text';
import type { State } from '@/lib/k8s/vocabulary';
import type { Summary } from '@/lib/kinds/definition';
import type { CompareQuery } from '@/lib/views/timeline/query';
import type { ComparedObject, Comparison } from '@/lib/views/timeline/timeline';
import type { HistoryStore } from './history-store';
import type { Difference, EntryFilter } from './protocol';
import { CHANGES_PER_CALL, filterOf, namespaceOf, type Viewing } from './timeline';

const ITEMS_PER_CALL = 200;

/** What differs between two moments. `from` may be the later one. */
export async function compare(viewing: Viewing, query: CompareQuery): Promise<Comparison> {
  const { history, scope, signal, categoryOf } = viewing;
  const { from, to = (await history.open()).window.to } = query;
  const { store } = await history.open(from, to);
  const home = namespaceOf(query);
  const states = new Map<number, Map<ObjectId, State>>();
  // Read the earlier time first, so that its graph can be replayed forward to the later one.
  for (const at of [from, to].sort((a, b) => a - b)) {
    const db = await history.read({ at, scope, namespaces: home === undefined ? undefined : [home], signal });
    states.set(at, new Map(subjectsOf(db, viewing, query).map(({ id }) => [id, db.health(id).state])));
  }
  const stateOf = (id: ObjectId): ComparedObject['state'] => ({
    before: states.get(from)?.get(id),
    after: states.get(to)?.get(id),
  });

  const filter = await filterOf(viewing, store, { ...query, from, to, events: 'none' });
  const found = new Map((await differences(store, filter, from, to)).map((each) => [each.object, each]));
  for (const object of states.get(to)?.keys() ?? []) {
    const { before, after } = stateOf(object);
    if (before && before !== after && !found.has(object)) found.set(object, { object, type: 'changed', fields: [] });
  }

  const counts = { added: 0, removed: 0, changed: 0, recreated: 0 };
  for (const { type } of found.values()) counts[type]++;
  const rest = [...found.values()].filter(({ object }) => object > (query.after ?? ''));
  const objects = rest
    .sort((a, b) => compareText(a.object, b.object))
    .slice(0, query.limit)
    .map((each) => ({ ...each, category: categoryOf(parseId(each.object).kindKey), state: stateOf(each.object) }));
  const gaps = await history.unwatched(Math.min(from, to), Math.max(from, to), scope, home);
  return { from, to, counts, objects, gaps, next: rest.length > query.limit ? objects.at(-1)?.object : undefined };
}

function subjectsOf(
  { topology }: ClusterView,
  viewing: Viewing,
  { namespace, category, object }: CompareQuery,
): Summary[] {
  const root = object === undefined ? undefined : topology.get(object);
  const family = root ? [root, ...topology.descendants(root)] : [];
  return (object === undefined ? topology.everythingIn(namespace ?? null) : family).filter(
    (summary) =>
      (category === undefined || viewing.categoryOf(summary.kindKey) === category) &&
      (namespace === undefined || (summary.namespace ?? CLUSTER_SCOPE) === namespace),
  );
}

async function differences(
  store: HistoryStore,
  filter: Omit<EntryFilter, 'after' | 'upTo'>,
  from: number,
  to: number,
): Promise<Difference[]> {
  const [first, second] = await Promise.all([store.seqAt(from), store.seqAt(to)]);
  const last = Math.max(first, second);
  const changed = new Set<number>();
  for (let after = Math.min(first, second); after < last; after += CHANGES_PER_CALL) {
    const upTo = Math.min(after + CHANGES_PER_CALL, last);
    for (const item of await store.changedItems({ ...filter, after, upTo })) changed.add(item);
  }
  const found: Difference[] = [];
  for (const items = [...changed]; items.length > 0;) {
    found.push(...(await store.differences(items.splice(0, ITEMS_PER_CALL), first, second, filter.cuts)));
  }
  return found;
}
