// An object that Driftmap stops seeing, as after `-n` or a lost permission, ends with a change that has no type. That
// change holds its last known value, against which the object is compared when it is listed again.
import type { Json } from '@/lib/k8s/json';
import type { State } from '@/lib/k8s/vocabulary';
import { valueAt } from './rewind';
import { paged, unpack, unpackText, type Blob, type Sqlite } from './sqlite';

const PAGE = 2000;

/** Undefined unless the change `seq`, which ended an item, was no deletion. */
export function lastKnown(db: Sqlite, seq: number): { json: string; state?: State } | undefined {
  const sql = 'SELECT checkpoint, state_before FROM changes WHERE seq = ? AND type IS NULL AND checkpoint IS NOT NULL';
  const row = db.first<{ checkpoint: Blob; state_before: State | null }>(sql, seq);
  return row && { json: unpackText(row.checkpoint), state: row.state_before ?? undefined };
}

/** The unseen objects whose keys begin with the prefix, Events aside. */
export function unseenItems(db: Sqlite, prefix: string): Iterable<{ key: string }> {
  const sql = `SELECT key FROM items JOIN changes ON seq = last_seq
    WHERE key > ? AND key < ? AND body IS NULL AND type IS NULL AND items.kind <> '' AND key NOT GLOB '*/Event/*'
    ORDER BY key LIMIT ${PAGE}`;
  return paged((last) => db.all(sql, last?.key ?? prefix, `${prefix}\u{10ffff}`));
}

/** As `valueAt`, but an object that was only unseen has its last known value, or else its first. */
export function knownAt(db: Sqlite, item: number, seq: number): Json | undefined {
  const value = valueAt(db, item, seq);
  if (value !== undefined) return value;
  type Row = { seq: number; type: string | null; checkpoint: Blob | null };
  const columns = 'SELECT seq, type, checkpoint FROM changes WHERE item = ?';
  const last = db.first<Row>(`${columns} AND seq <= ? ORDER BY seq DESC LIMIT 1`, item, seq);
  if (last) return last.type === null && last.checkpoint ? (unpack(last.checkpoint) as Json) : undefined;
  const next = db.first<Row>(`${columns} AND seq > ? ORDER BY seq LIMIT 1`, item, seq);
  return next?.type === null ? valueAt(db, item, next.seq) : undefined;
}

/** When the object went out of sight, if the change `seq` was found on its return. */
export function unseenSince(db: Sqlite, item: number, seq: number): number | undefined {
  const sql = `SELECT at, type IS NULL AND patch IS NULL AS isBoundary FROM changes
    WHERE item = ? AND seq < ? ORDER BY seq DESC LIMIT 2`;
  const [back, lost] = db.all<{ at: number; isBoundary: number }>(sql, item, seq);
  return back?.isBoundary && lost?.isBoundary ? lost.at : undefined;
}
