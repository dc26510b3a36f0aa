import { SECRET } from '@/lib/k8s/kind-keys';
import { errorMessage } from '@/lib/k8s/text';
import { codeOf } from '@/server/platform/error-code';
import { TaskGroup } from '@/server/platform/tasks';
import { Backoff, jittered, sleep } from '@/server/platform/timing';
import { retryAfterOf, statusOf } from '@/server/sources/cluster/connect/errors';
import { BacklogReport } from './backlog-report';
import { SETTLE_MS, type WatchContext } from './context';
import { CoverageReport } from './coverage-report';
import type { Inventory } from './inventory';
import type { Behind } from './lag';
import { PEEK_RANK } from './list-limiter';
import { ListWatch, type Page } from './list-watch';
import { isFullTerm, Reflector } from './reflector';
import { nextVerifyAt, watchSeconds } from './renewal';
import { isUnlistable, RANK, rankOf, type Resource } from './resource';

const CATCH_UP_SECONDS = 1;
const POLL_MS = 30_000;
const GRACE_MS = { broken: 2000, renewal: 10_000 };
/** A watch that lags this long, and longer than a list takes, is replaced by a relist. */
const LONGEST_BACKLOG_MS = 20_000;
const FAILURES_UNTIL_UNAVAILABLE = 3;

type State =
  /** Read everything, and sweep away what is no longer there. */
  | { name: 'list' }
  /** Follow changes until the server ends the watch. */
  | { name: 'watch'; afterList?: true }
  /** Before resuming, check that the cluster was not recreated or restored. */
  | { name: 'verify'; afterBreak: boolean }
  /** Replay what was missed, up to where the server stood when verified. */
  | { name: 'catch-up'; until?: string }
  /** Back off, or pass the time between two lists of a kind that cannot be watched. */
  | { name: 'wait'; milliseconds: number; next: State };

const LIST: State = { name: 'list' };
const WATCH: State = { name: 'watch' };

export type WatcherOptions = {
  resource: Resource;
  namespace: string | null;
  inventory: Inventory;
  /** Called before `forbidden` is reported. Returns the namespaces whose objects other watchers have taken over. */
  onForbidden?: () => readonly string[];
  onAllowed?: () => void;
};

/** Keeps one kind current in one namespace, or in all of them. It outlives connections, and resumes where it was. */
export class Watcher {
  readonly coverage: CoverageReport;
  private readonly backlog: BacklogReport;
  private readonly listWatch: ListWatch;
  private readonly reflector: Reflector;
  private readonly rank: number;
  private readonly failures: Backoff;
  private readonly refusals: Backoff;
  private refusedSince?: number;
  private listMs = 0;
  private verifyAt = 0;
  private life?: TaskGroup;
  private current?: { state: State; tasks: TaskGroup };

  constructor(
    private readonly context: WatchContext,
    private readonly options: WatcherOptions,
  ) {
    const { resource, namespace, inventory } = options;
    this.coverage = new CoverageReport(context, resource, namespace);
    this.backlog = new BacklogReport(this.coverage, context.clock, resource.info.plural);
    this.listWatch = new ListWatch(context.client, resource, namespace);
    this.reflector = new Reflector(this.listWatch, inventory, namespace, context.clock);
    this.rank = rankOf(resource);
    this.failures = new Backoff(context.clock, 400, this.rank <= RANK.core ? 10_000 : 30_000);
    this.refusals = new Backoff(context.clock, 4000, this.rank === RANK.workloads ? 30_000 : 120_000);
  }

  start(session: TaskGroup): void {
    this.life = new TaskGroup(session.signal);
    this.failures.reset();
    this.refusedSince = undefined;
    if (this.coverage.status === undefined || this.coverage.status === 'unavailable') this.coverage.set('syncing');
    session.spawn(this.run(this.life.signal));
  }

  /**
   * Marks the kind stale after the cluster connection is lost. `latest` is the latest time at which it can have worked.
   */
  suspend(message: string, latest = Infinity): void {
    this.coverage.interrupt(Math.min(this.currentAt(), latest), 0, message);
  }

  /** Nothing is emitted after this. */
  remove(): void {
    this.life?.cancel();
    this.coverage.set('removed');
  }

  /** Forces a new request, since an open watch keeps running after its permission is revoked. */
  checkAccess(): void {
    const name = this.current?.state.name;
    if (name === 'watch' || (name === 'wait' && this.coverage.status === 'forbidden')) this.current?.tasks.cancel();
  }

  private async run(signal: AbortSignal): Promise<void> {
    let state = this.resume(true);
    while (!signal.aborted) {
      const tasks = new TaskGroup(signal);
      this.current = { state, tasks };
      try {
        state = await this.step(state, tasks.signal);
      } catch (error) {
        state = tasks.signal.aborted ? this.resume(false) : await this.recover(error, state, signal);
      } finally {
        tasks.cancel();
      }
    }
    this.coverage.close();
  }

  private async step(state: State, signal: AbortSignal): Promise<State> {
    const { limiter, clock } = this.context;
    switch (state.name) {
      case 'list':
        return this.listInTurn(signal);
      case 'watch':
        return this.watch(signal);
      case 'verify':
        if (!state.afterBreak) this.expectRenewal();
        return limiter.run(this.rank === RANK.other ? PEEK_RANK : this.rank, signal, () =>
          this.verify(state.afterBreak, signal),
        );
      case 'catch-up':
        return this.catchUp(state.until, signal);
      case 'wait':
        await sleep(clock, state.milliseconds, signal);
        return state.next;
    }
  }

  /** Hundreds of custom kinds are empty or nearly so. A peek reads those, and leaves the slots to kinds with objects. */
  private async listInTurn(signal: AbortSignal): Promise<State> {
    const { limiter } = this.context;
    if (this.rank === RANK.other && !this.coverage.hasListed) {
      const peeked = await limiter.run(PEEK_RANK, signal, () => this.listWatch.peek(signal));
      if (peeked.next === undefined) return this.list([peeked], signal);
    }
    // Of a later list, only the objects that have changed are redacted.
    const pool = this.coverage.hasListed ? undefined : this.context.pool;
    return limiter.run(this.rank, signal, () => this.list(this.listWatch.pages(signal, pool), signal));
  }

  private async list(pages: AsyncIterable<Page> | Page[], signal: AbortSignal): Promise<State> {
    const startedAt = this.context.clock.now();
    await this.reflector.replace(pages, signal, () => this.allowed());
    this.listMs = this.context.clock.now() - startedAt;
    this.verifyAt = nextVerifyAt(this.context, this.rank);
    if (!this.options.resource.watchable || this.reflector.version === undefined) return this.poll();
    // After a break, only an open watch shows that the trouble is over.
    if (this.coverage.status !== 'stale') this.coverage.set('synced');
    this.expectRenewal();
    return { name: 'watch', afterList: true };
  }

  private async watch(signal: AbortSignal): Promise<State> {
    const { clock } = this.context;
    const [startedAt, seconds] = [clock.now(), watchSeconds(this.context, this.rank)];
    const { backlog } = this;
    let cancelReset: (() => void) | undefined;
    try {
      await this.reflector.follow(seconds, signal, {
        onOpen: () => {
          backlog.tellIfCurrent();
          // Only a watch that holds for a while ends the backoff.
          cancelReset = clock.after(SETTLE_MS, () => this.failures.reset());
        },
        onBehind: (behind) => this.fellBehind(behind),
        maySkip: () => backlog.isBehind,
        onSkip: () => backlog.tellSkipping(),
      });
    } finally {
      cancelReset?.();
      backlog.pause();
    }
    if (!isFullTerm(clock.now() - startedAt, seconds) || clock.now() >= this.verifyAt) return this.resume(false);
    this.expectRenewal();
    return WATCH;
  }

  private fellBehind({ since, lagMs }: Behind): void {
    if (lagMs > Math.max(LONGEST_BACKLOG_MS, this.listMs)) {
      this.backlog.tellAbandoned(since);
      this.reflector.version = undefined;
      this.current?.tasks.cancel();
    } else this.backlog.tellBehind(since);
  }

  private async verify(afterBreak: boolean, signal: AbortSignal): Promise<State> {
    const peeked = await this.listWatch.peek(signal);
    if (peeked.next === undefined) return this.list([peeked], signal);
    this.refusedSince = undefined;
    if (this.reflector.isContinuedBy(peeked)) {
      this.verifyAt = nextVerifyAt(this.context, this.rank);
      return afterBreak ? { name: 'catch-up', until: peeked.resourceVersion } : WATCH;
    }
    this.coverage.interrupt(this.reflector.heardAt, GRACE_MS.broken, 'The watch cannot be resumed: listing again.');
    return LIST;
  }

  /**
   * A watch does not signal the end of its backlog. It has caught up once it reaches the version, or a short watch is
   * empty.
   */
  private async catchUp(until: string | undefined, signal: AbortSignal): Promise<State> {
    if (this.reflector.hasReached(until)) return WATCH;
    const changes = await this.reflector.follow(CATCH_UP_SECONDS, signal, { until });
    return changes === 0 ? WATCH : { name: 'catch-up', until };
  }

  private poll(): State {
    this.reflector.version = undefined;
    this.failures.reset();
    this.coverage.set('synced');
    return { name: 'wait', milliseconds: jittered(this.context.clock, POLL_MS), next: LIST };
  }

  private resume(afterBreak: boolean): State {
    return this.reflector.version === undefined ? LIST : { name: 'verify', afterBreak };
  }

  /** One recovery for each kind of failure. */
  private async recover(error: unknown, failed: State, signal: AbortSignal): Promise<State> {
    const { context, coverage, failures } = this;
    const status = statusOf(error);
    const message = this.describe(error);
    if (status === 403 || status === 405 || status === 501) {
      // The preceding list was allowed, so only the `watch` verb is refused. Poll instead.
      if (failed.name === 'watch' && failed.afterList) return this.poll();
      if (failed.name === 'watch' || failed.name === 'catch-up') return LIST;
      if (status === 403) return this.refused(message, signal);
    }

    if (failed.name === 'list' && !coverage.hasListed && isUnlistable(this.options.resource, error)) {
      coverage.set('removed');
      return { name: 'wait', milliseconds: this.refusals.next(), next: LIST };
    }

    if (status === 404 && failures.attempts <= 1) context.checkKinds();
    if (status === undefined || status === 401 || status >= 500) context.checkConnection();
    // 410: the version, or a list's continue token, is too old. 504: the version is too new.
    if (status === 410 || (status === 504 && failed.name !== 'verify')) this.reflector.version = undefined;

    const isSilence = codeOf(error) === 'ETIMEDOUT';
    // The next try must not be sent on an idle connection that died with this one.
    if (isSilence) context.client.closeIdleConnections();
    const mayMendSoon = !isSilence && (failures.attempts === 0 || status === 404);
    // Load balancers cut idle watches as a matter of routine, and all at once.
    const graceMs = status === undefined && failed.name === 'watch' ? GRACE_MS.renewal : GRACE_MS.broken;
    coverage.interrupt(isSilence ? this.reflector.heardAt : this.currentAt(), mayMendSoon ? graceMs : 0, message);
    const milliseconds = retryAfterOf(error) + failures.next();
    // The client has already waited out several 429s before it throws one.
    const isLasting = isSilence || status === 429 || failures.attempts >= FAILURES_UNTIL_UNAVAILABLE;
    if (isLasting && !coverage.hasListed && coverage.status !== 'forbidden') coverage.set('unavailable', message);
    return { name: 'wait', milliseconds, next: this.resume(true) };
  }

  private async refused(message: string, signal: AbortSignal): Promise<State> {
    const { context, coverage } = this;
    if (coverage.hasListed) {
      if (this.refusedSince === undefined) context.checkAccess();
      this.refusedSince ??= context.clock.now();
      coverage.interrupt(this.currentAt(), 0, message);
      const remaining = this.refusedSince + SETTLE_MS - context.clock.now();
      if (remaining > 0) {
        return { name: 'wait', milliseconds: Math.min(remaining, this.failures.next()), next: this.resume(true) };
      }
    }
    if (coverage.status !== 'forbidden') {
      const spared = this.options.onForbidden?.() ?? [];
      // An abort leaves the status as it was, so that the next start sweeps again.
      await this.reflector.clear(spared, signal).catch(() => undefined);
      if (!signal.aborted) coverage.set('forbidden', message);
    }
    return { name: 'wait', milliseconds: this.refusals.next(), next: LIST };
  }

  private allowed(): void {
    this.refusedSince = undefined;
    if (this.coverage.status === 'removed') this.coverage.set('syncing');
    if (this.coverage.status === 'forbidden') {
      this.refusals.reset();
      this.failures.reset();
      this.coverage.set('syncing');
      this.context.checkAccess();
    }
    this.options.onAllowed?.();
  }

  private expectRenewal(): void {
    if (this.coverage.status !== 'synced') return;
    this.coverage.interrupt(this.reflector.heardAt, GRACE_MS.renewal, 'The server is slow to accept a new watch.');
  }

  /** A quiet watch counts as current for as long as the cluster answered heartbeats. */
  private currentAt(): number {
    return this.current?.state.name === 'watch'
      ? Math.max(this.reflector.heardAt, this.context.reachedAt())
      : this.reflector.heardAt;
  }

  private describe(error: unknown): string {
    const { key, info } = this.options.resource;
    const status = statusOf(error) ?? 0;
    // A server that fails to decode an object may quote it.
    const cause = key === SECRET && status >= 500 ? `HTTP ${status}` : errorMessage(error);
    return `Could not read ${info.plural}: ${cause.replace(/\.$/, '')}.`;
  }
}
