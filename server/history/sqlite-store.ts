import type { Redactor } from '@/server/sources/redaction/redactor';
import type { HistoryTable, TableRow } from './database/tables';
import type { HistoryStore } from './history-store';
import type { Slice } from './protocol';
import { storeInThread } from './store-thread';

export type SqliteStore = HistoryStore & {
  /** Applies retention to files that no dashboard has open. Does nothing while a process holds the write lock. */
  pruneUnopened(maxAgeMs: number, now: number): Promise<void>;
  maskUnopenedBaselines(): Promise<void>;
  /** For an import. Start at 0. All slices come from one snapshot, and afterwards the history can only be closed. */
  tableSlice(table: HistoryTable, after: number): Promise<Slice<TableRow>>;
  /** The masking rules that were in effect in that snapshot. */
  maskingRules(): Promise<string | undefined>;
};

/** `stem` is the path of the files without their endings. Without one, all is in memory. */
export function sqliteStore(redactor: Redactor, stem?: string): SqliteStore {
  return storeInThread('history-worker.js', redactor, stem) as SqliteStore;
}
