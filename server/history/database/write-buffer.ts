import { LRUCache } from 'lru-cache';
import type { State } from '@/lib/k8s/vocabulary';
import { bufferOf, type Blob } from './blobs';
import { Queries, type Database, type Dialect, type SqlValue } from './database';
import type { Filing } from './describe';
import { withColumns } from './tables';

export type Item = Filing & {
  id: number;
  key: string;
  state: State | null;
  last_seq: number;
  patches: number;
  body: Blob | null;
};

const CHANGING = ['kind', 'namespace', 'owner', 'state', 'last_seq', 'patches', 'body'];
const ITEMS = `items (id, key, first_seq, ${CHANGING.join()})`;
const UPSERT = `ON CONFLICT (id) DO UPDATE SET ${CHANGING.map((column) => `${column} = excluded.${column}`).join()}`;
const MOST_OWNERS = 20_000;

/**
 * The rows of one batch, read together and written together, so that a batch takes a few round trips to a database
 * server. Any other query first writes the rows that are waiting.
 */
export class WriteBuffer extends Queries {
  readonly dialect: Dialect;
  /** Undefined for a key that has no row. */
  private readonly items = new Map<string, Item | undefined>();
  private readonly unwritten = new Map<number, Item>();
  private changes: SqlValue[][] = [];
  /** Cached across batches, since the same workloads are looked up repeatedly. */
  private readonly owners = new LRUCache<string, Pick<Item, 'owner'>>({ max: MOST_OWNERS });

  constructor(private readonly db: Database) {
    super();
    this.dialect = db.dialect;
  }

  async all<Row>(sql: string, ...values: SqlValue[]): Promise<Row[]> {
    await this.flush();
    return this.db.all(sql, ...values);
  }

  async run(sql: string, ...values: SqlValue[]): Promise<void> {
    await this.flush();
    await this.db.run(sql, ...values);
  }

  /** Preloads the items with these keys so that `work` can `get` them, and flushes pending rows at the end. */
  async withItems(keys: readonly string[], work: () => Promise<void>): Promise<void> {
    const missing = keys.filter((key) => !this.items.has(key));
    for (const key of missing) this.items.set(key, undefined);
    const sql = `SELECT id, key, ${CHANGING.join()} FROM items WHERE key ${this.dialect.inList}`;
    if (missing.length > 0) for (const item of await this.db.all<Item>(sql, missing)) this.items.set(item.key, item);
    await work();
    await this.flush();
    for (const key of missing) this.items.delete(key);
  }

  get(key: string): Item | undefined {
    return this.items.get(key);
  }

  async ownerOf(key: string): Promise<string | null> {
    if (this.items.has(key)) return this.get(key)?.owner ?? null;
    const row = this.owners.get(key) ??
      (await this.db.first<Pick<Item, 'owner'>>('SELECT owner FROM items WHERE key = ?', key)) ?? { owner: null };
    this.owners.set(key, row);
    return row.owner;
  }

  setItem(item: Item): void {
    this.items.set(item.key, item);
    this.unwritten.set(item.id, item);
    if (this.owners.has(item.key)) this.owners.set(item.key, { owner: item.owner });
  }

  /** The values are in the order of the table's columns. */
  addChange(row: SqlValue[]): void {
    this.changes.push(row);
  }

  private async flush(): Promise<void> {
    const { changes } = this;
    // A new item's id is the `seq` of its first change.
    const items = [...this.unwritten.values()].map(
      ({ id, key, kind, namespace, owner, state, last_seq, patches, body }) => [
        ...[id, key, id, kind, namespace, owner, state, last_seq, patches],
        body && bufferOf(body),
      ],
    );
    this.unwritten.clear();
    this.changes = [];
    await this.db.insert(ITEMS, items, UPSERT);
    await this.db.insert(withColumns('changes'), changes);
  }
}
