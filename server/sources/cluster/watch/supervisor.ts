import type { KindKey } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import type { Connection, SourceEvent } from '@/lib/k8s/source-event';
import type { JumpWatch } from '@/server/platform/clock-jumps';
import { codeOf } from '@/server/platform/error-code';
import { Bell, TaskGroup } from '@/server/platform/tasks';
import { Backoff, sleep, type Clock } from '@/server/platform/timing';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import { CredentialError, retryAfterOf, statusOf } from '@/server/sources/cluster/connect/errors';
import { explainFailure } from '@/server/sources/cluster/connect/explain';
import type { Emit, Redacted } from '@/server/sources/source';
import { SETTLE_MS } from './context';
import { discover } from './discovery';
import { ConnectionsLost, Heartbeat } from './heartbeat';
import { KindSet } from './kind-set';
import { ListLimiter } from './list-limiter';
import type { RedactionPool } from './redaction-pool';

const HEARTBEAT_MS = 10_000;
const SECOND_TRY_MS = 250;
/** The minimum time between connection checks, however often they are requested. */
const CHECK_SPACING_MS = 1000;
const DISCOVERY_MS = { spacing: 200, first: 400, longest: 30_000 };
const RECONNECT_MS = { first: 500, longest: 3000 };
const DEFINES_KINDS = /^(apiextensions|apiregistration)\.k8s\.io\//;

export type SupervisorOptions = {
  client: ClusterClient;
  clock: Clock;
  emit: Emit;
  namespaces: readonly string[];
  kinds?: readonly KindKey[];
  pool?: RedactionPool;
  /** Called before each new attempt to connect. */
  beforeReconnect: () => Promise<void>;
};

/**
 * Keeps a cluster connected. A session lasts from one good discovery until a heartbeat fails or the clock jumps.
 * Between sessions the watches rest, so that an outage costs one request at a time and not one for every kind.
 */
export class Supervisor {
  private readonly kinds: KindSet;
  private readonly bells: Record<'connection' | 'kinds' | 'access', Bell>;
  private connection: Connection = { status: 'connecting' };
  private readonly heartbeat: Heartbeat;
  private session?: TaskGroup;
  private jumps?: JumpWatch;

  constructor(private readonly options: SupervisorOptions) {
    const { client, clock, namespaces } = options;
    this.bells = { connection: new Bell(clock), kinds: new Bell(clock), access: new Bell(clock) };
    this.heartbeat = new Heartbeat(client, clock);
    this.kinds = new KindSet({
      client,
      clock,
      namespaces,
      kinds: options.kinds,
      pool: options.pool,
      emit: (...emitted) => this.forward(...emitted),
      limiter: new ListLimiter(clock),
      reachedAt: () => this.heartbeat.reachedAt,
      watchCount: () => this.kinds.watchers.length,
      checkConnection: this.bells.connection.ring,
      checkKinds: this.bells.kinds.ring,
      checkAccess: this.bells.access.ring,
    });
  }

  async run(signal: AbortSignal): Promise<void> {
    this.jumps = this.options.clock.watchJumps?.((before) => this.wake(before));
    try {
      await this.keepConnected(signal);
    } finally {
      this.jumps?.stop();
    }
  }

  private async keepConnected(signal: AbortSignal): Promise<void> {
    const { client, clock, beforeReconnect } = this.options;
    const backoff = new Backoff(clock, RECONNECT_MS.first, RECONNECT_MS.longest);
    for (;;) {
      const startedAt = clock.now();
      const failure = await this.runSession(signal);
      if (signal.aborted) return;
      if (this.heartbeat.reachedAt - startedAt >= SETTLE_MS) backoff.reset();
      if (failure instanceof ConnectionsLost) this.suspend(failure.message, failure.since);
      else {
        this.tell({ status: 'failed', problem: explainFailure(failure, client.target) });
        this.suspend('The connection to the cluster is lost.');
      }
      // After a clock jump or a heartbeat timeout, close every connection, idle ones too: sleep or a NAT can kill one
      // silently.
      if (failure instanceof ConnectionsLost || codeOf(failure) === 'ETIMEDOUT') client.closeConnections();
      client.refresh();
      await sleep(clock, Math.max(retryAfterOf(failure), backoff.next()), signal);
      await beforeReconnect();
    }
  }

  /**
   * Handles a clock jump. Every kind is marked stale before more events are read, so that history marks them as found
   * later.
   */
  private wake(asleepAt: number): void {
    if (this.session?.signal.aborted !== false) return;
    const lost = new ConnectionsLost('The computer that runs Driftmap slept, or its clock was set.', asleepAt);
    this.session.fail(lost);
    this.suspend(lost.message, asleepAt);
  }

  private suspend(message: string, latest?: number): void {
    for (const watcher of this.kinds.watchers) watcher.suspend(message, latest);
  }

  /** Resolves with the failure that ended it, once all of its work has stopped. */
  private async runSession(signal: AbortSignal): Promise<unknown> {
    const session = new TaskGroup(signal);
    this.session = session;
    session.spawn(this.connect(session));
    await session.finished();
    return session.signal.reason;
  }

  private async connect(session: TaskGroup): Promise<void> {
    const { client, clock } = this.options;
    const { signal } = session;
    const isFirstTry = this.connection.status === 'connecting';
    const find = (): ReturnType<typeof discover> => discover(client, clock, signal);
    const discovery = await (this.connection.status === 'failed' ? find() : this.tryTwice(find, signal));
    signal.throwIfAborted();
    this.heartbeat.reachedAt = clock.now();
    this.kinds.add(discovery, session);
    this.tell({ status: 'connected' });
    session.spawn(this.keepHeartbeat(signal));
    session.spawn(this.followKinds(session, isFirstTry ? 0 : clock.now() + SETTLE_MS));
    session.spawn(this.followAccess(signal));
  }

  private async keepHeartbeat(signal: AbortSignal): Promise<void> {
    const { clock } = this.options;
    const beat = (): Promise<void> => this.tryTwice(() => this.heartbeat.beat(signal), signal);
    // Beat immediately, so that the heartbeat's connection is as old as those of the watches.
    await beat();
    while (!signal.aborted) {
      await this.bells.connection.wait(HEARTBEAT_MS, signal);
      await beat();
      await sleep(clock, CHECK_SPACING_MS, signal);
    }
  }

  /** One dropped connection or one 5xx is not an outage. */
  private async tryTwice<T>(request: () => Promise<T>, signal: AbortSignal): Promise<T> {
    try {
      return await request();
    } catch (error) {
      const isFinal = error instanceof CredentialError || statusOf(error) === 401 || statusOf(error) === 429;
      if (isFinal || error instanceof ConnectionsLost || codeOf(error) === 'ETIMEDOUT') throw error;
      await sleep(this.options.clock, SECOND_TRY_MS, signal);
      return request();
    }
  }

  /** Discovery lags behind CRD changes, so each change is followed by several discoveries with backoff. */
  private async followKinds(session: TaskGroup, settledAt: number): Promise<void> {
    const { client, clock } = this.options;
    const { signal } = session;
    const pace = new Backoff(clock, DISCOVERY_MS.first, DISCOVERY_MS.longest);
    while (!signal.aborted) {
      const hasRung = await this.bells.kinds.wait(pace.next(), signal);
      const askedAt = clock.now();
      const discovery = await discover(client, clock, signal).catch(() => this.bells.connection.ring());
      signal.throwIfAborted();
      const tookMs = clock.now() - askedAt;
      if (discovery) {
        if (hasRung) pace.reset();
        this.kinds.add(discovery, session);
        if (askedAt >= settledAt) await this.kinds.prune(discovery, session);
      }
      await sleep(clock, Math.max(DISCOVERY_MS.spacing, tookMs), signal);
    }
  }

  private async followAccess(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (!(await this.bells.access.wait(HEARTBEAT_MS, signal))) continue;
      for (const watcher of this.kinds.watchers) watcher.checkAccess();
      await sleep(this.options.clock, SETTLE_MS, signal);
    }
  }

  private forward(event: SourceEvent, json?: string, redacted?: Redacted): void {
    const subject = event.type === 'upsert' ? event.object.apiVersion : event.type === 'delete' ? event.id : '';
    if (subject !== '') this.jumps?.check();
    if (DEFINES_KINDS.test(subject)) this.bells.kinds.ring();
    this.options.emit(event, json, redacted);
  }

  private tell(connection: Connection): void {
    if (deepEqual(connection, this.connection)) return;
    this.connection = connection;
    this.options.emit({ type: 'connection', connection });
  }
}
