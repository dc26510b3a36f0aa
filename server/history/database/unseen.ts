// An object that Driftmap stops seeing, as after `-n` or a lost permission, ends with a change that has no type. That
// change holds its last known value, against which the object is compared when it is listed again.
import type { Json } from '@/lib/k8s/json';
import type { State } from '@/lib/k8s/vocabulary';
import { unpack, unpackText, type Blob } from './blobs';
import { keyRange, pages, type Queries } from './database';
import { valueAt } from './rewind';

/** The last known value of an object that went unseen at the change `seq`. Undefined if it was really deleted. */
export async function lastKnown(db: Queries, seq: number): Promise<{ json: string; state?: State } | undefined> {
  const sql = 'SELECT checkpoint, state_before FROM changes WHERE seq = ? AND type IS NULL AND checkpoint IS NOT NULL';
  const row = await db.first<{ checkpoint: Blob; state_before: State | null }>(sql, seq);
  return row && { json: unpackText(row.checkpoint), state: row.state_before ?? undefined };
}

/** The unseen objects whose keys begin with the prefix, Events aside. */
export function unseenItems(db: Queries, prefix: string): AsyncIterable<{ key: string }[]> {
  const sql = `SELECT key FROM items JOIN changes ON seq = last_seq
    WHERE key > ? AND key < ? AND body IS NULL AND type IS NULL AND items.kind <> '' AND NOT (${db.dialect.isEventKey})
    ORDER BY key LIMIT ${db.dialect.keysPerPage}`;
  const [from, to] = keyRange(prefix);
  return pages((last) => db.all(sql, last?.key ?? from, to));
}

/** For an item with no value at `seq`: if it was only unseen, its last known value, or else its first value. */
export async function whileUnseen(db: Queries, item: number, seq: number): Promise<Json | undefined> {
  type Row = { seq: number; type: string | null; checkpoint: Blob | null };
  const columns = 'SELECT seq, type, checkpoint FROM changes WHERE item = ?';
  const last = await db.first<Row>(`${columns} AND seq <= ? ORDER BY seq DESC LIMIT 1`, item, seq);
  if (last) return last.type === null && last.checkpoint ? (unpack(last.checkpoint) as Json) : undefined;
  const next = await db.first<Row>(`${columns} AND seq > ? ORDER BY seq LIMIT 1`, item, seq);
  return next?.type === null ? valueAt(db, item, next.seq) : undefined;
}

/** When the object went out of sight, if the change `seq` was found on its return. */
export async function unseenSince(db: Queries, item: number, seq: number): Promise<number | undefined> {
  const sql = `SELECT at, type IS NULL AND patch IS NULL AS "isBoundary" FROM changes
    WHERE item = ? AND seq < ? ORDER BY seq DESC LIMIT 2`;
  const [back, lost] = await db.all<{ at: number; isBoundary: number }>(sql, item, seq);
  return back?.isBoundary && lost?.isBoundary ? lost.at : undefined;
}
