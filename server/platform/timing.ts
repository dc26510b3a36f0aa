import { watchClockJumps, type JumpWatch } from './clock-jumps';

/** Time and randomness, injected so that tests can control both. */
export type Clock = {
  now(): number;
  /** Returns a function that cancels the call. */
  after(milliseconds: number, callback: () => void): () => void;
  random(): number;
  /**
   * Reports each clock jump, as after a laptop's sleep, with the last time before it. Absent if the clock cannot jump.
   */
  watchJumps?(listener: (before: number) => void): JumpWatch;
};

export const SYSTEM_CLOCK: Clock = {
  now: () => Date.now(),
  after(milliseconds, callback) {
    const timer = setTimeout(callback, milliseconds);
    return () => clearTimeout(timer);
  },
  random: () => Math.random(),
  watchJumps: watchClockJumps,
};

/** Resolves early, and does not throw, when the signal aborts. */
export function sleep(clock: Clock, milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) {
      resolve();
      return;
    }
    const wake = (): void => {
      cancel();
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const cancel = clock.after(milliseconds, wake);
    signal?.addEventListener('abort', wake);
  });
}

/** A random value from half of `value` to all of it, so that watches do not act in lockstep. */
export function jittered(clock: Clock, value: number): number {
  return (value * (1 + clock.random())) / 2;
}

/** Jittered delays that double up to a ceiling. */
export class Backoff {
  attempts = 0;

  constructor(
    private readonly clock: Clock,
    private readonly firstMs: number,
    private readonly longestMs: number,
  ) {}

  next(): number {
    return jittered(this.clock, Math.min(this.longestMs, this.firstMs * 2 ** this.attempts++));
  }

  reset(): void {
    this.attempts = 0;
  }
}
