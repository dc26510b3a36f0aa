// The incidents that opened and closed, each as it was last seen.
import { deepEqual } from '@/lib/k8s/json';
import type { IncidentRecord, StoredIncident } from '@/lib/views/timeline/incidents';
import type { IncidentRange } from '@/server/history/protocol';
import { getMark } from './marks';
import { pack, unpack, type Blob, type Sqlite } from './sqlite';

type Row = { id: number; key: string; opened: number; closed: number | null; body: Blob };

/** `open` are all that are open at `now`, so any other has closed. Returns the records that are new or have changed. */
export function saveIncidents(db: Sqlite, open: readonly IncidentRecord[], now: number): IncidentRecord[] {
  const rows = new Map(db.all<Row>('SELECT * FROM incidents WHERE closed IS NULL').map((row) => [row.key, row]));
  const changed: IncidentRecord[] = [];
  for (const record of open) {
    const row = rows.get(record.key);
    rows.delete(record.key);
    const old = row && (unpack(row.body) as IncidentRecord);
    // While an incident is being mended it loses its symptoms and its suspect, and those are what is worth keeping.
    const isWaning =
      old !== undefined &&
      ((old.suspects.length > 0 && record.suspects.length === 0) || old.affected.length > record.affected.length);
    if (isWaning || deepEqual(old, record)) continue;
    const body = pack(JSON.stringify(record));
    if (row) db.run('UPDATE incidents SET body = ? WHERE id = ?', body, row.id);
    else
      db.run('INSERT INTO incidents (key, opened, body) VALUES (?, ?, ?)', record.key, openedAt(db, record, now), body);
    changed.push(record);
  }
  for (const { id, body } of rows.values()) {
    db.run('UPDATE incidents SET closed = ? WHERE id = ?', now, id);
    changed.push(unpack(body) as IncidentRecord);
  }
  return changed;
}

/** A status rounds its times down, and an incident cannot have opened before its cause or its last end. */
function openedAt(db: Sqlite, { key, since, suspects: [first] }: IncidentRecord, now: number): number {
  if (since === undefined) return now;
  const lastEnd =
    db.number('SELECT max(closed) FROM incidents WHERE closed >= ? AND key = ?', Date.parse(since), key) ?? 0;
  const cause = first ? Date.parse(first.at) + 1000 : 0;
  return Math.min(now, Math.max(Date.parse(since), lastEnd, cause));
}

/** Those that were open at some time in the range, newest first. */
export function listIncidents(db: Sqlite, { from, to, id, before, limit }: IncidentRange): StoredIncident[] {
  const rows = db.all<Row>(
    `SELECT * FROM incidents WHERE opened <= ?1 AND ifnull(closed, ?2) >= ?2 AND id = ifnull(?3, id) AND id < ?4 ORDER BY id DESC LIMIT ?5`,
    ...[to, from, id ?? null, before ?? Number.MAX_SAFE_INTEGER, limit],
  );
  return rows.map((row) => ({
    ...(unpack(row.body) as IncidentRecord),
    id: row.id,
    opened: row.opened,
    ...(row.closed !== null && { closed: row.closed }),
  }));
}

export function dropOldIncidents(db: Sqlite): void {
  db.run('DELETE FROM incidents WHERE closed < ?', getMark(db, 'since') ?? 0);
}

/** A value cannot be masked again without its object, so under new rules the suspects lose theirs. */
export function maskIncidents(db: Sqlite, maskText: (text: string) => string): void {
  for (const { id, body } of db.all<Row>('SELECT id, body FROM incidents')) {
    const record = unpack(body) as IncidentRecord;
    const suspects = record.suspects.map(({ undo, ...suspect }) => ({ ...suspect, values: [] }));
    const symptoms = record.symptoms.map((each) => ({ ...each, message: maskText(each.message) }));
    const masked = { ...record, sentence: maskText(record.sentence), suspects, symptoms };
    db.run('UPDATE incidents SET body = ? WHERE id = ?', pack(JSON.stringify(masked)), id);
  }
}
