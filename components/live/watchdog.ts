import { HEARTBEAT_MS } from '@/lib/api/stream';

/** A stream that misses two heartbeats is dead, though the browser may never say so. */
export const SILENCE_MS = 2.5 * HEARTBEAT_MS;
const TICK_MS = 500;
/** System sleep advances the wall clock, but on most systems not the monotonic clock. */
const MOST_SKEW_MS = 3000;
/** Where sleep advances both clocks, it shows as a timer that fires very late. */
const MOST_PAUSE_MS = 5000;
/** Rendering a large snapshot also delays timers. Reconnecting for that would fetch another snapshot, in a loop. */
const TICKS_TO_DRAW = 10;

/** Calls back when a stream can no longer be trusted: it has been silent for too long, or the computer has slept. */
export class Watchdog {
  private readonly timer = setInterval(() => this.tick(), TICK_MS);
  private wall = Date.now();
  private monotonic = performance.now();
  private fedAt = this.monotonic;
  private ticksSinceFirstData?: number;

  constructor(private readonly onDead: () => void) {}

  /** Call when data has arrived. */
  feed(): void {
    this.check();
    this.fedAt = this.monotonic;
    this.ticksSinceFirstData ??= 0;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private tick(): void {
    this.check();
    if (this.ticksSinceFirstData !== undefined) this.ticksSinceFirstData++;
  }

  private check(): void {
    const [wall, monotonic] = [Date.now(), performance.now()];
    const pause = monotonic - this.monotonic;
    const isDrawn = (this.ticksSinceFirstData ?? 0) >= TICKS_TO_DRAW;
    const hasSlept = Math.abs(wall - this.wall - pause) > MOST_SKEW_MS || (isDrawn && pause > MOST_PAUSE_MS);
    [this.wall, this.monotonic] = [wall, monotonic];
    if (hasSlept || monotonic - this.fedAt > SILENCE_MS) this.onDead();
  }
}
