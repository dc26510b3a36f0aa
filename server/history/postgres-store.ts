import type { Redactor } from '@/server/sources/redaction/redactor';
import type { HistoryTable, TableRow } from './database/tables';
import type { HistoryStore } from './history-store';
import { storeInThread } from './store-thread';

/** An import is one transaction, which deletes the history that was there. It needs the write lock. */
export type PostgresStore = HistoryStore & {
  beginImport(): Promise<void>;
  importRows(table: HistoryTable, rows: readonly TableRow[]): Promise<void>;
  commitImport(maskingRules: string): Promise<void>;
};

/** Each history has a schema of its own. */
export function postgresStore(redactor: Redactor, url: string, schema: string): PostgresStore {
  return storeInThread('postgres-worker.js', redactor, schema, url) as PostgresStore;
}
