import Database from 'libsql';
import { getOrCreate } from '@/lib/k8s/collections';

export type BoundValue = string | number | Buffer | null;

/** How long a statement waits for another process. */
const BUSY_MS = 5000;

/** One connection, with its statements prepared once. The driver binds every number as a real. */
export class Sqlite {
  private readonly connection: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  constructor(location: string, busyMs = BUSY_MS) {
    this.connection = new Database(location);
    this.exec(`PRAGMA busy_timeout = ${busyMs}`);
  }

  get isInTransaction(): boolean {
    return this.connection.inTransaction;
  }

  exec(sql: string): void {
    this.connection.exec(sql);
  }

  run(sql: string, ...values: BoundValue[]): void {
    this.prepared(sql).run(values);
  }

  all<Row>(sql: string, ...values: BoundValue[]): Row[] {
    return this.prepared(sql).all(values) as Row[];
  }

  /** Read to the end, since a statement that stops early keeps its read open. */
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows its columns
  first<Row>(sql: string, ...values: BoundValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** The first column of the first row. */
  number(sql: string, ...values: BoundValue[]): number | undefined {
    return Object.values(this.first<Record<string, number | null>>(sql, ...values) ?? {})[0] ?? undefined;
  }

  /** The driver releases the file only after its prepared statements are garbage-collected. */
  close(): void {
    this.statements.clear();
    this.connection.close();
  }

  private prepared(sql: string): Database.Statement {
    return getOrCreate(this.statements, sql, () => this.connection.prepare(sql));
  }
}
