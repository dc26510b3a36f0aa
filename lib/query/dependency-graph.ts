// Records what each computation reads, and marks it stale when one of those things changes.
import TinyQueue from 'tinyqueue';
import { ANY, ReaderIndex, ReadSet, type Input, type Read } from './inputs';

/** The holder of a memo: a query's table, an eager table or a subscription. */
export type MemoOwner = {
  /** Called when a clean memo becomes `check` or `dirty`. */
  onStale?(memo: Memo): void;
  /** Recomputes a memo. Only query tables need this, since other computations depend only on queries. */
  refresh?(db: unknown, memo: Memo): void;
  /** Inputs for which an eager table invalidates a key itself, so a memo's read of its own key is not tracked. */
  readonly ownInputs?: ReadonlySet<Input>;
};

const NONE: readonly never[] = [];

/**
 * One computation and its dependencies. `dirty`: it must be recomputed. `check`: a query that it called may have
 * changed.
 */
export class Memo {
  state: 'clean' | 'check' | 'dirty' = 'dirty';
  reads: readonly Read[] = NONE;
  children: readonly Memo[] = NONE;
  parents?: Set<Memo>;
  deadline = Infinity;

  constructor(
    readonly owner: MemoOwner,
    readonly key: string,
  ) {}
}

type Frame = { memo: Memo; reads?: ReadSet; children?: Set<Memo>; deadline: number };
type Deadline = { at: number; memo: Memo };

const SPARE_DEADLINES = 1000;

export class DependencyGraph {
  private readonly readers = new ReaderIndex<Memo>();
  /** A min-heap with lazy deletion: an entry is obsolete once its memo has a different deadline. */
  private deadlines = heapOf([]);
  private waiting = 0;
  private frame?: Frame;

  /** The earliest time at which a memo expires. */
  get nextDeadline(): number {
    for (let next = this.deadlines.peek(); next; next = this.deadlines.peek()) {
      if (isPending(next)) return next.at;
      this.deadlines.pop();
    }
    return Infinity;
  }

  get isTracking(): boolean {
    return this.frame !== undefined;
  }

  /** Computes the memo's value. What `work` reads replaces the memo's earlier dependencies. */
  run<T>(memo: Memo, work: () => T): T {
    this.release(memo);
    const [outer, frame] = [this.frame, { memo, deadline: Infinity }];
    this.frame = frame;
    try {
      const value = work();
      this.link(frame);
      return value;
    } finally {
      this.frame = outer;
    }
  }

  untracked<T>(work: () => T): T {
    const outer = this.frame;
    this.frame = undefined;
    try {
      return work();
    } finally {
      this.frame = outer;
    }
  }

  read(input: Input, group: string = ANY, key: string = ANY): void {
    const { frame } = this;
    if (frame === undefined) return;
    const { ownInputs } = frame.memo.owner;
    if (key === frame.memo.key && ownInputs?.has(input)) return;
    (frame.reads ??= new ReadSet(ownInputs !== undefined)).add(input, group, key);
  }

  call(child: Memo): void {
    if (this.frame) (this.frame.children ??= new Set()).add(child);
  }

  waitFor(time: number): void {
    if (this.frame && time < this.frame.deadline) this.frame.deadline = time;
  }

  invalidate(input: Input, group: string = ANY, key: string = ANY): void {
    this.readers.forEach(input, group, key, this.markDirty);
  }

  /** Invalidates the memos whose deadline has passed. False if there were none. */
  passTime(now: number): boolean {
    const hasDue = this.nextDeadline <= now;
    while (this.nextDeadline <= now) this.markDirty((this.deadlines.pop() as Deadline).memo);
    return hasDue;
  }

  readonly markDirty = (memo: Memo): void => {
    this.releaseInputs(memo);
    this.mark(memo, 'dirty');
  };

  /** Marks the memo dirty and unlinks it from all its dependencies. */
  release(memo: Memo): void {
    this.releaseInputs(memo);
    for (const child of memo.children) child.parents?.delete(memo);
    memo.children = NONE;
    memo.state = 'dirty';
  }

  private mark(memo: Memo, state: 'check' | 'dirty'): void {
    const wasClean = memo.state === 'clean';
    if (wasClean || state === 'dirty') memo.state = state;
    if (!wasClean) return;
    for (const parent of memo.parents ?? NONE) this.mark(parent, 'check');
    memo.owner.onStale?.(memo);
  }

  private link({ memo, reads, children, deadline }: Frame): void {
    memo.state = 'clean';
    if (reads) memo.reads = reads.toList();
    for (const read of memo.reads) this.readers.add(read, memo);
    if (children) memo.children = [...children];
    for (const child of memo.children) (child.parents ??= new Set()).add(memo);
    if (deadline === Infinity) return;
    if (this.deadlines.length > 2 * ++this.waiting + SPARE_DEADLINES) {
      this.deadlines = heapOf([
        ...new Map(this.deadlines.data.filter(isPending).map((each) => [each.memo, each])).values(),
      ]);
    }
    memo.deadline = deadline;
    this.deadlines.push({ at: deadline, memo });
  }

  private releaseInputs(memo: Memo): void {
    for (const read of memo.reads) this.readers.delete(read, memo);
    memo.reads = NONE;
    if (memo.deadline < Infinity) this.waiting--;
    memo.deadline = Infinity;
  }
}

function heapOf(deadlines: Deadline[]): TinyQueue<Deadline> {
  return new TinyQueue(deadlines, (a, b) => a.at - b.at);
}

function isPending({ at, memo }: Deadline): boolean {
  return memo.deadline === at;
}
