import { Database, type Access, type Dialect, type SqlValue } from '@/server/history/database/database';
import type { BoundValue, Sqlite } from './sqlite';

const DIALECT: Dialect = {
  inList: 'IN (SELECT value FROM json_each(?))',
  jsonElements: 'json_each(?)',
  keyText: '?',
  hasManager: '? IN (SELECT value FROM json_each(managers))',
  isEventKey: "key GLOB '*/Event/*'",
  keysPerPage: 2000,
  hint: (sql) => sql,
};

export class SqliteDatabase extends Database {
  readonly dialect = DIALECT;

  constructor(readonly sqlite: Sqlite) {
    super();
  }

  all<Row>(sql: string, ...values: SqlValue[]): Promise<Row[]> {
    return promised(() => this.sqlite.all<Row>(sql, ...values.map(bound)));
  }

  run(sql: string, ...values: SqlValue[]): Promise<void> {
    return promised(() => this.sqlite.run(sql, ...values.map(bound)));
  }

  insert(into: string, rows: readonly SqlValue[][], onConflict = ''): Promise<void> {
    const sql = `INSERT INTO ${into} VALUES (${rows[0]?.map(() => '?').join() ?? ''}) ${onConflict}`;
    return promised(() => {
      for (const row of rows) this.sqlite.run(sql, ...row.map(bound));
    });
  }

  async transaction<T>(access: Access, work: () => Promise<T>): Promise<T> {
    const { sqlite } = this;
    sqlite.exec(access === 'read' ? 'BEGIN DEFERRED' : 'BEGIN IMMEDIATE');
    try {
      const result = await work();
      sqlite.exec('COMMIT');
      return result;
    } finally {
      if (sqlite.isInTransaction) sqlite.exec('ROLLBACK');
    }
  }

  usedBytes(): Promise<number> {
    const pragma = (name: string): number => this.sqlite.number(`PRAGMA ${name}`) ?? 0;
    return promised(() => (pragma('page_count') - pragma('freelist_count')) * pragma('page_size'));
  }
}

function bound(value: SqlValue): BoundValue {
  return Array.isArray(value) ? JSON.stringify(value) : (value as BoundValue);
}

function promised<T>(work: () => T): Promise<T> {
  return new Promise((resolve) => resolve(work()));
}
