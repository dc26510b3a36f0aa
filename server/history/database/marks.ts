import type { Sqlite } from './sqlite';

/**
 * `since`: the start of the window. `watched`: everything up to this time has been written.
 * `pruned`: the changes up to this `seq` are gone. `max-age`: the retention that its last writer was given.
 */
type Mark = 'since' | 'watched' | 'pruned' | 'max-age';

export function getMark(db: Sqlite, name: Mark): number | undefined {
  return db.number('SELECT value FROM marks WHERE name = ?', name);
}

export function setMark(db: Sqlite, name: Mark, value: number): void {
  if (getMark(db, name) !== value) db.run('INSERT OR REPLACE INTO marks VALUES (?, ?)', name, value);
}

export function raiseMark(db: Sqlite, name: Mark, value: number): void {
  db.run('INSERT INTO marks VALUES (?, ?) ON CONFLICT DO UPDATE SET value = max(value, excluded.value)', name, value);
}

/** The last change at or before a time, or the last of all. A state is named by such a number. */
export function seqAt(db: Sqlite, time: number = Number.MAX_SAFE_INTEGER): number {
  const sql = 'SELECT seq FROM changes WHERE at <= ? ORDER BY at DESC, seq DESC LIMIT 1';
  return db.number(sql, time) ?? getMark(db, 'pruned') ?? 0;
}
