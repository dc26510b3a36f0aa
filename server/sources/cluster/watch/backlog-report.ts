import type { Clock } from '@/server/platform/timing';
import type { CoverageReport } from './coverage-report';

/** More backlog may be waiting at the server, so a lagging watch counts as current only after this long without any. */
const RECOVERY_MS = 5000;

/** Keeps an open watch's coverage stale while it is behind, and says why. */
export class BacklogReport {
  private behindAt = -Infinity;
  private cancelRecovery?: () => void;

  constructor(
    private readonly coverage: CoverageReport,
    private readonly clock: Clock,
    private readonly plural: string,
  ) {}

  get isBehind(): boolean {
    return this.cancelRecovery !== undefined;
  }

  /** Reports the watch as synced, at once or when it has recovered. */
  tellIfCurrent(): void {
    const remaining = this.behindAt + RECOVERY_MS - this.clock.now();
    this.cancelRecovery = remaining > 0 ? this.clock.after(remaining, () => this.tellIfCurrent()) : undefined;
    if (remaining <= 0) this.coverage.set('synced');
  }

  tellBehind(since: number): void {
    this.behindAt = this.clock.now();
    if (this.isBehind) return;
    this.coverage.interrupt(since, 0, `Driftmap is behind: ${this.plural} change faster than it can take them in.`);
    this.tellIfCurrent();
  }

  /** The whole backlog is given up for a list. */
  tellAbandoned(since: number): void {
    this.behindAt = this.clock.now();
    this.tellSkipping(since);
  }

  tellSkipping(since = this.behindAt): void {
    const message = `Driftmap is behind: it skips some changes of ${this.plural}, and reads their present state.`;
    this.coverage.interrupt(since, 0, message);
  }

  /** Only an open watch can recover. */
  pause(): void {
    this.cancelRecovery?.();
    this.cancelRecovery = undefined;
  }
}
