import type { Queries } from './database';

/**
 * `since`: the start of the window. `watched`: everything up to this time has been written.
 * `pruned`: the changes up to this `seq` are gone. `max-age`: the retention that its last writer was given.
 */
type Mark = 'since' | 'watched' | 'pruned' | 'max-age';

const UPSERT = 'INSERT INTO marks VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value';

export function getMark(db: Queries, name: Mark): Promise<number | undefined> {
  return db.number('SELECT value FROM marks WHERE name = ?', name);
}

export async function setMark(db: Queries, name: Mark, value: number): Promise<void> {
  if ((await getMark(db, name)) !== value) await db.run(UPSERT, name, value);
}

export function raiseMark(db: Queries, name: Mark, value: number): Promise<void> {
  return db.run(`${UPSERT} WHERE marks.value < excluded.value`, name, value);
}

/** The `seq` of the last change at or before a time, or of the latest change. A `seq` identifies a past state. */
export async function seqAt(db: Queries, time: number = Number.MAX_SAFE_INTEGER): Promise<number> {
  const sql = 'SELECT seq FROM changes WHERE at <= ? ORDER BY at DESC, seq DESC LIMIT 1';
  return (await db.number(sql, time)) ?? (await prunedSeq(db));
}

export async function prunedSeq(db: Queries): Promise<number> {
  return (await getMark(db, 'pruned')) ?? 0;
}

export async function lastWrittenAt(db: Queries): Promise<number | undefined> {
  const times = [await getMark(db, 'watched'), await db.number('SELECT max(at) FROM changes')].filter(
    (at) => at !== undefined,
  );
  return times.length > 0 ? Math.max(...times) : undefined;
}
