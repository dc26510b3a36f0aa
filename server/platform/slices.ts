import { setImmediate, setTimeout } from 'node:timers/promises';

/** The length of a time slice, by type of work. Watches get the longest, since a delayed watch falls behind. */
const SLICE_MS = { list: 2, watch: 12, query: 6 };

/** Long tasks queue for one slice per event loop iteration, so a request waits for at most one slice. */
let lastTurn: Promise<unknown> = Promise.resolve();

/** Listing pauses up to this long per slice while health is evaluated. Otherwise evaluation could never catch up. */
const GIVE_WAY_MS = 100;
const workAhead = new Set<Promise<void>>();

/** Tells a long task when to yield to the event loop. */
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

  /** Yields to the event loop and starts a new slice. Throws if the signal has aborted meanwhile. */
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

/** Calls `work` once per time slice until it returns true. Lists are throttled meanwhile. */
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
