import type { Redactor } from '@/server/sources/redaction/redactor';
import type { HistoryTable, TableRow } from './database/tables';
import type { HistoryStore } from './history-store';
import type { Slice } from './protocol';
import { storeInThread } from './store-thread';

export type SqliteStore = HistoryStore & {
  /** The upkeep of files that no dashboard has open. It does nothing while a process holds the write lock. */
  pruneUnopened(maxAgeMs: number, now: number): Promise<void>;
  maskUnopenedBaselines(): Promise<void>;
  /** For an import. The first slice begins at 0, and all are of one moment. Afterwards history can only be closed. */
  tableSlice(table: HistoryTable, after: number): Promise<Slice<TableRow>>;
  /** Those that the history was masked by at that moment. */
  maskingRules(): Promise<string | undefined>;
};

/** `stem` is the path of the files without their endings. Without one, all is in memory. */
export function sqliteStore(redactor: Redactor, stem?: string): SqliteStore {
  return storeInThread('history-worker.js', redactor, stem) as SqliteStore;
}
