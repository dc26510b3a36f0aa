// Opening and setting aside the files. A missing path means a database in memory.
import { chmodSync, existsSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { faultOf } from '@/server/history/database/faults';
import { StoreError } from '@/server/history/protocol';
import type { Redactor } from '@/server/sources/redaction/redactor';
import type { Schema } from './schema';
import { Sqlite } from './sqlite';
import { SqliteDatabase } from './sqlite-database';

const OWNER_ONLY = 0o600;
const SIDE_FILES = ['-wal', '-shm'];
const LONGEST_LOG_BYTES = 8 << 20;

/**
 * Brings the file up to today's schema, and masks it by the redactor's rules. With `keepsRules`, a file that was masked
 * under other settings stays as it is.
 */
export async function openToWrite(
  path: string | undefined,
  schema: Schema,
  redactor: Redactor,
  { keepsRules = false } = {},
): Promise<SqliteDatabase> {
  if (path !== undefined) {
    // Open read-only first, so that a foreign or newer file is rejected without being modified.
    if (existsSync(path)) (await openToRead(path, schema))?.sqlite.close();
    createPrivately(path);
  }
  const db = new Sqlite(path ?? ':memory:');
  if (db.number('PRAGMA page_count') === 0) db.exec('PRAGMA auto_vacuum = INCREMENTAL');
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = ${LONGEST_LOG_BYTES}`);
  const isCurrent = versionOf(db, schema) === schema.migrations.length;
  const rules = isCurrent ? db.first<{ rules: string }>('SELECT rules FROM masking')?.rules : undefined;
  const database = new SqliteDatabase(db);
  if (rules === undefined || (rules !== redactor.rules && !keepsRules)) await upgrade(database, schema, redactor);
  return database;
}

async function upgrade(database: SqliteDatabase, schema: Schema, redactor: Redactor): Promise<void> {
  const db = database.sqlite;
  const noteRules = (): void => {
    db.run('INSERT INTO masking SELECT ? WHERE NOT EXISTS (SELECT 1 FROM masking)', redactor.rules);
  };
  // In one transaction, so that no reader finds today's schema with unmasked content.
  const isNew = await database.transaction('write', async () => {
    const version = versionOf(db, schema);
    for (const step of schema.migrations.slice(version)) db.exec(step);
    db.exec(`PRAGMA application_id = ${schema.applicationId}; PRAGMA user_version = ${schema.migrations.length}`);
    db.exec('DELETE FROM masking');
    if (version === 0) noteRules();
    else await schema.mask(database, redactor);
    return version === 0;
  });
  if (isNew) return;
  try {
    // The unmasked content is still in free pages and in the write-ahead log.
    db.exec('VACUUM');
    db.all('PRAGMA wal_checkpoint(TRUNCATE)');
    noteRules();
  } catch (error) {
    // VACUUM fails on a full disk, but the file still works. The rules are not recorded, so the next start retries.
    if (faultOf(error).code === 'damaged') throw error;
  }
}

/** Undefined until a writer has given the file today's schema. */
export async function openToRead(path: string, schema: Schema): Promise<SqliteDatabase | undefined> {
  if (!existsSync(path)) return undefined;
  const db = new SqliteDatabase(new Sqlite(`${pathToFileURL(path).href}?mode=ro`));
  let isCurrent = false;
  try {
    const version = await db.transaction('read', () => Promise.resolve(versionOf(db.sqlite, schema)));
    isCurrent = version === schema.migrations.length;
    return isCurrent ? db : undefined;
  } finally {
    if (!isCurrent) db.sqlite.close();
  }
}

function versionOf(db: Sqlite, { applicationId, migrations }: Schema): number {
  const version = db.number('PRAGMA user_version') ?? 0;
  if (version > migrations.length) {
    throw new StoreError(
      'newer',
      `its schema is version ${version}, and this Driftmap knows up to ${migrations.length}`,
    );
  }
  const isEmpty = db.number('SELECT count(*) FROM sqlite_schema') === 0;
  if (!isEmpty && db.number('PRAGMA application_id') !== applicationId) {
    throw new StoreError('damaged', 'it is the database of another program');
  }
  return isEmpty ? 0 : version;
}

/** SQLite gives its side files the permissions of the main one. */
export function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // An existing file is never opened here: closing it would drop every lock that this process holds on it.
    writeFileSync(path, '', { flag: 'wx', mode: OWNER_ONLY });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  for (const file of filesOf(path)) if (statSync(file).mode & 0o077) chmodSync(file, OWNER_ONLY);
}

export function filesOf(path: string): string[] {
  return [...SIDE_FILES.map((suffix) => path + suffix), path].filter((file) => existsSync(file));
}

/**
 * Renames a damaged file and returns the new name. The write-ahead log moves too: it may hold the only good copy of a
 * page.
 */
export function setAside(path: string): string {
  const aside = `${path}.damaged-${new Date().toISOString().replace(/[:.]/g, '-')}`;
  for (const file of filesOf(path)) renameSync(file, aside + file.slice(path.length));
  return aside;
}
