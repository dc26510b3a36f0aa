import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ANALYSES, createGraph } from '@/lib/analysis';
import { AuditTrail } from '@/lib/analysis/audit/trail';
import type { Change } from '@/lib/analysis/changes/change';
import { ChangeLog } from '@/lib/analysis/changes/change-log';
import { Declarations } from '@/lib/analysis/drift/declarations';
import type { DriftOptions } from '@/lib/analysis/drift/policy';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { GraphReader } from '@/lib/analysis/health/reader';
import type { MaskingSettings } from '@/lib/config/masking';
import { DEFAULT_CONFIG, type Config } from '@/lib/config/schema';
import type { KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { Problem, SourceEvent } from '@/lib/k8s/source-event';
import { errorMessage } from '@/lib/k8s/text';
import type { KindCatalog } from '@/lib/kinds/catalog';
import type { Graph, Plugin } from '@/lib/store/graph';
import type { GraphChange } from '@/lib/store/plugin';
import { EventFeed } from '@/server/history/event-feed';
import { BROTLI } from '@/server/platform/compressor';
import { inTurns } from '@/server/platform/slices';
import { AuditFeed } from '@/server/sources/audit/audit-feed';
import { DesiredFeed, type DesiredOptions } from '@/server/sources/desired/desired-feed';
import { SideReader, type NamespaceLimit } from '@/server/sources/desired/live/side-reader';
import type { DigestKey } from '@/server/sources/redaction/digest-key';
import { Redactor } from '@/server/sources/redaction/redactor';
import { SchemaFeed } from '@/server/sources/schemas/schema-feed';
import type { Emit, Redacted, Source } from '@/server/sources/source';
import { Filling } from './filling';
import { LiveSettings } from './live-settings';
import { SchemaFollower } from './schema-follower';

/** States are evaluated this often even with no readers, so that the queue of dirty objects stays bounded. */
const SETTLE_EVERY_MS = 10_000;
const LOOK_WHILE_LISTING_MS = 1000;

export type EngineOptions = {
  /** The parsed `driftmap.yaml` from which `masking`, `catalog` and `drift.settings` were derived. */
  config?: Config;
  digestKey?: DigestKey;
  masking?: MaskingSettings;
  catalog?: KindCatalog;
  plugins?: readonly Plugin[];
  drift?: DriftOptions;
  desired?: DesiredOptions;
  /** Releases that deploy into these namespaces are also read, even if stored in another namespace. */
  limit?: NamespaceLimit;
  /** The path of the cluster's audit log. */
  auditLog?: string;
};

/** Joins one source to one graph: source, then redaction, then graph. `--desired` and schemas enter beside it. */
export class Engine {
  readonly feed: EventFeed;
  readonly redactor: Redactor;
  /** Counts of the source events applied so far. */
  readonly applied = { upsert: 0, delete: 0 };
  /** Creates a graph with this engine's kinds and settings, for a past time or a baseline. */
  readonly emptyGraph: () => Graph;
  readonly audit?: AuditFeed;
  readonly settings: LiveSettings;
  private readonly graph: Graph;
  private readonly reader: GraphReader;
  private readonly desired?: DesiredFeed;
  private readonly side: SideReader;
  private readonly schemas?: SchemaFollower;
  private readonly stopping = new AbortController();
  private readonly waiting = new Set<() => void>();
  private running?: Promise<unknown>;
  private hasOpened: boolean;
  private phase: 'listing' | 'fetching-schemas' | 'ready' = 'listing';

  constructor(
    readonly source: Source,
    {
      config = DEFAULT_CONFIG,
      digestKey,
      masking,
      catalog,
      plugins = ANALYSES,
      drift,
      desired,
      limit,
      auditLog,
    }: EngineOptions = {},
  ) {
    this.redactor = new Redactor(digestKey, masking);
    const audit = auditLog === undefined ? undefined : new AuditTrail();
    const digest: DriftOptions['digest'] = (secret, key, value) => this.redactor.key.digest(secret, key, value);
    const hash: DriftOptions['hash'] = (text) => createHash('sha256').update(text).digest('hex');
    const options = { compressor: BROTLI, catalog, plugins, drift: { ...drift, digest, hash }, audit };
    this.emptyGraph = () => {
      const { current } = this.settings;
      const settings = current === config ? drift?.settings : current.drift;
      return createGraph({ ...options, drift: { ...options.drift, settings }, hasHeartbeats: false });
    };
    this.graph = createGraph({ ...options, hasHeartbeats: source.info.type !== 'recording' });
    if (audit && auditLog !== undefined) this.audit = new AuditFeed(auditLog, this.graph, audit);
    this.feed = new EventFeed(this.graph);
    this.reader = new GraphReader(this.graph);
    this.settings = new LiveSettings(config, this.graph, this.reader, this.redactor);
    this.hasOpened = source.opened === undefined;
    void source.opened?.then(() => {
      this.hasOpened = true;
      this.advance();
    });
    const live = { graph: this.graph, api: source.api };
    this.side = new SideReader(
      { ...live, limit, isForRendering: desired !== undefined, redactor: this.redactor },
      this.stopping.signal,
    );
    this.desired =
      desired &&
      new DesiredFeed(desired, this.redactor, {
        ...live,
        reader: this.side,
        listed: this.sourceListed(() => this.side.isRead),
      });
    const schemas = source.api && new SchemaFeed(source.api, (event) => this.ingest(event), this.stopping.signal);
    this.schemas = schemas && new SchemaFollower(this.graph, schemas);
  }

  /** The source was reached, every kind has been listed or is known to be unavailable, and drift can be computed. */
  get isReady(): boolean {
    return this.phase === 'ready';
  }

  /** Whether a large initial list is in progress. */
  get isFilling(): boolean {
    return this.graph.isFilling;
  }

  start(): this {
    const emit: Emit = (event, json, redacted) => this.ingest(event, json, redacted);
    this.running ??= Promise.all([
      this.source.run(emit, this.stopping.signal, this.redactor).catch((error: unknown) => {
        const problem = { message: `Reading ${this.source.info.name} stopped: ${errorMessage(error)}` };
        emit({ type: 'connection', connection: { status: 'failed', problem } });
      }),
      this.side.run(emit, this.sourceListed(), () => this.advance()),
      this.desired?.run(emit, this.stopping.signal),
      this.audit?.run(() => this.isListed(), this.stopping.signal),
      this.keepStatesCurrent(),
    ]);
    return this;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.running, this.schemas?.idle()]);
  }

  read(scope: Scope, now = this.source.now()): ClusterView {
    return this.reader.read(scope, now);
  }

  readStates(scope: Scope): ClusterView {
    return this.reader.readStates(scope, this.source.now());
  }

  /** What could not be read. Only with `--desired` does that depend on drift. */
  async unreadable(): Promise<readonly Problem[]> {
    await (this.desired ? this.settle(EVERYTHING) : this.settleStates());
    return (this.desired ? this.read(EVERYTHING) : this.readStates(EVERYTHING)).unreadable;
  }

  /** Adds changes that this engine did not see happen. `since` is when watching began. */
  restoreChanges(changes: readonly Change[], since?: number): void {
    this.graph.index(ChangeLog).restore(changes, since);
  }

  /** Frees the query caches of all viewer scopes except these. */
  keepScopes(scopes: readonly Scope[]): void {
    this.reader.keep(scopes);
  }

  /** Precomputes the next read in time slices. After a large list, it would otherwise block for seconds. */
  settle(scope: Scope, work: 'catchUp' | 'catchUpOnStates' = 'catchUp'): Promise<void> {
    const { reader, source, stopping } = this;
    return inTurns((mustStop) => stopping.signal.aborted || reader[work](scope, source.now(), mustStop));
  }

  /** The listener is called for every single change, so it must be cheap. */
  onChange(listener: (change: GraphChange) => void): () => void {
    return this.graph.subscribe(listener);
  }

  /** Resolves when the engine is ready, or with the problem that keeps it from reaching its source. */
  async firstSync(): Promise<Problem | undefined> {
    let failure: Problem | undefined;
    await this.until(() => {
      const { status, problem } = this.graph.connection;
      if (status === 'failed') failure = problem ?? { message: 'The source could not be read.' };
      return failure !== undefined || (this.isReady && this.isListed());
    });
    return failure;
  }

  private sourceListed(isRestRead = (): boolean => true): Promise<void> {
    return this.until(() => this.hasOpened && this.feed.isListed && isRestRead());
  }

  /** Resolves once the condition holds. It is checked now, and on each call of `advance`. */
  private until(isMet: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (!isMet()) return;
        this.waiting.delete(check);
        resolve();
      };
      this.waiting.add(check);
      check();
    });
  }

  /** A first sync works out states and counts alone. All else waits until it is asked for. */
  private settleStates(): Promise<void> {
    return this.settle(EVERYTHING, 'catchUpOnStates');
  }

  private async keepStatesCurrent(): Promise<void> {
    const { signal } = this.stopping;
    const filling = new Filling();
    while (this.schemas && !signal.aborted) {
      const rest = this.isReady ? SETTLE_EVERY_MS : LOOK_WHILE_LISTING_MS;
      await sleep(rest, undefined, { signal, ref: false }).catch(() => undefined);
      if (this.phase === 'listing') this.setFilling(filling.look(this.applied.upsert));
      // A state that is evaluated during a list is evaluated again for each owner and pod that follows.
      if (!this.graph.isFilling) await this.settleStates();
    }
  }

  private setFilling(isFilling: boolean): void {
    if (this.graph.isFilling === isFilling) return;
    this.graph.isFilling = isFilling;
    this.graph.announce({ type: 'source' });
  }

  private ingest(event: SourceEvent, json?: string, redacted?: Redacted): void {
    const [safe, now] = [this.redact(event, redacted), this.source.now()];
    this.audit?.notice(safe, now);
    this.side.notice(event);
    // `json` is unredacted, so it is dropped if redaction changed the object.
    const isUnchanged = safe.type === 'upsert' && event.type === 'upsert' && safe.object === event.object;
    const redactedJson = typeof redacted === 'object' ? redacted.json : undefined;
    this.graph.apply(safe, now, isUnchanged ? json : redactedJson);
    this.feed.note(safe, now);
    if (event.type === 'upsert' || event.type === 'delete') this.applied[event.type]++;
    if (event.type === 'coverage' || event.type === 'connection' || event.type === 'desired') this.advance();
  }

  private redact(event: SourceEvent, redacted: Redacted | undefined): SourceEvent {
    if (redacted === 'unchanged') return event;
    if (redacted) return { type: 'upsert', object: JSON.parse(redacted.json) as KubeObject };
    // Helm's superseded records are read from a cluster when they are asked for. Files are read only once.
    return this.redactor.event(event, this.source.api === undefined);
  }

  private advance(): void {
    if (this.phase === 'listing' && this.isListed()) {
      this.phase = this.schemas ? 'fetching-schemas' : 'ready';
      this.schemas?.fetchAll();
      void this.schemas?.idle().then(async () => {
        this.setFilling(false);
        await this.settleStates();
        this.phase = 'ready';
        this.advance();
      });
    }
    for (const check of this.waiting) check();
  }

  private isListed(): boolean {
    if (this.desired && this.graph.index(Declarations).desired.problems === undefined) return false;
    return this.hasOpened && this.feed.isListed && this.side.isRead;
  }
}
