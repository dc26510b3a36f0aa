// Retention for the histories that no replica has open, such as those of a cluster that was taken off the list.
import { lastWrittenAt } from '@/server/history/database/marks';
import { pruneToEnd } from '@/server/history/database/retention';
import { Connection } from './connection';
import { useSchema } from './migrations';
import { PostgresDatabase } from './postgres-database';
import { HISTORY_STEPS } from './schema';
import { deleteHistory, QUERY_MS, writeLockOf } from './session';

/** A history that was written this recently is left alone, since a replica may be about to take it over. */
const RECENT_MS = 3_600_000;

/** On a connection of its own, so that writing does not wait for it. */
export async function pruneUnopened(url: string, maxAgeMs: number, now: number): Promise<void> {
  const db = new PostgresDatabase(await Connection.open(url, QUERY_MS));
  try {
    const sql = "SELECT nspname AS schema FROM pg_namespace WHERE starts_with(nspname, 'driftmap_')";
    const holderOf = await db.connection.lockHolders();
    for (const { schema } of await db.all<{ schema: string }>(sql)) {
      // A schema that cannot be used is reported by the replica that opens it.
      if (holderOf(writeLockOf(schema)) === undefined)
        await pruneSchema(db, schema, maxAgeMs, now).catch(() => undefined);
    }
  } finally {
    await db.connection.close();
  }
}

async function pruneSchema(db: PostgresDatabase, schema: string, maxAgeMs: number, now: number): Promise<void> {
  const { connection } = db;
  if (!(await useSchema(connection, schema, HISTORY_STEPS))) return;
  const writtenAt = (await lastWrittenAt(db)) ?? now;
  if (now - writtenAt < Math.min(maxAgeMs, RECENT_MS) || !(await connection.tryLock(writeLockOf(schema)))) return;
  try {
    if (await pruneToEnd(db, maxAgeMs, now, writtenAt)) await deleteHistory(db);
  } finally {
    await connection.unlock(writeLockOf(schema));
  }
}
