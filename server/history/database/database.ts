// What history needs of a SQL database. The queries in this folder are written once, for SQLite and PostgreSQL.

/** A list is for `Dialect.inList`. */
export type SqlValue = string | number | Buffer | null | readonly string[] | readonly number[];
export type Access = 'read' | 'write';

/** The SQL that the two databases do not have in common. */
export type Dialect = {
  /** SQL to follow an expression: tests whether it is in the list that is bound as a parameter. */
  inList: string;
  /** A table with a `value` for each element of the JSON array that is bound here. */
  jsonElements: string;
  /** A bound text that compares byte by byte, as keys do. */
  keyText: string;
  /** Conditions on a row of `changes` or `items`. */
  hasManager: string;
  isEventKey: string;
  /** How many keys to read at once, in order. */
  keysPerPage: number;
  /** Advice for SQLite's planner, which has no statistics. */
  hint(sql: string): string;
};

/** Values are bound to `?`, or to `?1` where one is used twice. A boolean is 0 or 1. */
export abstract class Queries {
  abstract readonly dialect: Dialect;

  abstract all<Row>(sql: string, ...values: SqlValue[]): Promise<Row[]>;

  abstract run(sql: string, ...values: SqlValue[]): Promise<void>;

  async first<Row>(sql: string, ...values: SqlValue[]): Promise<Row | undefined> {
    return (await this.all<Row>(sql, ...values))[0];
  }

  /** The first column of the first row. */
  async number(sql: string, ...values: SqlValue[]): Promise<number | undefined> {
    return Object.values((await this.first<Record<string, number | null>>(sql, ...values)) ?? {})[0] ?? undefined;
  }
}

/** One connection. The caller runs one transaction at a time. */
export abstract class Database extends Queries {
  /** `into` is a table with its columns. */
  abstract insert(into: string, rows: readonly SqlValue[][], onConflict?: string): Promise<void>;

  /** A reader sees one unchanging state, whatever another process writes meanwhile. */
  abstract transaction<T>(access: Access, work: () => Promise<T>): Promise<T>;

  /** What the history takes up, without the free space that will be used again. */
  abstract usedBytes(): Promise<number>;
}

/** Keyset paging, so that rows may be written along the way. `page` gets the last row of the page before. */
export async function* pages<Row>(page: (last?: Row) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let rows = await page(); rows.length > 0; rows = await page(rows.at(-1))) yield rows;
}

/** Like an async `map`, but sequential. */
export async function mapInTurn<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await work(item));
  return results;
}

/** The bounds of the keys that begin with a prefix, both exclusive. */
export function keyRange(prefix: string): [string, string] {
  return [prefix, `${prefix}\u{10ffff}`];
}
