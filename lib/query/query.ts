// Queries are computed on demand, and keep their values until something that they read changes.
import { getOrCreate } from '@/lib/k8s/collections';
import type { Db, Table } from './cache';
import { Memo, type DependencyGraph, type MemoOwner } from './dependency-graph';
import { isSame } from './is-same';

class QueryMemo<D, T> extends Memo {
  value?: T;
  isUsed = true;

  constructor(
    override readonly owner: QueryTable<D, T>,
    key: string,
  ) {
    super(owner, key);
  }
}

/** The values of one query, by key. */
class QueryTable<D, T> implements MemoOwner, Table {
  private readonly memos = new Map<string, QueryMemo<D, T>>();

  constructor(
    private readonly graph: DependencyGraph,
    private readonly compute: (db: D, key: string) => T,
  ) {}

  get(db: D, key: string): T {
    const memo = getOrCreate(this.memos, key, () => new QueryMemo(this, key));
    this.refresh(db, memo);
    this.graph.call(memo);
    return memo.value as T;
  }

  /** If the new value equals the old one, the old one is kept, so dependent queries are not recomputed. */
  refresh(db: D, memo: QueryMemo<D, T>): void {
    memo.isUsed = true;
    if (isCurrent(db, memo)) return;
    const value = this.graph.run(memo, () => this.compute(db, memo.key));
    if (memo.parents?.size && isSame(value, memo.value)) return;
    memo.value = value;
    memo.parents?.forEach(this.graph.markDirty);
  }

  onStale(memo: Memo): void {
    // Most memos are keyed by an object that may have been deleted, so drop those with no links to other memos.
    if (!memo.parents?.size && memo.children.length === 0) this.memos.delete(memo.key);
  }

  sweep(): void {
    for (const memo of this.memos.values()) {
      if (!memo.isUsed && !memo.parents?.size) {
        this.graph.release(memo);
        this.memos.delete(memo.key);
      }
      memo.isUsed = false;
    }
  }

  clear(): void {
    for (const memo of this.memos.values()) this.graph.markDirty(memo);
    for (const memo of this.memos.values()) this.graph.release(memo);
    this.memos.clear();
  }
}

/** Refreshes the queries that a memo called, in call order, and stops at the first whose value changed. */
function isCurrent(db: unknown, memo: Memo): boolean {
  for (const child of memo.state === 'check' ? memo.children : []) {
    if (memo.state === 'check') child.owner.refresh?.(db, child);
  }
  if (memo.state === 'check') memo.state = 'clean';
  return memo.state === 'clean';
}

/**
 * Memoises a function of a `db` and at most one key. The function must read nothing else. Its result must not be
 * mutated or keep a reference to the `db`.
 */
export function query<D extends Db, T>(compute: (db: D) => T): (db: D) => T;
export function query<D extends Db, T>(compute: (db: D, key: string) => T): (db: D, key: string) => T;
export function query<D extends Db, T>(compute: (db: D, key: string) => T): (db: D, key?: string) => T {
  const create = (graph: DependencyGraph): QueryTable<D, T> => new QueryTable(graph, compute);
  return (db, key = '') => db.cache.table(create, db.variant).get(db, key);
}

/** Selects one entry of a query's map. Callers are not recomputed when only other entries change. */
export function entryOf<D extends Db, T>(
  map: (db: D) => ReadonlyMap<string, T>,
): (db: D, key: string) => T | undefined {
  return query((db: D, key: string) => map(db).get(key));
}

/** Tracks the dependencies of a computation whose result the caller stores, and reports whether it is stale. */
export class Tracked {
  private readonly memo = new Memo({}, '');
  private graph?: DependencyGraph;

  run<T>({ cache }: Db, work: () => T): T {
    this.cancel();
    this.graph = cache.graph;
    return cache.graph.run(this.memo, work);
  }

  isCurrent(db: Db): boolean {
    return db.cache.graph === this.graph && isCurrent(db, this.memo);
  }

  cancel(): void {
    this.graph?.release(this.memo);
  }
}
