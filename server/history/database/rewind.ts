// Past values. A state is named by the `seq` of its last change, so it can be read in slices while writing goes on.
import { eventBetween } from '@/lib/k8s/changes/items';
import { applyPatch, undoPatch, type Patch } from '@/lib/k8s/changes/patch';
import { CLUSTER_SCOPE, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { NEVER, StoreError, type Extent, type ItemText, type Slice } from '@/server/history/protocol';
import { unpack, unpackText, type Blob } from './blobs';
import { mapInTurn, type Queries, type SqlValue } from './database';
import { prunedSeq } from './marks';

/** No rewind of one item undoes more patches than this. */
export const PATCHES_PER_CHECKPOINT = 32;
const SLICE = 200;

/** A change with neither is a creation. */
type Undo = { patch: Blob | null; checkpoint: Blob | null };

/** Goes back from the item's next checkpoint, or from its latest value. Undefined when the item was not there. */
export async function valueAt(db: Queries, item: number, seq: number): Promise<Json | undefined> {
  const undos = await db.all<Undo>(
    `SELECT patch, checkpoint FROM changes WHERE item = ?1 AND seq > ?2 AND seq <= coalesce(
       (SELECT seq FROM changes WHERE item = ?1 AND seq > ?2 AND (patch IS NULL OR checkpoint IS NOT NULL)
        ORDER BY seq LIMIT 1), ${NEVER})
     ORDER BY seq LIMIT ${PATCHES_PER_CHECKPOINT}`,
    item,
    seq,
  );
  const last = undos.at(-1);
  const start =
    last && (last.checkpoint ?? !last.patch)
      ? undos.pop()?.checkpoint
      : (await db.first<{ body: Blob | null }>('SELECT body FROM items WHERE id = ?', item))?.body;
  if (!start) return undefined;
  return undos.reduceRight((value, { patch }) => undoPatch(value, patchIn(patch)), unpack(start) as Json);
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
async function textAt(db: Queries, { id, key, last_seq, body }: Item, seq: number): Promise<ItemText> {
  return { key, json: last_seq > seq ? textOf(await valueAt(db, id, seq)) : body ? unpackText(body) : undefined };
}

export async function stateOf(db: Queries, seq: number, ids: readonly ObjectId[]): Promise<ItemText[]> {
  await requireKept(db, seq);
  const sql = `SELECT id, key, last_seq, body FROM items WHERE key ${db.dialect.inList}`;
  return mapInTurn(await db.all<Item>(sql, ids), (item) => textAt(db, item, seq));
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
  const rows = (await mapInTurn(items, (item) => textAt(db, item, seq))).filter(({ json }) => json !== undefined);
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
  const latest = new Map<number, Json | undefined>();
  const rows: string[] = [];
  for (const { seq, at, item, key, patch, checkpoint, body } of changes) {
    let [before, now]: (Json | undefined)[] = [];
    if (patch) {
      before = latest.get(item) ?? (await valueAt(db, item, seq - 1));
      now = applyPatch(before ?? null, patchIn(patch));
    } else if (checkpoint) before = unpack(checkpoint) as Json;
    else now = body ? (unpack(body) as Json) : await valueAt(db, item, seq);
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
