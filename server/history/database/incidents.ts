// The incidents that opened and closed, each as it was last seen.
import { deepEqual } from '@/lib/k8s/json';
import type { IncidentRecord, StoredIncident } from '@/lib/views/timeline/incidents';
import type { IncidentRange } from '@/server/history/protocol';
import { pack, unpack, type Blob } from './blobs';
import type { Queries } from './database';

type Row = { id: number; key: string; opened: number; closed: number | null; body: Blob };

/** `open` are all that are open at `now`, so any other has closed. Returns the records that are new or have changed. */
export async function saveIncidents(
  db: Queries,
  open: readonly IncidentRecord[],
  now: number,
): Promise<IncidentRecord[]> {
  const stored = await db.all<Row>('SELECT * FROM incidents WHERE closed IS NULL');
  const rows = new Map(stored.map((row) => [row.key, row]));
  const changed: IncidentRecord[] = [];
  for (const record of open) {
    const row = rows.get(record.key);
    rows.delete(record.key);
    const old = row && (unpack(row.body) as IncidentRecord);
    // A recovering incident loses its symptoms and suspects, so keep the earlier, fuller record.
    const isWaning =
      old !== undefined &&
      ((old.suspects.length > 0 && record.suspects.length === 0) || old.affected.length > record.affected.length);
    if (isWaning || deepEqual(old, record)) continue;
    const body = pack(JSON.stringify(record));
    if (row) await db.run('UPDATE incidents SET body = ? WHERE id = ?', body, row.id);
    else
      await db.run(
        'INSERT INTO incidents (key, opened, body) VALUES (?, ?, ?)',
        record.key,
        await openedAt(db, record, now),
        body,
      );
    changed.push(record);
  }
  for (const { id, body } of rows.values()) {
    await db.run('UPDATE incidents SET closed = ? WHERE id = ?', now, id);
    changed.push(unpack(body) as IncidentRecord);
  }
  return changed;
}

/**
 * Status timestamps are rounded down to seconds, so the start is moved to after the suspect and the incident's previous
 * end.
 */
async function openedAt(db: Queries, { key, since, suspects: [first] }: IncidentRecord, now: number): Promise<number> {
  if (since === undefined) return now;
  const lastEnd =
    (await db.number('SELECT max(closed) FROM incidents WHERE closed >= ? AND key = ?', Date.parse(since), key)) ?? 0;
  const cause = first ? Date.parse(first.at) + 1000 : 0;
  return Math.min(now, Math.max(Date.parse(since), lastEnd, cause));
}

/** Those that were open at some time in the range, newest first. */
export async function listIncidents(
  db: Queries,
  { from, to, id, before, limit }: IncidentRange,
): Promise<StoredIncident[]> {
  const rows = await db.all<Row>(
    `SELECT * FROM incidents WHERE opened <= ?1 AND coalesce(closed, ?2) >= ?2 AND id = coalesce(?3, id) AND id < ?4 ORDER BY id DESC LIMIT ?5`,
    ...[to, from, id ?? null, before ?? Number.MAX_SAFE_INTEGER, limit],
  );
  return rows.map((row) => ({
    ...(unpack(row.body) as IncidentRecord),
    id: row.id,
    opened: row.opened,
    ...(row.closed !== null && { closed: row.closed }),
  }));
}

export function dropOldIncidents(db: Queries): Promise<void> {
  return db.run("DELETE FROM incidents WHERE closed < (SELECT value FROM marks WHERE name = 'since')");
}

/** A field's value cannot be masked again without its object, so new masking rules drop the suspects' values. */
export async function maskIncidents(db: Queries, maskText: (text: string) => string): Promise<void> {
  for (const { id, body } of await db.all<Row>('SELECT id, body FROM incidents')) {
    const record = unpack(body) as IncidentRecord;
    const suspects = record.suspects.map(({ undo, ...suspect }) => ({ ...suspect, values: [] }));
    const symptoms = record.symptoms.map((each) => ({ ...each, message: maskText(each.message) }));
    const masked = { ...record, sentence: maskText(record.sentence), suspects, symptoms };
    await db.run('UPDATE incidents SET body = ? WHERE id = ?', pack(JSON.stringify(masked)), id);
  }
}
