import { deflateRawSync, inflateRawSync } from 'node:zlib';
import Database from 'libsql';
import { getOrCreate } from '@/lib/k8s/collections';

export type SqlValue = string | number | Buffer | null;
/** As the driver returns it. */
export type Blob = ArrayBuffer | Buffer;

/** How long a statement waits for another process. */
const BUSY_MS = 5000;

/** For most objects, setting up zlib's full-size tables would take longer than the compression. */
const SMALL = { characters: 16 << 10, options: { level: 1, windowBits: 14, memLevel: 5, chunkSize: 2048 } };

/** One connection, with its statements prepared once. The driver binds every number as a real. */
export class Sqlite {
  private readonly connection: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  constructor(location: string, busyMs = BUSY_MS) {
    this.connection = new Database(location);
    this.exec(`PRAGMA busy_timeout = ${busyMs}`);
  }

  exec(sql: string): void {
    this.connection.exec(sql);
  }

  /** Returns the id of the row that it inserted. */
  run(sql: string, ...values: SqlValue[]): number {
    return Number(this.prepared(sql).run(values).lastInsertRowid);
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.prepared(sql).all(values) as Row[];
  }

  /** Read to the end, since a statement that stops early keeps its read open. */
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows its columns
  first<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** The first column of the first row. */
  number(sql: string, ...values: SqlValue[]): number | undefined {
    return Object.values(this.first<Record<string, number | null>>(sql, ...values) ?? {})[0] ?? undefined;
  }

  /** `DEFERRED` gives a reader one unchanging state, whatever another process writes meanwhile. */
  transaction<T>(mode: 'DEFERRED' | 'IMMEDIATE', work: () => T): T {
    this.exec(`BEGIN ${mode}`);
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } finally {
      if (this.connection.inTransaction) this.exec('ROLLBACK');
    }
  }

  /** The driver lets go of the file only once the statements have been collected. */
  close(): void {
    this.statements.clear();
    this.connection.close();
  }

  private prepared(sql: string): Database.Statement {
    return getOrCreate(this.statements, sql, () => this.connection.prepare(sql));
  }
}

/** Keyset paging, so that rows may be written along the way. `page` gets the last row of the page before. */
export function* paged<Row>(page: (last?: Row) => Row[]): Generator<Row> {
  for (let rows = page(); rows.length > 0; rows = page(rows.at(-1))) yield* rows;
}

export function pack(json: string): Buffer {
  return deflateRawSync(json, json.length < SMALL.characters ? SMALL.options : { level: 1 });
}

export function unpackText(blob: Blob): string {
  return inflateRawSync(blob).toString();
}

export function unpack(blob: Blob): unknown {
  return JSON.parse(unpackText(blob));
}
