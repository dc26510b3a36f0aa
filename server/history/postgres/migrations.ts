import { Migrator, sql, type Migration } from 'kysely';
import { StoreError } from '@/server/history/protocol';
import { lockKey, type Connection } from './connection';

/** Each step is SQL for the schema's own tables. A released step never changes: add another to the end. */
export type Steps = readonly string[];

/** Points the session at the schema. False if it lacks some of the steps, or is not there. Rejects if it is newer. */
export async function useSchema(connection: Connection, schema: string, steps: Steps): Promise<boolean> {
  await connection.query("SELECT set_config('search_path', quote_ident($1), false)", [schema]);
  const { rowCount: exists } = await connection.query("SELECT 1 WHERE to_regclass('kysely_migration') IS NOT NULL");
  const version = exists ? ((await connection.query('SELECT name FROM kysely_migration')).rowCount ?? 0) : 0;
  if (version <= steps.length) return version === steps.length;
  throw new StoreError('newer', `its schema is version ${version}, and this Driftmap knows up to ${steps.length}`);
}

/** Creates the schema or brings it up to date, in one transaction, and points the session at it. */
export async function migrate(connection: Connection, schema: string, steps: Steps): Promise<void> {
  if (await useSchema(connection, schema, steps)) return;
  const migrations = steps.map((step, index): [string, Migration] => [
    String(index + 1).padStart(4, '0'),
    {
      up: (db) =>
        sql
          .raw(step)
          .execute(db)
          .then(() => undefined),
    },
  ]);
  // Kysely's own lock does not cover the making of the schema and of its bookkeeping.
  const lock = `migration ${schema}`;
  await connection.query('SELECT pg_advisory_lock($1, $2)', lockKey(lock));
  const { error } = await new Migrator({
    db: connection.kysely(),
    migrationTableSchema: schema,
    provider: { getMigrations: () => Promise.resolve(Object.fromEntries(migrations)) },
  }).migrateToLatest();
  if (connection.isOpen) await connection.unlock(lock);
  if (error) throw error as Error;
}
