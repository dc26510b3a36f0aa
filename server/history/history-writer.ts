import pLimit from 'p-limit';
import type { Problem } from '@/lib/k8s/source-event';
import { errorMessage } from '@/lib/k8s/text';
import { log, logProblem } from '@/server/platform/log';
import { Bell } from '@/server/platform/tasks';
import { SYSTEM_CLOCK } from '@/server/platform/timing';
import { AuditQueue } from './audit-queue';
import { Backlog } from './backlog';
import type { EngineFeed } from './engine-feed';
import type { HistoryStore } from './history-store';
import type { Locate } from './location';
import { NOT_KEPT, notWritten, notWrittenToServer, OVERFLOW, overLimit, setAside } from './problems';
import { StoreError, type RecentChanges, type Opened, type KindNamespace, type Retention } from './protocol';
import { sqliteStore } from './sqlite-store';
import { storeAt } from './storage';
import { tendOtherFiles } from './unopened-files';
import { Upkeep } from './upkeep';

/**
 * A process that is killed loses the changes of about one round. A database server is shared by all clusters, so it gets
 * fewer commits, and it tends to come back sooner than disk space does.
 */
const PACES = { sqlite: { roundMs: 250, longestRetryMs: 30_000 }, postgres: { roundMs: 500, longestRetryMs: 4000 } };
const LOCATE_RETRY_MS = 2000;
const PRUNE_MS = 2000;
const FIRST_RETRY_MS = 1000;
/** A large first list is written once it is complete, or after this long, so that it has both cores to itself. */
const FIRST_LIST = { leastEntries: 2000, longestMs: 120_000 };
const MOST_WAITING_CHARACTERS = 48 << 20;

/** Without `locate`, history is kept in memory. With `historyUrl`, it is kept in PostgreSQL. */
export type HistoryWriterOptions = {
  locate?: Locate;
  historyUrl?: string;
  retention?: Retention;
  isReadOnly?: true;
  mostWaitingCharacters?: number;
};

/** Keeps a store up to date with an engine. Nothing that happens to the store reaches the engine. */
export class HistoryWriter {
  store?: HistoryStore;
  recent: RecentChanges = { seq: 0, places: [] };
  /** Rises when the store's content may have been replaced. */
  generation = 0;
  /** Undefined while the store cannot be opened. */
  role?: Opened['role'];
  readonly listeners = new Set<(places: readonly KindNamespace[]) => void>();

  private readonly backlog: Backlog;
  private readonly audited = new AuditQueue();
  private readonly oneAtATime = pLimit(1);
  private readonly bell = new Bell(SYSTEM_CLOCK);
  private readonly stopping = new AbortController();
  private readonly upkeep = new Upkeep();
  private readonly pace: typeof PACES.sqlite;
  private readonly running: Promise<void>;
  private readonly problems = new Map<'failure' | 'overflow' | 'size' | 'damage', Problem>();
  /** Set on each connection, since the cluster at this address may be a new one. Writing waits for the answer. */
  private mustLocate = false;
  private retry = { at: 0, after: FIRST_RETRY_MS };
  private prunedAt = -Infinity;

  /** The engine must not have started. */
  constructor(
    private readonly engine: EngineFeed,
    private readonly options: HistoryWriterOptions,
  ) {
    // A recording comes all at once, and is in memory already.
    const { locate, mostWaitingCharacters = locate ? MOST_WAITING_CHARACTERS : Infinity } = options;
    if (locate === undefined) this.store = sqliteStore(engine.redactor);
    this.backlog = new Backlog(engine.feed, mostWaitingCharacters, () => this.report('overflow', OVERFLOW));
    engine.feed.subscribe((event, at) => {
      this.backlog.add(event, at);
      if (event.type !== 'connection' || event.connection.status !== 'connected') return;
      this.mustLocate = locate !== undefined;
      this.bell.ring();
    });
    engine.audit?.subscribe((writes) => this.audited.add(writes, this.recent.since));
    this.pace = options.historyUrl === undefined ? PACES.sqlite : PACES.postgres;
    this.running = this.run();
  }

  get problem(): Problem | undefined {
    return this.problems.get('failure') ?? [...this.problems.values()].at(-1);
  }

  /** After a flush, the store's latest values are then those of the engine's graph. */
  get isInStep(): boolean {
    return this.role === 'writer' && this.backlog.isFollowing && !this.mustLocate;
  }

  /** Resolves when all that has happened so far is in the store, or cannot be put there. */
  flush(): Promise<void> {
    return this.oneAtATime(() => this.round());
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.running;
    await this.flush();
    await Promise.all([this.store?.close(), this.upkeep.idle()]);
  }

  /** A store in memory is lost on closing, so the rest of a recording is not worth writing to it. */
  private get isDiscarded(): boolean {
    return this.options.locate === undefined && this.stopping.signal.aborted;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    const waitUntil = performance.now() + FIRST_LIST.longestMs;
    while (!signal.aborted) {
      const isBusy = this.role === 'writer' && !this.mustLocate && this.backlog.isRestating;
      await this.bell.wait(isBusy ? 0 : this.pace.roundMs, signal);
      if (this.mustLocate) await this.locate();
      const isListing = this.backlog.isListing && this.backlog.length >= FIRST_LIST.leastEntries;
      if (!isListing || performance.now() > waitUntil) await this.flush();
      if (!this.backlog.isListing) this.startUpkeep();
    }
  }

  /** A PostgreSQL store does its own. */
  private startUpkeep(): void {
    const { retention, historyUrl } = this.options;
    const stem = this.store?.location;
    if (retention === undefined || stem === undefined || historyUrl !== undefined) return;
    const { maxAgeMs } = retention;
    this.upkeep.startIfDue(maxAgeMs, () => tendOtherFiles(this.engine, stem, maxAgeMs, this.stopping.signal));
  }

  private async locate(): Promise<void> {
    const location = await this.options.locate?.(this.stopping.signal).catch(() => undefined);
    if (location === undefined) {
      await this.bell.wait(LOCATE_RETRY_MS, this.stopping.signal);
      return;
    }
    await this.oneAtATime(async () => {
      this.mustLocate = false;
      if (this.store?.location === location) return;
      if (this.store) this.backlog.abandon('stopped');
      await this.store?.close();
      this.store = storeAt(location, this.engine.redactor, this.options.historyUrl);
      this.role = undefined;
      this.recent = { seq: 0, places: [] };
      this.retry = { at: 0, after: FIRST_RETRY_MS };
      this.problems.clear();
    });
  }

  private async round(): Promise<void> {
    const { store } = this;
    if (store === undefined || this.mustLocate || this.isDiscarded) return;
    try {
      if (this.role !== 'writer' && performance.now() >= this.retry.at) await this.open(store);
      if (this.role === 'writer') await this.write(store);
      if (this.role === 'writer' && (await store.handOver())) await this.open(store);
    } catch (error) {
      this.fail(error instanceof StoreError ? error : new StoreError('failed', errorMessage(error)));
    }
    // What was written before a failure can still be read.
    const before = this.recent;
    this.recent = await store.recentChanges(before.since === undefined ? undefined : before.seq).catch(() => before);
    if (this.recent === before) return;
    const hasBegun = before.since === undefined && this.recent.since !== undefined;
    if (hasBegun || this.recent.places.length > 0) this.tell(this.recent.places);
  }

  private async openToRead(store: HistoryStore): Promise<void> {
    this.backlog.abandon('stopped');
    this.role = 'reader';
    this.retry.at = performance.now() + FIRST_RETRY_MS;
    this.report('failure', (await store.openToRead()) ? undefined : NOT_KEPT);
  }

  private async open(store: HistoryStore): Promise<void> {
    if (this.options.isReadOnly) return this.openToRead(store);
    const { isListed, coverage } = this.engine.feed;
    const { role, isNew, isClaiming, damage } = await store.open(isListed ? coverage : []);
    if (isNew) this.generation++;
    if (damage) this.report('damage', setAside(damage));
    if (role === 'reader') {
      if (this.role !== role && !isClaiming)
        log('Another Driftmap is writing the history of this cluster. This one reads it.');
      this.backlog.abandon('stopped');
      this.report('failure', undefined);
      const isUrgent = isClaiming === true || !isListed;
      this.retry = { at: isUrgent ? 0 : performance.now() + FIRST_RETRY_MS, after: FIRST_RETRY_MS };
    } else if (this.role === 'reader') log('This Driftmap now writes the history of this cluster.');
    this.role = role;
  }

  private async write(store: HistoryStore): Promise<void> {
    const { backlog, engine } = this;
    const { retention } = this.options;
    backlog.refill(engine.source.now());
    // Pruning comes first, since it may be what makes room on a full disk.
    if (retention && performance.now() - this.prunedAt >= PRUNE_MS) {
      const isOverLimit = await store.prune(retention, engine.source.now());
      this.report('size', isOverLimit ? overLimit(retention.maxBytes) : undefined);
      this.prunedAt = performance.now();
    }
    for (let waiting = backlog.length; waiting > 0 && !this.mustLocate && !this.isDiscarded;) {
      const entries = backlog.take();
      waiting -= entries.length;
      await store.write(entries);
    }
    const named = this.recent.since === undefined ? [] : await this.audited.writeTo(store, this.recent.since);
    if (named.length > 0) this.tell(named);
    if (backlog.isBehind) return;
    this.retry.after = FIRST_RETRY_MS;
    this.report('failure', undefined);
    this.report('overflow', undefined);
  }

  private fail(fault: StoreError): void {
    const isMendedAtOnce = fault.code === 'damaged' && this.role === 'writer';
    this.role = undefined;
    this.backlog.abandon('unwritten');
    if (isMendedAtOnce) return;
    const isInFiles = this.options.historyUrl === undefined;
    this.report('failure', isInFiles ? notWritten(fault, this.store?.location) : notWrittenToServer(fault));
    const at = fault.code === 'newer' ? Infinity : performance.now() + this.retry.after;
    this.retry = { at, after: Math.min(this.retry.after * 2, this.pace.longestRetryMs) };
  }

  private report(topic: Parameters<typeof this.problems.get>[0], problem: Problem | undefined): void {
    const before = this.problems.get(topic);
    if (before?.message === problem?.message) return;
    if (problem) {
      this.problems.set(topic, problem);
      // One outage is logged once, although a proxy in front of a dead database fails in another way each time.
      if (topic !== 'failure' || before?.fix !== problem.fix) logProblem('warning', problem);
    } else this.problems.delete(topic);
    this.tell([]);
  }

  tell(places: readonly KindNamespace[]): void {
    for (const listener of this.listeners) listener(places);
  }
}
