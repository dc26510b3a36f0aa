import { setMaxListeners } from 'node:events';
import { sleep, type Clock } from './timing';

/** Tasks that are cancelled together, directly or through the parent signal. */
export class TaskGroup {
  private readonly controller = new AbortController();
  private readonly running = new Set<Promise<void>>();
  readonly signal = this.controller.signal;

  // AbortSignal.any would do, but on Node 20 a long-lived parent keeps a record of every child.
  constructor(private readonly parent?: AbortSignal) {
    setMaxListeners(0, this.signal, ...(parent ? [parent] : []));
    if (parent?.aborted) this.cancel();
    else parent?.addEventListener('abort', this.cancel);
  }

  readonly cancel = (): void => {
    this.fail(this.parent?.reason);
  };

  /** Cancels, with a reason that the signal then carries. */
  fail(reason: unknown): void {
    this.parent?.removeEventListener('abort', this.cancel);
    this.controller.abort(reason);
  }

  /** A task that throws fails the whole group. */
  spawn(task: Promise<void>): void {
    const tracked = task.catch((error: unknown) => this.fail(error)).finally(() => this.running.delete(tracked));
    this.running.add(tracked);
  }

  async finished(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }
}

/** An interruptible sleep. If `ring` is called while nobody waits, the next wait returns at once. */
export class Bell {
  private hasRung = false;
  private waiting?: TaskGroup;

  constructor(private readonly clock: Clock) {}

  readonly ring = (): void => {
    this.hasRung = true;
    this.waiting?.cancel();
  };

  /** True if the bell rang. */
  async wait(milliseconds: number, signal: AbortSignal): Promise<boolean> {
    this.waiting = new TaskGroup(signal);
    if (!this.hasRung) await sleep(this.clock, milliseconds, this.waiting.signal);
    this.waiting.cancel();
    const { hasRung } = this;
    this.hasRung = false;
    return hasRung;
  }
}

/** Stops waiting when the signal aborts. The work itself goes on, for whoever else awaits it. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason as Error);
    if (signal.aborted) giveUp();
    else signal.addEventListener('abort', giveUp);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}
