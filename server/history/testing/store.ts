// The contract suite is the tests that CONTRACT in vitest.config.ts lists. They run once on each store.
import { createHash, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { inject } from 'vitest';
import { queryAt } from '@/lab/postgres/postgres';
import { Sqlite } from '@/server/history/sqlite/sqlite';

declare module 'vitest' {
  interface ProvidedContext {
    historyUrl: string | undefined;
  }
}

/** Undefined on SQLite. */
export const historyUrl = inject('historyUrl');

export const historyFile = (folder: string) => join(folder, 'test.history.db');

/** The same folder gives the same history. Without one it is new, and on SQLite in memory. */
export function locationFor(folder: string | undefined): string | undefined {
  if (historyUrl === undefined) return folder && join(folder, 'test');
  return `test_${createHash('sha256')
    .update(folder ?? randomUUID())
    .digest('hex')
    .slice(0, 16)}`;
}

/** Asks the database itself, for one number. `FROM table` may occur once. */
export async function storedNumber(folder: string, sql: string): Promise<number> {
  if (historyUrl === undefined) return new Sqlite(historyFile(folder)).number(sql)!;
  const [row] = await queryAt<object>(historyUrl, sql.replace('FROM ', `FROM ${locationFor(folder)}.`));
  return Number(Object.values(row!)[0]);
}

/** On PostgreSQL that is the size of the rows that are left, since its files are not made smaller. */
export function storedBytes(folder: string): Promise<number> {
  return storedNumber(
    folder,
    historyUrl === undefined
      ? 'SELECT page_count * page_size FROM pragma_page_count, pragma_page_size'
      : 'SELECT sum(pg_column_size(changes)) FROM changes',
  );
}
