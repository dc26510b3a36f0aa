import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, splitKindKey, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { countStates, sumCounts, totalOf, type StateCounts } from '@/lib/k8s/state-counts';
import { compareNames, compareText } from '@/lib/k8s/text';
import { STATES, type State } from '@/lib/k8s/vocabulary';
import type { Node } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { objectFilter } from '@/lib/views/object-filter';
import { runScorer } from '@/lib/views/run-scorer';
import { indexFor } from '@/lib/views/search-index';
import { sortedSlice } from '@/lib/views/sorted-slice';
import { countKind, coverageByKind, placeOf, type KindCount } from './census';
import { customColumns, type CustomColumn } from './custom-columns';
import { ALL_KINDS, DEFAULT_SORT, type Column, type HierarchyQuery } from './query';

const ROWS_BEFORE = 60;
const ROWS_SENT = 200;

export type Row = {
  node: Node;
  createdAt?: number;
  /** What the filter matched, if not the name. */
  by?: string;
  /** One for each of the table's `columns`. */
  cells?: string[];
};

export type Table = {
  /** Counts of the objects that pass the filter, and of all objects. */
  matching: StateCounts;
  counts: StateCounts;
  /** The window of rows: the index of its first row among the matches, its ids in order, and their rows. */
  start: number;
  ids: ObjectId[];
  rows: Record<ObjectId, Row>;
  /** Set in the table of one kind. */
  kind?: KindCount;
  /** The CRD's printer columns, in the table of one custom kind. */
  columns?: CustomColumn[];
  /** The kinds that belong in this table and could not be listed in full. */
  unseen: KindKey[];
};

/** The objects of one kind in one namespace. */
type Bucket = { namespace: string; kind: KindKey; counts: StateCounts };
/** A part of the table whose length is known before its objects are read. */
type Stretch = { length: number; read: (start: number, end: number) => Summary[] };

/** A window on the objects of a kind, a category or the cluster. */
export function table(db: ClusterView, query: HierarchyQuery): Table {
  const { kind = ALL_KINDS, category, q = '', sort = DEFAULT_SORT, order, row = 0 } = query;
  const isOneKind = kind !== ALL_KINDS;
  const place = isOneKind ? placeOf(db, kind, query.namespace) : query.namespace;
  const belongs = (key: KindKey): boolean =>
    isOneKind ? key === kind : category === undefined || db.category(key) === category;
  const buckets = bucketsOf(db, place, belongs, sort);
  const counts = sumCounts(buckets.map((bucket) => bucket.counts));

  const filter = q.trim() === '' ? undefined : objectFilter(db, q);
  const found = filter && matchesIn(db, buckets, q);
  const matching = found ? countStates(found.map(({ id }) => db.health(id).state)) : counts;
  const stretches = found ? [sortedStretch(db, found, sort)] : stretchesOf(db, buckets, sort);

  const total = totalOf(matching);
  const start = Math.max(0, Math.min(row - ROWS_BEFORE, total - ROWS_SENT));
  const end = Math.min(total, start + ROWS_SENT);
  const shown =
    order === 'desc' ? slice(stretches, total - end, total - start).reverse() : slice(stretches, start, end);
  const custom = isOneKind ? customColumns(db.topology, kind) : undefined;
  const rowOf = (summary: Summary): Row => ({
    node: db.node(summary.id),
    createdAt: summary.createdAt,
    by: filter?.(summary)?.by,
    cells: custom?.cellsOf(summary.id),
  });
  return {
    matching,
    counts,
    start,
    ids: shown.map(({ id }) => id),
    rows: Object.fromEntries(shown.map((summary) => [summary.id, rowOf(summary)])),
    kind: isOneKind ? countKind(db, kind, query.namespace) : undefined,
    columns: custom?.columns,
    unseen: [...coverageByKind(db)]
      .filter(([, lists]) => lists.some(({ status }) => status === 'forbidden' || status === 'unavailable'))
      .map(([key]) => key)
      .filter((key) => belongs(key) && countKind(db, key, query.namespace).sight !== 'complete'),
  };
}

function bucketsOf(
  db: ClusterView,
  place: string | undefined,
  belongs: (kind: KindKey) => boolean,
  sort: Column,
): Bucket[] {
  const kinds = [...db.totals.byKind.keys()]
    .filter(belongs)
    .sort((a, b) => compareText(splitKindKey(a).kind, splitKindKey(b).kind) || compareText(a, b));
  const named = [...db.counts.keys()].filter((name) => name !== CLUSTER_SCOPE).sort(compareNames);
  const namespaces = place === undefined ? [...named, CLUSTER_SCOPE] : [place];
  const bucket = (namespace: string, kind: KindKey): Bucket[] => {
    const counts = db.countsIn(namespace)?.get(kind);
    return counts ? [{ namespace, kind, counts }] : [];
  };
  return sort === 'kind'
    ? kinds.flatMap((kind) => namespaces.flatMap((namespace) => bucket(namespace, kind)))
    : namespaces.flatMap((namespace) => kinds.flatMap((kind) => bucket(namespace, kind)));
}

function matchesIn(db: ClusterView, buckets: readonly Bucket[], text: string): Summary[] {
  const scoresOf = runScorer(db, text);
  return buckets.flatMap(({ kind, namespace }) =>
    db.topology
      .runs(kind, namespace)
      .flatMap((run) => {
        const scores = scoresOf(indexFor(db, run));
        return run.filter((_, row) => !Number.isNaN(scores[row] ?? NaN));
      })
      .sort(byName),
  );
}

function objectsIn(db: ClusterView, { kind, namespace }: Bucket): Summary[] {
  return db.topology.list(kind, namespace).toSorted(byName);
}

function byName(a: Summary, b: Summary): number {
  return compareNames(a.name, b.name);
}

/**
 * When sorting by namespace, kind or state, the counts locate every row, so only the buckets in the window are read.
 */
function stretchesOf(db: ClusterView, buckets: readonly Bucket[], sort: Column): Stretch[] {
  if (sort === 'name' || sort === 'age') {
    return [
      sortedStretch(
        db,
        buckets.flatMap((bucket) =>
          sort === 'name' ? db.topology.list(bucket.kind, bucket.namespace) : objectsIn(db, bucket),
        ),
        sort,
      ),
    ];
  }
  if (sort !== 'state') {
    return buckets.map((bucket) => ({
      length: totalOf(bucket.counts),
      read: (start, end) => sortedSlice(db.topology.list(bucket.kind, bucket.namespace), byName, start, end),
    }));
  }
  return STATES.flatMap((state) =>
    buckets.map((bucket) => ({
      length: bucket.counts[state] ?? 0,
      read: (start: number, end: number) => inState(db, objectsIn(db, bucket), state).slice(start, end),
    })),
  );
}

/** `objects` arrive in bucket order, which breaks ties. */
function sortedStretch(db: ClusterView, objects: Summary[], sort: Column): Stretch {
  const read: Stretch['read'] = (start, end) => {
    if (sort === 'name') return sortedSlice(objects, byName, start, end);
    if (sort === 'age') return sortedSlice(objects, (a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0), start, end);
    if (sort !== 'state') return objects.slice(start, end);
    const byState = groupBy(objects, ({ id }) => db.health(id).state);
    return STATES.flatMap((state) => byState.get(state) ?? []).slice(start, end);
  };
  return { length: objects.length, read };
}

function inState(db: ClusterView, objects: readonly Summary[], state: State): Summary[] {
  return objects.filter(({ id }) => db.health(id).state === state);
}

function slice(stretches: readonly Stretch[], start: number, end: number): Summary[] {
  const rows: Summary[] = [];
  let offset = 0;
  for (const { length, read } of stretches) {
    if (length > 0 && offset < end && offset + length > start) {
      rows.push(...read(Math.max(0, start - offset), end - offset));
    }
    offset += length;
  }
  return rows;
}
