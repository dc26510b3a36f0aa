import { against } from '@/lib/analysis/drift/baselines/against';
import type { Baseline } from '@/lib/analysis/drift/baselines/baseline';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { screen, type Screen } from '@/lib/api/screen';
import { HEARTBEAT_MS, type StreamEvents } from '@/lib/api/stream';
import { getOrCreate } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import type { Scope } from '@/lib/k8s/scope';
import { errorMessage } from '@/lib/k8s/text';
import { NO_TEAM_WALKTHROUGHS } from '@/lib/learn/registry';
import { stageOf } from '@/lib/learn/stage';
import { Tracked } from '@/lib/query/query';
import { problemsFor } from '@/lib/store/problems';
import { diff } from '@/lib/views/delta';
import type { ScreenQuery } from '@/lib/views/screen-query';
import { sourceStatus, type SourceStatus } from '@/lib/views/source-status';
import type { PastStatus } from '@/lib/views/timeline/timeline';
import type { History } from '@/server/history/history';
import type { KindNamespace } from '@/server/history/protocol';
import { log } from '@/server/platform/log';
import type { WalkthroughFeed } from '@/server/sources/walkthroughs/walkthrough-feed';
import type { Engine } from './engine';
import type { Notifier } from './notify/notifier';
import { LastKnown } from './last-known';
import { Scheduler, type Scheduled } from './scheduler';

export type Subscriber = { isBackedUp(): boolean; send(event: keyof StreamEvents, json: string): void; end(): void };
export type Subscription = { /** Call when the subscriber has room again. */ catchUp(): void; cancel(): void };

/** A screen at a past time never changes. */
export type Moment = { db: ClusterView; past: PastStatus };

const CATCHING_UP = 'This is what history last held. Driftmap has restarted, and is reading the cluster again.';

type Computed = { screen: Screen; status: SourceStatus };

type SharedView = Scheduled &
  Computed & {
    query: ScreenQuery;
    /** The screen's dependencies, which show whether it is stale. */
    reads: Tracked;
    past?: PastStatus;
    baseline?: Baseline;
    /** When this view last had new entries in the timeline. */
    revision: number;
    /** Whether each subscriber has had every delta so far. */
    subscribers: Map<Subscriber, { inStep: boolean }>;
  };

/** Keeps the open screens current. Subscribers who ask for the same screen in the same scope share one computation. */
export class LiveViews {
  private readonly views = new Map<string, SharedView>();
  private readonly scheduler: Scheduler;
  private readonly lastKnown?: LastKnown;
  private readonly heartbeat = setInterval(() => this.beat(), HEARTBEAT_MS).unref();
  private readonly unsubscribes: ((() => void) | undefined)[];

  constructor(
    private readonly engine: Engine,
    private readonly history?: History,
    private readonly team?: WalkthroughFeed,
    private readonly notifier?: Notifier,
  ) {
    this.scheduler = new Scheduler(engine);
    this.lastKnown = engine.source.api && history && new LastKnown(engine, history);
    this.unsubscribes = [
      history?.subscribe((places) => this.announce(places)),
      notifier?.subscribe(() => this.announce([])),
      team?.subscribe(() => this.showWalkthroughs()),
    ];
  }

  get isWatched(): boolean {
    return this.views.size > 0;
  }

  subscribe(
    scope: Scope,
    query: ScreenQuery,
    subscriber: Subscriber,
    moment?: Moment,
    baseline?: Baseline,
  ): Subscription {
    const key = JSON.stringify([scope.key, query, moment?.past, baseline?.info]);
    const view = getOrCreate(this.views, key, () => {
      const db = moment?.db ?? against(this.engine.read(scope), baseline);
      const reads = new Tracked();
      const made: SharedView = {
        scope,
        query,
        reads,
        ...this.compute(db, query, moment ? undefined : reads),
        past: moment?.past,
        baseline,
        revision: this.engine.source.now(),
        subscribers: new Map(),
        isCurrent: (now) => reads.isCurrent(against(now, baseline)),
        refresh: (now) => this.update(made, this.compute(against(now, baseline), query, reads)),
        fail: (error) => this.fail(key, error),
      };
      if (moment === undefined) this.scheduler.add(made, db);
      if (!moment && !baseline) this.standIn(key, made).catch((error: unknown) => this.fail(key, error));
      return made;
    });
    const position = { inStep: false };
    view.subscribers.set(subscriber, position);
    const catchUp = (): void => {
      if (position.inStep || !view.subscribers.has(subscriber)) return;
      position.inStep = true;
      subscriber.send('snapshot', JSON.stringify(view.screen));
      subscriber.send('coverage', this.coverageJson(view));
    };
    catchUp();
    const cancel = (): void => {
      if (view.subscribers.delete(subscriber) && view.subscribers.size === 0) this.end(key);
    };
    return { catchUp, cancel };
  }

  /** Ends the screens whose baseline was replaced or deleted, here or by a command. Their subscribers reconnect. */
  async endOutdated(): Promise<void> {
    const views = [...this.views].filter(([, { baseline }]) => baseline !== undefined);
    const saved = views.length > 0 ? await this.history?.baselines?.list().catch(() => undefined) : undefined;
    for (const [key, { baseline }] of views) {
      if (saved?.every((info) => !deepEqual(info, baseline?.info))) this.end(key);
    }
  }

  sendStatus(): void {
    for (const view of this.views.values()) this.broadcast(view, 'coverage', this.coverageJson(view));
  }

  close(): void {
    for (const unsubscribe of this.unsubscribes) unsubscribe?.();
    this.scheduler.close();
    this.lastKnown?.close();
    clearInterval(this.heartbeat);
    for (const key of this.views.keys()) this.end(key);
  }

  /** Shows the stored namespace, marked as stale, in place of one that is half listed. */
  private async standIn(key: string, view: SharedView): Promise<void> {
    const stored = await this.lastKnown?.standIn(view.scope, view.query);
    if (stored === undefined || this.views.get(key) !== view) return;
    this.scheduler.remove(view);
    const status: SourceStatus = {
      ...view.status,
      light: 'stale',
      staleSince: stored.at,
      problem: { message: CATCHING_UP },
    };
    this.update(view, { screen: this.compute(stored.db, view.query, undefined).screen, status });
    await stored.caughtUp;
    await this.engine.settle(view.scope);
    if (this.views.get(key) !== view) return;
    const db = this.engine.read(view.scope);
    view.refresh(db);
    this.scheduler.add(view, db);
  }

  /** A screen at a past time has no `reads`, since it is never refreshed. */
  private compute(db: ClusterView, query: ScreenQuery, reads: Tracked | undefined): Computed {
    const stage = query.view === 'learn' ? stageOf(db, this.engine.source.info, reads === undefined) : 'other';
    const draw = (): Screen => screen(db, query, { stage, team: this.team?.walkthroughs ?? NO_TEAM_WALKTHROUGHS });
    const shown = reads ? reads.run(db, draw) : draw();
    const { source, audit } = this.engine;
    const status = sourceStatus(db, source.info);
    if (audit?.problem) status.unreadable.push(...problemsFor(db.topology, [audit.problem]));
    return { screen: shown, status };
  }

  /**
   * Ends a view whose refresh failed, so that it does not look current. Its subscribers reconnect and get the error.
   */
  private fail(key: string, error: unknown): void {
    log(`error: a view could not be updated: ${errorMessage(error)}`);
    this.end(key);
  }

  private update(view: SharedView, next: Computed): void {
    const delta = diff(view.screen, next.screen);
    const statusChanged = !deepEqual(view.status, next.status);
    Object.assign(view, next);
    if (delta.length > 0) this.broadcast(view, 'delta', JSON.stringify(delta));
    if (statusChanged) this.broadcast(view, 'coverage', this.coverageJson(view));
  }

  /** A screen at a past time is never refreshed, so its subscribers reconnect. */
  private showWalkthroughs(): void {
    for (const [key, { query, past }] of this.views) if (past && query.view === 'learn') this.end(key);
    this.scheduler.refreshAll();
  }

  private beat(): void {
    void this.endOutdated();
    this.sendStatus();
  }

  /** Announces new history entries: at once to screens that list changes, and with the next heartbeat to the others. */
  private announce(places: readonly KindNamespace[]): void {
    for (const view of this.views.values()) {
      const { scope, query } = view;
      const isShown = ({ kind, namespace }: KindNamespace): boolean =>
        (query.selected !== undefined || (query.namespace ?? namespace) === namespace) &&
        scope.allows(kind, namespace === CLUSTER_SCOPE ? null : namespace);
      if (places.length > 0 && !places.some(isShown)) continue;
      view.revision = Math.max(view.revision + 1, this.engine.source.now());
      const isWanted = places.length === 0 || query.view === 'timeline' || query.selected !== undefined;
      if (isWanted) this.broadcast(view, 'coverage', this.coverageJson(view));
    }
  }

  private coverageJson({ status, past, revision, scope }: SharedView): string {
    const history = this.history && { ...this.history.status, revision };
    return JSON.stringify({
      ...status,
      // A past time is shown as a recording, even for a live cluster.
      light: past ? 'recording' : status.light,
      unreadable: [
        ...(this.notifier?.problems ?? []),
        ...status.unreadable,
        ...(history?.problem ? [history.problem] : []),
      ],
      now: past?.at ?? this.engine.source.now(),
      history,
      past,
      scope: scope.key,
      playback: this.engine.source.player?.playback(),
    } satisfies StreamEvents['coverage']);
  }

  private broadcast({ subscribers }: SharedView, event: keyof StreamEvents, json: string): void {
    for (const [subscriber, position] of subscribers) {
      if (subscriber.isBackedUp()) position.inStep = false;
      if (position.inStep) subscriber.send(event, json);
    }
  }

  private end(key: string): void {
    const view = this.views.get(key);
    if (view === undefined) return;
    this.views.delete(key);
    this.scheduler.remove(view);
    view.reads.cancel();
    for (const subscriber of view.subscribers.keys()) subscriber.end();
    view.subscribers.clear();
  }
}
