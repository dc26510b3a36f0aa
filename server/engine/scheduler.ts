import { setImmediate } from 'node:timers/promises';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Scope } from '@/lib/k8s/scope';
import type { Engine } from './engine';
import { Pacer } from './pacer';

/**
 * The pause between checks for stale views. Each check re-evaluates the owners of all changed objects, so the pause
 * grows with the change rate to let the watches keep up. During a large initial list, it grows with the time elapsed.
 */
const PAUSE_MS = { perChangeASecond: 0.5, longest: 200, syncing: 500, longestSyncing: 3000, perSyncing: 0.2 };
/** Bounds on the timer for the next deadline. A distant deadline is polled rather than trusted to one long timer. */
const DEADLINE_MS = { nearest: 20, farthest: 60_000 };

export type Scheduled = {
  scope: Scope;
  /**
   * False if a dependency has changed. A current view is still refreshed within a few seconds, to update its totals.
   */
  isCurrent(db: ClusterView): boolean;
  refresh(db: ClusterView): void;
  /** Called when a refresh throws. The view is not refreshed again. */
  fail(error: unknown): void;
};

/** Refreshes live views one at a time as the graph changes, so that neither they nor the watches hold each other up. */
export class Scheduler {
  private readonly views = new Set<Scheduled>();
  private readonly pacer = new Pacer<Scheduled>();
  private readonly unsubscribe: () => void;
  private readonly startedAt = performance.now();
  private deadline = Infinity;
  private lookedAt = -Infinity;
  /** Changes in about the last second. */
  private rate = 0;
  private unseenChanges = 0;
  private isAllStale = false;
  private timer?: NodeJS.Timeout;
  private isRunning = false;

  constructor(private readonly engine: Engine) {
    this.unsubscribe = engine.onChange((change) => {
      // The connection status is not a tracked dependency of any view.
      if (change.type === 'source' || change.type === 'coverage') this.refreshAll();
      else this.notice();
    });
  }

  /** `db` is the one that the view was made from. */
  add(view: Scheduled, db: ClusterView): void {
    this.views.add(view);
    this.deadline = Math.min(this.deadline, db.nextDeadline);
    void this.run();
  }

  remove(view: Scheduled): void {
    this.views.delete(view);
    this.pacer.forget(view);
  }

  /** Refreshes every view, for a change that dependency tracking does not cover. */
  refreshAll(): void {
    this.isAllStale = true;
    this.unseenChanges++;
    // Recompute the timer, which may still hold the long pause of a sync that has just ended.
    if (this.views.size > 0) void this.run();
  }

  close(): void {
    this.unsubscribe();
    for (const view of this.views) this.remove(view);
    clearTimeout(this.timer);
  }

  private notice(): void {
    if (this.unseenChanges++ === 0 && this.views.size > 0) void this.run();
  }

  private async run(): Promise<void> {
    if (this.isRunning) return;
    this.isRunning = true;
    clearTimeout(this.timer);
    let wait = 0;
    while (wait === 0) {
      await setImmediate();
      wait = await this.step();
    }
    this.isRunning = false;
    if (this.unseenChanges > 0 && this.views.size > 0) wait = Math.min(wait, this.untilNextLook());
    if (wait < Infinity) this.timer = setTimeout(() => void this.run(), wait).unref();
  }

  /** Refreshes at most one view, and gives the time until there may be more to do. */
  private async step(): Promise<number> {
    const { engine, pacer } = this;
    if (engine.source.now() >= this.deadline) {
      this.deadline = Infinity;
      this.unseenChanges++;
    }
    if (this.unseenChanges > 0 && this.untilNextLook() === 0) await this.askForRefreshes();
    const next = pacer.next(performance.now());
    if ('job' in next) {
      await this.withDb(next.job, (db) => {
        const start = performance.now();
        next.job.refresh(db);
        pacer.ran(next.job, start, performance.now());
      });
      return 0;
    }
    const untilDeadline = Math.max(this.deadline - engine.source.now(), DEADLINE_MS.nearest);
    const untilDue = Math.max(next.at - performance.now(), 1);
    return this.views.size === 0 ? Infinity : Math.min(untilDue, untilDeadline, DEADLINE_MS.farthest);
  }

  private untilNextLook(): number {
    const { perChangeASecond, longest, syncing, longestSyncing, perSyncing } = PAUSE_MS;
    const pause = this.engine.isFilling
      ? Math.min(Math.max(syncing, (this.lookedAt - this.startedAt) * perSyncing), longestSyncing)
      : this.engine.isReady
        ? Math.min(this.rate * perChangeASecond, longest)
        : syncing;
    return Math.max(0, this.lookedAt + pause - performance.now());
  }

  private async askForRefreshes(): Promise<void> {
    const [now, isAllStale] = [performance.now(), this.isAllStale || !this.engine.isReady];
    this.rate = this.rate * Math.exp((this.lookedAt - now) / 1000) + this.unseenChanges;
    [this.lookedAt, this.unseenChanges, this.isAllStale] = [now, 0, false];
    for (const view of [...this.views].filter((each) => !this.pacer.isWanted(each))) {
      await this.withDb(view, (db) => {
        this.pacer.ask(view, isAllStale || !view.isCurrent(db) ? 'soon' : 'eventually', performance.now());
      });
    }
  }

  private async withDb(view: Scheduled, use: (db: ClusterView) => void): Promise<void> {
    try {
      await this.engine.settle(view.scope);
      if (!this.views.has(view)) return;
      const db = this.engine.read(view.scope);
      use(db);
      this.deadline = Math.min(this.deadline, db.nextDeadline);
    } catch (error) {
      this.remove(view);
      view.fail(error);
    }
  }
}
