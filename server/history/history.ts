import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE, parseId } from '@/lib/k8s/identity';
import type { Scope } from '@/lib/k8s/scope';
import { formatTime } from '@/lib/k8s/text';
import { visibleGaps, type HistoryGap } from '@/lib/views/timeline/gaps';
import type { IncidentRecord } from '@/lib/views/timeline/incidents';
import type { HistoryStatus, Timeline, Unwatched } from '@/lib/views/timeline/timeline';
import { Baselines } from './baselines';
import type { EngineFeed } from './engine-feed';
import { changesIn, stateAt, type TimedEvent } from './events';
import { HistoryError } from './history-error';
import type { HistoryStore } from './history-store';
import { HistoryWriter, type HistoryWriterOptions } from './history-writer';
import { PastGraphs, type PastQuery, type PastSizes } from './past-graphs';
import { PresentGraph } from './present-graph';
import type { KeptGap, KindNamespace } from './protocol';
import { hasList } from './watched-places';

/** Writing that is further behind than this is a gap. */
const MOST_LAG_MS = 3000;

type Interruption = Unwatched & { reason: Exclude<Unwatched['reason'], 'unlisted'> };

export type HistoryOptions = HistoryWriterOptions & { pastSizes?: PastSizes };

/** What one engine's source has said over time. Create it before the engine starts. */
export class History {
  private readonly writer: HistoryWriter;
  private readonly graphs: PastGraphs;
  private kept?: Baselines;
  private readonly startedAt: number;
  readonly isReadOnly: boolean;

  constructor(
    private readonly engine: EngineFeed,
    options: HistoryOptions = {},
  ) {
    this.isReadOnly = options.isReadOnly ?? false;
    this.startedAt = engine.source.info.type === 'cluster' ? engine.source.now() : -Infinity;
    this.writer = new HistoryWriter(engine, options);
    this.graphs = new PastGraphs(
      () => engine.emptyGraph(),
      options.pastSizes,
      () => PresentGraph.open(engine.feed, this.writer),
    );
  }

  get status(): Omit<HistoryStatus, 'revision'> {
    return { from: this.writer.recent.since, to: this.engine.source.now(), problem: this.writer.problem };
  }

  /** The last time at which its writer is known to have watched. */
  get watchedUntil(): number | undefined {
    return this.writer.recent.watched ?? this.writer.recent.since;
  }

  /** Where the stored changes end, and whether this process writes them. */
  get position(): { store?: HistoryStore; seq: number; role?: HistoryWriter['role'] } {
    return { store: this.writer.store, seq: this.writer.recent.seq, role: this.writer.role };
  }

  /** Undefined until the cluster has been reached, since that decides which files are its own. */
  get baselines(): Baselines | undefined {
    const { store } = this.writer;
    if (this.kept?.store !== store) this.kept = store && new Baselines(store);
    return this.kept;
  }

  /** Called with the places that have new entries, or with none when only the status has changed. */
  subscribe(listener: (places: readonly KindNamespace[]) => void): () => void {
    this.writer.listeners.add(listener);
    return () => this.writer.listeners.delete(listener);
  }

  /** The store, with all that has happened so far in it. Rejects unless the window holds each of the times. */
  async open(...times: number[]): Promise<{ store: HistoryStore; window: Timeline['window'] }> {
    const to = this.engine.source.now();
    const { watched = -Infinity } = this.writer.recent;
    // A time before this process began need not wait for its first list to be written.
    const settled = this.writer.role === 'writer' ? Math.max(watched, this.startedAt) : watched;
    if (times.length === 0 || Math.max(...times) >= settled) await this.writer.flush();
    const { store, recent, problem } = this.writer;
    if (store === undefined || recent.since === undefined) {
      throw new HistoryError('outside-history', problem?.message ?? 'History begins when the first sync is done.');
    }
    const window = { from: recent.since, to: Math.max(to, recent.since, recent.watched ?? 0) };
    const outside = times.find((time) => time < window.from || time > window.to);
    if (outside === undefined) return { store, window };
    const [asked, from, until] = [outside, window.from, window.to].map(formatTime) as [string, string, string];
    throw new HistoryError('outside-history', `No history is kept for ${asked}. It runs from ${from} to ${until}.`);
  }

  /** The ClusterView holds until the caller next waits for something. */
  async read(query: PastQuery): Promise<ClusterView> {
    const { store } = await this.open(query.at);
    const { drift, stalledAfter } = this.engine.settings.current;
    return this.graphs.read(store, [this.writer.generation, drift, stalledAfter], query);
  }

  /** Call right after `read`, to make its ClusterView hold for good. */
  freezePast(): void {
    this.graphs.freeze();
  }

  /** Every gap that concerns the viewer. */
  async unwatched(from: number, to: number, scope: Scope, namespace?: string): Promise<Unwatched[]> {
    const kept = (await this.writer.store?.gaps(from, to)) ?? [];
    const stored: HistoryGap[] = kept.filter((gap) => this.isMissed(gap, namespace));
    const { watched = Infinity } = this.writer.recent;
    const isTold = stored.some((gap) => gap.to === undefined && gap.reason !== 'stale' && gap.reason !== 'unlisted');
    const isBehind = watched < to && this.engine.source.now() - watched > MOST_LAG_MS;
    if (isBehind && !isTold) stored.push({ from: watched, reason: 'unwritten' });
    return visibleGaps(stored, scope, namespace);
  }

  /** Without the gaps in which a kind was not listed. In a recording, coverage tells of those. */
  async gaps(from: number, to: number, scope: Scope): Promise<Interruption[]> {
    return (await this.unwatched(from, to, scope)).filter((gap): gap is Interruption => gap.reason !== 'unlisted');
  }

  /**
   * The whole state at `from`, then every change up to `to`. It is not scoped, and its digests are under the data
   * folder's key: replace them before it leaves this machine.
   */
  async *events(from: number, to: number): AsyncGenerator<TimedEvent> {
    const { store } = await this.open(from, to);
    const [first, last] = await Promise.all([store.seqAt(from), store.seqAt(to)]);
    for await (const { event } of stateAt(store, first, undefined)) yield { at: from, event };
    yield* changesIn(store, first, last, undefined);
  }

  /** Stores the incidents that are open now, and so closes all others. */
  async saveIncidents(open: readonly IncidentRecord[]): Promise<void> {
    const { store, recent } = this.writer;
    if (store === undefined || recent.since === undefined) return;
    const changed = await store.saveIncidents(open, Math.floor(this.engine.source.now()));
    const places = changed.flatMap(({ affected }) => affected.map(parseId));
    if (places.length > 0)
      this.writer.tell(
        places.map(({ kindKey, namespace }) => ({ kind: kindKey, namespace: namespace ?? CLUSTER_SCOPE })),
      );
  }

  /** Call after the engine has stopped. */
  async close(): Promise<void> {
    this.graphs.close();
    await this.writer.close();
  }

  /**
   * A kind that is never listed, or a namespace that `-n` always leaves out, makes no gap. It does for a dashboard that
   * watches it, for a question that names the namespace, and between two times at which it was watched.
   */
  private isMissed({ reason, kind, to, except = [], listedIn = [] }: KeptGap, wanted: string | undefined): boolean {
    if (reason !== 'unlisted' || (wanted !== undefined && except.length > 0)) return true;
    const watched = this.engine.feed.coverage.filter((coverage) => coverage.kind === kind && hasList(coverage));
    const places = [...watched.map(({ namespace }) => namespace), ...(to === undefined ? [] : listedIn)];
    return places.some((place) => place === null || !except.includes(place));
  }
}
