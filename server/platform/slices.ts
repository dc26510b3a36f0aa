import { setImmediate, setTimeout } from 'node:timers/promises';

/** When several want the thread, these are their shares. A list can wait, and a watch that waits falls behind. */
const SLICE_MS = { list: 2, watch: 12, query: 6 };

/** All long work takes turns: however much there is, a request waits for one slice. */
let lastTurn: Promise<unknown> = Promise.resolve();

/** Health evaluation could never catch up with a list beside it, so lists give way for this long at a time. */
const GIVE_WAY_MS = 100;
const workAhead = new Set<Promise<void>>();

/** Tells a long run of work when to let the event loop turn. */
export class Slice {
  private end: number;

  constructor(
    private readonly work: keyof typeof SLICE_MS,
    private readonly clock: { now(): number } = performance,
  ) {
    this.end = clock.now() + SLICE_MS[work];
  }

  get isOver(): boolean {
    return this.clock.now() >= this.end;
  }

  /** Throws if the signal has aborted by the next turn. */
  async next(signal?: AbortSignal): Promise<void> {
    if (this.work === 'list' && workAhead.size > 0) {
      await Promise.race([Promise.allSettled(workAhead), setTimeout(GIVE_WAY_MS)]);
    }
    await (lastTurn = lastTurn.then(() => setImmediate()));
    signal?.throwIfAborted();
    this.end = this.clock.now() + SLICE_MS[this.work];
  }
}

/** Visits every item of a list. Throws as soon as the signal aborts. */
export async function inSlices<T>(items: Iterable<T>, signal: AbortSignal, visit: (item: T) => void): Promise<void> {
  const slice = new Slice('list');
  for (const item of items) {
    signal.throwIfAborted();
    visit(item);
    if (slice.isOver) await slice.next();
  }
  signal.throwIfAborted();
}

/** Repeats work that can stop early and says whether it is done. Lists barely move until then. */
export async function inTurns(work: (mustStop: () => boolean) => boolean): Promise<void> {
  const slice = new Slice('query');
  const attempt = (): boolean => work(() => slice.isOver);
  if (attempt()) return;
  const finish = async (): Promise<void> => {
    do await slice.next();
    while (!attempt());
  };
  const running = finish();
  workAhead.add(running);
  await running.finally(() => workAhead.delete(running));
}
