// Past values. A state is named by the `seq` of its last change, so it can be read in slices while writing goes on.
import { eventBetween } from '@/lib/k8s/changes/items';
import { applyPatch, undoPatch, type Patch } from '@/lib/k8s/changes/patch';
import { CLUSTER_SCOPE, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { StoreError, type Extent, type ItemText, type Slice } from '@/server/history/protocol';
import { getMark } from './marks';
import { unpack, unpackText, type Blob, type Sqlite } from './sqlite';

/** No rewind of one item undoes more patches than this. */
export const PATCHES_PER_CHECKPOINT = 32;
const SLICE = 200;

/** A change with neither is a creation. */
type Undo = { patch: Blob | null; checkpoint: Blob | null };

/** Goes back from the item's next checkpoint, or from its latest value. Undefined when the item was not there. */
export function valueAt(db: Sqlite, item: number, seq: number): Json | undefined {
  const undos = db.all<Undo>(
    `SELECT patch, checkpoint FROM changes WHERE item = ?1 AND seq > ?2 AND seq <= coalesce(
       (SELECT seq FROM changes WHERE item = ?1 AND seq > ?2 AND (patch IS NULL OR checkpoint IS NOT NULL)
        ORDER BY seq LIMIT 1), 1e18)
     ORDER BY seq LIMIT ${PATCHES_PER_CHECKPOINT}`,
    item,
    seq,
  );
  const last = undos.at(-1);
  const start =
    last && (last.checkpoint ?? !last.patch)
      ? undos.pop()?.checkpoint
      : db.first<{ body: Blob | null }>('SELECT body FROM items WHERE id = ?', item)?.body;
  if (!start) return undefined;
  return undos.reduceRight((value, { patch }) => undoPatch(value, patchIn(patch)), unpack(start) as Json);
}

export function patchIn(blob: Blob | null): Patch {
  return blob ? (unpack(blob) as Patch) : [];
}

export function requireKept(db: Sqlite, seq: number): void {
  if (seq < (getMark(db, 'pruned') ?? 0)) throw new StoreError('pruned', 'that time has just left the history');
}

/** Cluster-scoped objects, coverage and declarations come with any namespace. */
export function within(extent: Extent): [condition: string, ...values: string[]] {
  if (extent === undefined) return ['true'];
  return [
    'namespace IN (SELECT value FROM json_each(?)) AND kind NOT IN (SELECT value FROM json_each(?))',
    JSON.stringify([...extent.namespaces, CLUSTER_SCOPE]),
    JSON.stringify(extent.without),
  ];
}

export function bulkyKinds(db: Sqlite, most: number): KindKey[] {
  const sql = `SELECT kind FROM items WHERE namespace = ? AND kind != '' GROUP BY kind HAVING count(*) > ?`;
  return db.all<{ kind: KindKey }>(sql, CLUSTER_SCOPE, most).map(({ kind }) => kind);
}

type Item = { id: number; key: string; last_seq: number; body: Blob | null };

/** Most items have not changed since, and go out without being parsed. */
function textAt(db: Sqlite, { id, key, last_seq, body }: Item, seq: number): ItemText {
  return { key, json: last_seq > seq ? textOf(valueAt(db, id, seq)) : body ? unpackText(body) : undefined };
}

export function stateOf(db: Sqlite, seq: number, ids: readonly ObjectId[]): ItemText[] {
  requireKept(db, seq);
  const sql = 'SELECT id, key, last_seq, body FROM items WHERE key IN (SELECT value FROM json_each(?))';
  return db.all<Item>(sql, JSON.stringify(ids)).map((item) => textAt(db, item, seq));
}

/** The items that were there. */
export function stateSlice(db: Sqlite, seq: number, extent: Extent, after: number): Slice<ItemText> {
  requireKept(db, seq);
  const [condition, ...values] = within(extent);
  const items = db.all<Item>(
    `SELECT id, key, last_seq, body FROM items WHERE id IN
       (SELECT id FROM items WHERE ${condition} AND id > ? ORDER BY id LIMIT ${SLICE}) ORDER BY id`,
    ...values,
    after,
  );
  const rows = items.map((item) => textAt(db, item, seq)).filter(({ json }) => json !== undefined);
  return { rows, next: items.length === SLICE ? items.at(-1)?.id : undefined };
}

function textOf(value: Json | undefined): string | undefined {
  return value === undefined ? undefined : JSON.stringify(value);
}

/** The changes after one state and up to another, as source events with their times. */
export function changeSlice(db: Sqlite, after: number, upTo: number, extent: Extent): Slice<string> {
  requireKept(db, after);
  const [condition, ...values] = within(extent);
  const changes = db.all<Undo & { seq: number; at: number; item: number; key: string; body: Blob | null }>(
    `SELECT seq, at, item, key, patch, checkpoint, iif(seq = last_seq, body, NULL) AS body FROM changes JOIN items ON id = item WHERE seq IN
       (SELECT seq FROM changes WHERE ${condition} AND seq > ? AND seq <= ? ORDER BY seq LIMIT ${SLICE}) ORDER BY seq`,
    ...values,
    after,
    upTo,
  );
  const latest = new Map<number, Json | undefined>();
  const rows = changes.flatMap(({ seq, at, item, key, patch, checkpoint, body }) => {
    let [before, now]: (Json | undefined)[] = [];
    if (patch) {
      before = latest.get(item) ?? valueAt(db, item, seq - 1);
      now = applyPatch(before ?? null, patchIn(patch));
    } else if (checkpoint) before = unpack(checkpoint) as Json;
    else now = body ? (unpack(body) as Json) : valueAt(db, item, seq);
    latest.set(item, now);
    const event = eventBetween(key, before, now);
    return event ? [JSON.stringify({ at, event })] : [];
  });
  return { rows, next: changes.length === SLICE ? changes.at(-1)?.seq : undefined };
}

/** The earliest state after `after` from which no more than `most` changes lead to `upTo`. */
export function replayStart(db: Sqlite, after: number, upTo: number, extent: Extent, most: number): number {
  const kept = Math.max(after, getMark(db, 'pruned') ?? 0);
  const [condition, ...values] = within(extent);
  const sql = `SELECT seq FROM changes WHERE ${condition} AND seq > ? AND seq <= ? ORDER BY seq DESC LIMIT 1 OFFSET ?`;
  return db.number(sql, ...values, kept, upTo, most) ?? kept;
}

/** How many objects there may have been, Events aside. */
export function countItems(db: Sqlite, seq: number, most: number): number {
  const sql = `SELECT count(*) FROM (SELECT 1 FROM items
    WHERE first_seq <= ?1 AND (last_seq > ?1 OR body IS NOT NULL) AND key NOT GLOB '*/Event/*' LIMIT ?2)`;
  return db.number(sql, seq, most) ?? 0;
}
