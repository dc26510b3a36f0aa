// Past values. A state is named by the `seq` of its last change, so it can be read in slices while writing goes on.
import { eventBetween } from '@/lib/k8s/changes/items';
import { applyPatch, undoPatch, type Patch } from '@/lib/k8s/changes/patch';
import { groupBy, unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { NEVER, StoreError, type ChangedKey, type Extent, type ItemText, type Slice } from '@/server/history/protocol';
import { unpack, unpackText, type Blob } from './blobs';
import { type Queries, type SqlValue } from './database';
import { prunedSeq } from './marks';

/** No rewind of one item undoes more patches than this. */
export const PATCHES_PER_CHECKPOINT = 32;
const SLICE = 200;

/** A change with neither is a creation. */
type Undo = { patch: Blob | null; checkpoint: Blob | null };

/** An item as it was after a change. */
export type Moment = [item: number, seq: number];

/**
 * Goes back from each item's next checkpoint, or from its latest value. Undefined when the item was not there. It takes
 * two queries however many are asked for, since each query is a round trip to a database server.
 */
async function valuesAt(db: Queries, moments: readonly Moment[]): Promise<(Json | undefined)[]> {
  if (moments.length === 0) return [];
  const [position, item, seq] = [0, 1, 2].map((index) => `CAST(asked.value ->> ${index} AS BIGINT)`);
  const rows = await db.all<Undo & { position: number }>(
    `SELECT ${position} AS position, patch, checkpoint FROM ${db.dialect.jsonElements} AS asked CROSS JOIN changes
     WHERE item = ${item} AND seq > ${seq} AND seq <= coalesce(
       (SELECT seq FROM changes WHERE item = ${item} AND seq > ${seq} AND (patch IS NULL OR checkpoint IS NOT NULL)
        ORDER BY seq LIMIT 1), ${NEVER})
     ORDER BY 1, seq`,
    JSON.stringify(moments.map((moment, index) => [index, ...moment])),
  );
  const undosAt = groupBy(rows, (row) => row.position);
  const endsWhole = (undos: Undo[] = []): boolean => undos.some(({ patch, checkpoint }) => checkpoint ?? !patch);
  const bodies = await latestBodies(
    db,
    moments.flatMap(([id], index) => (endsWhole(undosAt.get(index)) ? [] : id)),
  );
  return moments.map(([id], index) => {
    const undos = undosAt.get(index) ?? [];
    const start = endsWhole(undos) ? undos.pop()?.checkpoint : bodies.get(id);
    if (!start) return undefined;
    return undos.reduceRight((value, { patch }) => undoPatch(value, patchIn(patch)), unpack(start) as Json);
  });
}

async function latestBodies(db: Queries, ids: readonly number[]): Promise<Map<number, Blob | null>> {
  const sql = `SELECT id, body FROM items WHERE id ${db.dialect.inList}`;
  const rows = ids.length === 0 ? [] : await db.all<Pick<Item, 'id' | 'body'>>(sql, unique(ids));
  return new Map(rows.map(({ id, body }) => [id, body]));
}

export async function valueAt(db: Queries, item: number, seq: number): Promise<Json | undefined> {
  return (await valuesAt(db, [[item, seq]]))[0];
}

export type Lookup = (...moment: Moment) => Json | undefined;

/** Reads the values together, and gives a function that looks one up. */
export async function readValues(db: Queries, moments: readonly Moment[]): Promise<Lookup> {
  const wanted = [...new Map(moments.map((moment) => [moment.join(), moment])).values()];
  const values = await valuesAt(db, wanted);
  const found = new Map(wanted.map((moment, index) => [moment.join(), values[index]]));
  return (...moment) => found.get(moment.join());
}

export function objectAt(db: Queries, item: number, seq: number): Promise<KubeObject | undefined> {
  return valueAt(db, item, seq) as Promise<KubeObject | undefined>;
}

export function patchIn(blob: Blob | null): Patch {
  return blob ? (unpack(blob) as Patch) : [];
}

export async function requireKept(db: Queries, seq: number): Promise<void> {
  if (seq < (await prunedSeq(db))) throw new StoreError('pruned', 'that time has just left the history');
}

/** Cluster-scoped objects, coverage and declarations come with any namespace. */
export function within({ dialect }: Queries, extent: Extent): [condition: string, ...values: SqlValue[]] {
  if (extent === undefined) return ['true'];
  const condition = `namespace ${dialect.inList} AND NOT (kind ${dialect.inList})`;
  return [condition, [...extent.namespaces, CLUSTER_SCOPE], extent.without];
}

export async function bulkyKinds(db: Queries, most: number): Promise<KindKey[]> {
  const sql = `SELECT kind FROM items WHERE namespace = ? AND kind != '' GROUP BY kind HAVING count(*) > ? ORDER BY kind`;
  return (await db.all<{ kind: KindKey }>(sql, CLUSTER_SCOPE, most)).map(({ kind }) => kind);
}

type Item = { id: number; key: string; last_seq: number; body: Blob | null };

/** Most items have not changed since, and go out without being parsed. */
async function textsAt(db: Queries, items: readonly Item[], seq: number): Promise<ItemText[]> {
  const valueOf = await readValues(
    db,
    items.filter(({ last_seq }) => last_seq > seq).map(({ id }) => [id, seq]),
  );
  return items.map(({ id, key, last_seq, body }) => ({
    key,
    json: last_seq > seq ? textOf(valueOf(id, seq)) : body ? unpackText(body) : undefined,
  }));
}

export async function stateOf(db: Queries, seq: number, ids: readonly ObjectId[]): Promise<ItemText[]> {
  await requireKept(db, seq);
  const sql = `SELECT id, key, last_seq, body FROM items WHERE key ${db.dialect.inList}`;
  return textsAt(db, await db.all<Item>(sql, ids), seq);
}

/**
 * The items whose value after the change `seq` may differ from their latest one, and all items that are no objects.
 * Those that both came and went since are left out.
 */
export async function changedSince(db: Queries, seq: number, extent: Extent): Promise<ChangedKey[]> {
  await requireKept(db, seq);
  const [condition, ...values] = within(db, extent);
  const rows = await db.all<{ key: string; first_seq: number }>(
    `SELECT key, first_seq FROM items WHERE ${condition}
     AND (last_seq > ? OR kind = '') AND (first_seq <= ? OR body IS NOT NULL) ORDER BY id`,
    ...values,
    seq,
    seq,
  );
  return rows.map(({ key, first_seq }) => ({ key, isNew: first_seq > seq }));
}

/** The objects that were there at `seq`, and that one of the next `most` changes wrote to. Reactions do not count. */
export async function editedAfter(db: Queries, seq: number, most: number): Promise<ObjectId[]> {
  const sql = `SELECT key FROM items WHERE first_seq <= ?1 AND id IN
    (SELECT item FROM changes WHERE is_change AND seq > ?1 ORDER BY seq LIMIT ?2)`;
  return (await db.all<{ key: ObjectId }>(sql, seq, most)).map(({ key }) => key);
}

/** The items that were there. */
export async function stateSlice(db: Queries, seq: number, extent: Extent, after: number): Promise<Slice<ItemText>> {
  await requireKept(db, seq);
  const [condition, ...values] = within(db, extent);
  const items = await db.all<Item>(
    `SELECT id, key, last_seq, body FROM items WHERE id IN
       (SELECT id FROM items WHERE ${condition} AND id > ? ORDER BY id LIMIT ${SLICE}) ORDER BY id`,
    ...values,
    after,
  );
  const rows = (await textsAt(db, items, seq)).filter(({ json }) => json !== undefined);
  return { rows, next: items.length === SLICE ? items.at(-1)?.id : undefined };
}

function textOf(value: Json | undefined): string | undefined {
  return value === undefined ? undefined : JSON.stringify(value);
}

/** The changes after one state and up to another, as source events with their times. */
export async function changeSlice(db: Queries, after: number, upTo: number, extent: Extent): Promise<Slice<string>> {
  await requireKept(db, after);
  const [condition, ...values] = within(db, extent);
  const changes = await db.all<Undo & { seq: number; at: number; item: number; key: string; body: Blob | null }>(
    `SELECT seq, at, item, key, patch, checkpoint, CASE WHEN seq = last_seq THEN body END AS body
     FROM changes JOIN items ON id = item WHERE seq IN
       (SELECT seq FROM changes WHERE ${condition} AND seq > ? AND seq <= ? ORDER BY seq LIMIT ${SLICE}) ORDER BY seq`,
    ...values,
    after,
    upTo,
  );
  const firsts = new Map(changes.toReversed().map(({ item, seq }) => [item, seq]));
  const valueOf = await readValues(
    db,
    changes.flatMap(({ seq, item, patch, checkpoint, body }): Moment[] => {
      if (patch) return firsts.get(item) === seq ? [[item, seq - 1]] : [];
      return (checkpoint ?? body) ? [] : [[item, seq]];
    }),
  );
  const latest = new Map<number, Json | undefined>();
  const rows: string[] = [];
  for (const { seq, at, item, key, patch, checkpoint, body } of changes) {
    let [before, now]: (Json | undefined)[] = [];
    if (patch) {
      before = latest.get(item) ?? valueOf(item, seq - 1);
      now = applyPatch(before ?? null, patchIn(patch));
    } else if (checkpoint) before = unpack(checkpoint) as Json;
    else now = body ? (unpack(body) as Json) : valueOf(item, seq);
    latest.set(item, now);
    const event = eventBetween(key, before, now);
    if (event) rows.push(JSON.stringify({ at, event }));
  }
  return { rows, next: changes.length === SLICE ? changes.at(-1)?.seq : undefined };
}

/** The earliest state after `after` from which no more than `most` changes lead to `upTo`. */
export async function replayStart(
  db: Queries,
  after: number,
  upTo: number,
  extent: Extent,
  most: number,
): Promise<number> {
  const kept = Math.max(after, await prunedSeq(db));
  const [condition, ...values] = within(db, extent);
  const sql = `SELECT seq FROM changes WHERE ${condition} AND seq > ? AND seq <= ? ORDER BY seq DESC LIMIT 1 OFFSET ?`;
  return (await db.number(sql, ...values, kept, upTo, most)) ?? kept;
}

/** How many objects there may have been, Events aside. */
export async function countItems(db: Queries, seq: number, most: number): Promise<number> {
  const sql = `SELECT count(*) FROM (SELECT 1 FROM items
    WHERE first_seq <= ?1 AND (last_seq > ?1 OR body IS NOT NULL) AND NOT (${db.dialect.isEventKey}) LIMIT ?2) AS counted`;
  return (await db.number(sql, seq, most)) ?? 0;
}
