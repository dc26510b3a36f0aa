import { setImmediate } from 'node:timers/promises';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate } from '@/lib/k8s/collections';
import type { Scope } from '@/lib/k8s/scope';
import type { GraphChange } from '@/lib/store/graph';
import type { Engine } from './engine';
import { Pacer } from './pacer';

/**
 * The time between two looks at the graph. Each look judges the owners of all that changed, so in a storm of changes
 * fewer looks are what leaves the watches the time to keep up. While lists come in, every screen changes all the time.
 */
const PAUSE_MS = { perChangeASecond: 0.5, longest: 200, syncing: 500 };
/** A far deadline is looked at again rather than trusted to a long timer. */
const DEADLINE_MS = { nearest: 20, farthest: 60_000 };

export type Refreshable = {
  scope: Scope;
  /** Whether the objects that it shows have changed. If not, it is still refreshed within a few seconds. */
  isTouched(db: ClusterView): boolean;
  refresh(db: ClusterView): void;
  /** It gets no further refresh. */
  fail(error: unknown): void;
};

/** Refreshes views one at a time as the graph changes, so that neither they nor the watches hold each other up. */
export class Refresher {
  private readonly views = new Set<Refreshable>();
  private readonly pacer = new Pacer<Refreshable>();
  /** By scope, until the next change. Views that share one share what it has worked out. */
  private readonly readings = new Map<string, ClusterView>();
  private readonly unsubscribe: () => void;
  private news?: 'objects' | 'anything';
  private deadline = Infinity;
  private lookedAt = -Infinity;
  /** Changes in about the last second. */
  private rate = 0;
  private unseenChanges = 0;
  private timer?: NodeJS.Timeout;
  private isRunning = false;

  constructor(private readonly engine: Engine) {
    this.unsubscribe = engine.onChange((change) => this.notice(change.type));
  }

  /** `reading` is the one that the view was made from. */
  add(view: Refreshable, db: ClusterView): void {
    this.views.add(view);
    this.deadline = Math.min(this.deadline, db.nextDeadline);
    void this.run();
  }

  remove(view: Refreshable): void {
    this.views.delete(view);
    this.pacer.forget(view);
    this.readings.delete(view.scope.key);
  }

  /** For a change outside the graph. */
  refreshAll(): void {
    this.notice('outside');
  }

  close(): void {
    this.unsubscribe();
    for (const view of this.views) this.remove(view);
    clearTimeout(this.timer);
  }

  private notice(type: GraphChange['type'] | 'time' | 'outside'): void {
    this.unseenChanges++;
    const hadNews = this.news !== undefined;
    this.news = type === 'object' || type === 'events' ? (this.news ?? 'objects') : 'anything';
    if (this.readings.size > 0) this.readings.clear();
    if (!hadNews && this.views.size > 0) void this.run();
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
    if (this.news !== undefined && this.views.size > 0) wait = Math.min(wait, this.untilNextLook());
    if (wait < Infinity) this.timer = setTimeout(() => void this.run(), wait).unref();
  }

  /** Refreshes at most one view, and gives the time until there may be more to do. */
  private async step(): Promise<number> {
    const { engine, pacer } = this;
    if (engine.source.now() >= this.deadline) {
      this.deadline = Infinity;
      this.notice('time');
    }
    if (this.news !== undefined && this.untilNextLook() === 0) await this.askForRefreshes();
    const next = pacer.next(performance.now());
    if ('job' in next) {
      await this.withReading(next.job, (db) => {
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
    const { perChangeASecond, longest, syncing } = PAUSE_MS;
    const pause = this.engine.isReady ? Math.min(this.rate * perChangeASecond, longest) : syncing;
    return Math.max(0, this.lookedAt + pause - performance.now());
  }

  private async askForRefreshes(): Promise<void> {
    const now = performance.now();
    this.rate = this.rate * Math.exp((this.lookedAt - now) / 1000) + this.unseenChanges;
    [this.lookedAt, this.unseenChanges] = [now, 0];
    const isEverything = this.news === 'anything' || !this.engine.isReady;
    this.news = undefined;
    for (const view of [...this.views].filter((each) => !this.pacer.isWanted(each))) {
      await this.withReading(view, (db) => {
        this.pacer.ask(view, isEverything || view.isTouched(db) ? 'soon' : 'eventually', performance.now());
      });
    }
  }

  private async withReading(view: Refreshable, use: (db: ClusterView) => void): Promise<void> {
    const { scope } = view;
    try {
      if (!this.readings.has(scope.key)) await this.engine.settle(scope);
      if (!this.views.has(view)) return;
      const db = getOrCreate(this.readings, scope.key, () => this.engine.read(scope));
      this.deadline = Math.min(this.deadline, db.nextDeadline);
      use(db);
    } catch (error) {
      this.remove(view);
      view.fail(error);
    }
  }
}
