import type { SqlValue } from '@/server/history/database/database';
import { HistoryDatabase } from '@/server/history/database/history-database';
import { withColumns, type HistoryTable, type TableRow } from '@/server/history/database/tables';
import type { Opened } from '@/server/history/protocol';
import type { PostgresDatabase } from './postgres-database';
import { deleteHistory, writeLockOf, type Session } from './session';

/**
 * A history in a PostgreSQL schema. The write lock is an advisory lock of the session that does the writing, so the server
 * itself keeps a process that has lost the lock from writing.
 */
export class PostgresHistory extends HistoryDatabase {
  private lastOpened?: PostgresDatabase;
  private locked?: PostgresDatabase;

  constructor(private readonly session: Session) {
    super();
  }

  async open(): Promise<Opened> {
    const { session } = this;
    this.endWriting();
    const db = await session.migrated();
    const isNew = db !== this.lastOpened;
    this.lastOpened = db;
    if (this.locked !== db && !(await db.connection.tryLock(writeLockOf(session.schema))))
      return { role: 'reader', isNew };
    this.locked = db;
    await session.mask(db, 'history');
    await session.mask(db, 'baselines');
    await this.beginWriting(db);
    return { role: 'writer', isNew };
  }

  async openToRead(): Promise<boolean> {
    return (await this.readable()) !== undefined;
  }

  /** All replicas watch the same objects, so none ever requests the lock. */
  handOver(): boolean {
    return false;
  }

  async beginImport(): Promise<void> {
    const { db } = this.requireWriting();
    await db.run('BEGIN');
    await deleteHistory(db);
  }

  async importRows(table: HistoryTable, rows: readonly TableRow[]): Promise<void> {
    const bound = (value: TableRow[number]): SqlValue =>
      typeof value === 'object' && value !== null ? Buffer.from(new Uint8Array(value)) : value;
    await this.requireWriting().db.insert(
      withColumns(table),
      rows.map((row) => row.map(bound)),
    );
  }

  async commitImport(maskingRules: string): Promise<void> {
    const { db } = this.requireWriting();
    this.endWriting();
    await db.run("SELECT setval(pg_get_serial_sequence('incidents', 'id'), max(id)) FROM incidents");
    await db.run("UPDATE masking SET rules = ? WHERE content = 'history'", maskingRules);
    await db.run('COMMIT');
  }

  protected readable(): Promise<PostgresDatabase | undefined> {
    return this.session.existing();
  }
}
