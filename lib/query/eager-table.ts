import type { Db, Table } from './cache';
import { Memo, type DependencyGraph, type MemoOwner } from './dependency-graph';
import type { Input } from './inputs';
import { isSame } from './is-same';

/**
 * A query that is computed for every key in advance, so that totals can be maintained incrementally. A write only marks
 * keys dirty, and `drain` recomputes them, in time slices if needed. A key with no other dependencies costs one map
 * entry.
 */
export abstract class EagerTable<D extends Db, T, Change> implements MemoOwner, Table {
  abstract readonly ownInputs: ReadonlySet<Input>;
  protected readonly values = new Map<string, T>();
  private readonly memos = new Map<string, Memo>();
  private readonly dirty = new Set<string>();
  /** Kept between slices, since a new iterator would first skip every key that was deleted. */
  private next?: Iterator<string, undefined>;
  /** The keys that a pass over all of them has yet to reach. They are too many to put in `dirty`. */
  private pass: Iterator<string, unknown> | 'due' | undefined = 'due';

  constructor(protected readonly graph: DependencyGraph) {}

  /** Marks dirty the keys that a change affects through untracked reads, including reads of `ownInputs`. */
  abstract notice(change: Change): void;

  /** False when it stopped early because `mustStop` said so. */
  drain(db: D, mustStop?: () => boolean): boolean {
    if (this.pass === 'due') this.pass = this.graph.untracked(() => this.keys(db))[Symbol.iterator]();
    while (this.pass) {
      if (mustStop?.()) return false;
      const next = this.pass.next();
      if (next.done) this.pass = undefined;
      else this.refreshKey(db, next.value);
    }
    while (this.dirty.size > 0) {
      if (mustStop?.()) return false;
      const key = (this.next ??= this.dirty.values()).next().value;
      if (key === undefined) this.next = undefined;
      else this.refreshKey(db, key);
    }
    this.next = undefined;
    return true;
  }

  onStale({ key }: Memo): void {
    this.dirty.add(key);
  }

  clear(): void {
    for (const memo of this.memos.values()) this.graph.release(memo);
    this.markAll();
  }

  protected mark(keys: Iterable<string>): void {
    for (const key of keys) this.dirty.add(key);
  }

  protected markAll(): void {
    this.mark([...this.values.keys(), ...this.memos.keys()]);
    this.markListed();
  }

  /** Has every key that `keys` gives computed again. */
  protected markListed(): void {
    this.pass = 'due';
  }

  /** Every key that may have a value. */
  protected abstract keys(db: D): Iterable<string>;

  protected abstract compute(db: D, key: string): T | undefined;

  /** Keeps the totals, and invalidates the inputs under which other queries read this table. */
  protected abstract onChange(key: string, before: T | undefined, after: T | undefined): void;

  private refreshKey(db: D, key: string): void {
    const known = this.memos.get(key);
    const memo = known ?? new Memo(this, key);
    const before = this.values.get(key);
    let after: T | undefined;
    try {
      after = this.graph.run(memo, () => this.compute(db, key));
    } catch (error) {
      // A pass has moved on, and the key must not be taken for current.
      this.dirty.add(key);
      throw error;
    }
    this.dirty.delete(key);
    if (memo.reads.length + memo.children.length > 0 || memo.deadline < Infinity) this.memos.set(key, memo);
    else if (known) this.memos.delete(key);
    if (isSame(before, after)) return;
    if (after === undefined) this.values.delete(key);
    else this.values.set(key, after);
    this.onChange(key, before, after);
  }
}
