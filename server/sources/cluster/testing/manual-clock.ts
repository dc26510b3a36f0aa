import type { Clock } from '@/server/platform/timing';

type Timer = { at: number; callback: () => void };

/** Time that passes only when a test says so. Its jitter is always the longest, so that delays are round numbers. */
export class ManualClock implements Clock {
  private time = Date.parse('2025-01-01T00:00:00Z');
  private readonly timers = new Set<Timer>();
  private readonly jumpListeners = new Set<(before: number) => void>();
  private jumpedFrom?: number;

  now() {
    return this.time;
  }

  random() {
    return 1;
  }

  after(milliseconds: number, callback: () => void) {
    const timer = { at: this.time + milliseconds, callback };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  /** How long each timer has to go, the soonest first. */
  get pending() {
    return [...this.timers].map(({ at }) => at - this.time).sort((a, b) => a - b);
  }

  watchJumps(listener: (before: number) => void) {
    this.jumpListeners.add(listener);
    return { check: () => this.tellOfJump(), stop: () => void this.jumpListeners.delete(listener) };
  }

  /** As in a laptop's sleep, the timers stand still. The jump is noticed at the next check, or when time passes. */
  jump(milliseconds: number) {
    this.jumpedFrom = this.time;
    this.time += milliseconds;
    for (const timer of this.timers) timer.at += milliseconds;
  }

  private tellOfJump() {
    const { jumpedFrom } = this;
    this.jumpedFrom = undefined;
    if (jumpedFrom !== undefined) for (const listener of this.jumpListeners) listener(jumpedFrom);
  }

  advance(milliseconds: number) {
    this.tellOfJump();
    this.time += milliseconds;
    for (const timer of [...this.timers].sort((a, b) => a.at - b.at)) {
      if (timer.at <= this.time && this.timers.delete(timer)) timer.callback();
    }
  }
}
