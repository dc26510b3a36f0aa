import { Database, type Access, type Dialect, type SqlValue } from '@/server/history/database/database';
import type { Connection } from './connection';

const DIALECT: Dialect = {
  inList: '= ANY(?)',
  jsonElements: 'json_array_elements(CAST(? AS json))',
  keyText: 'CAST(? AS text) COLLATE "C"',
  hasManager: 'CAST(managers AS jsonb) @> to_jsonb(CAST(? AS text))',
  isEventKey: "key LIKE '%/Event/%'",
  // The index on keys has no order, so each page sorts its whole range.
  keysPerPage: 50_000,
  hint: () => '',
};
/** A statement takes at most 65,535 values. */
const ROWS_PER_INSERT = 1000;

/** The tables of the session's `search_path`. */
export class PostgresDatabase extends Database {
  readonly dialect = DIALECT;

  constructor(readonly connection: Connection) {
    super();
  }

  async all<Row>(sql: string, ...values: SqlValue[]): Promise<Row[]> {
    let count = 0;
    const text = sql.replace(/\?(\d*)/g, (_, position: string) => `$${position || ++count}`);
    return (await this.connection.query(text, values)).rows as Row[];
  }

  async run(sql: string, ...values: SqlValue[]): Promise<void> {
    await this.all(sql, ...values);
  }

  async insert(into: string, rows: readonly SqlValue[][], onConflict = ''): Promise<void> {
    for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
      const part = rows.slice(start, start + ROWS_PER_INSERT);
      const tuples = part.map(
        (row, index) => `(${row.map((_, column) => `$${index * row.length + column + 1}`).join()})`,
      );
      await this.connection.query(`INSERT INTO ${into} VALUES ${tuples.join()} ${onConflict}`, part.flat());
    }
  }

  async transaction<T>(access: Access, work: () => Promise<T>): Promise<T> {
    await this.run(access === 'read' ? 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY' : 'BEGIN');
    try {
      const result = await work();
      await this.run('COMMIT');
      return result;
    } catch (error) {
      if (this.connection.isOpen) await this.run('ROLLBACK');
      throw error;
    }
  }

  async usedBytes(): Promise<number> {
    return (await this.number('SELECT bytes FROM used')) ?? 0;
  }
}
