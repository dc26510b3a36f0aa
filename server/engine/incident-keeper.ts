import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { IncidentRecord } from '@/lib/views/timeline/incidents';
import { RecoveringIncidents } from '@/lib/views/timeline/recovery';
import { changesWanted } from '@/server/history/events';
import type { History } from '@/server/history/history';
import { StoreError } from '@/server/history/protocol';
import type { Engine } from './engine';

/** How many changes from before this process started are loaded as possible causes of incidents. */
export const MOST_RESTORED = 5000;
/** A running dashboard writes a heartbeat to its history at least this often. */
export const CURRENT_MS = 30_000;
const ROUND_MS = 1000;
/** The pause after a round is this many times the round's duration, which caps the CPU spent on a large cluster. */
const REST_FACTOR = 20;
/** Unchanged incidents are saved again this often, since the store may have been replaced or have a new writer. */
const RESAVE_MS = 30_000;

/** Joins an engine's incidents to its history: earlier changes become suspects, and incidents are stored. */
export class IncidentKeeper {
  private readonly stopping = new AbortController();
  private readonly startedAt: number;
  private readonly running: Promise<void>;
  private readonly oneAtATime = pLimit(1);
  private readonly incidents = new RecoveringIncidents();
  private restoredTo?: number;
  private busyMs = 0;
  private saved?: { records: IncidentRecord[]; at: number };

  constructor(
    private readonly engine: Engine,
    private readonly history: History | undefined,
  ) {
    this.startedAt = engine.source.now();
    this.running = this.run();
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  /** Loads changes from history now, without waiting for the next round. */
  async catchUp(): Promise<void> {
    const { history } = this;
    if (history?.status.from !== undefined) await this.oneAtATime(() => this.restore(history));
  }

  private async run(): Promise<void> {
    const { engine, history } = this;
    const { signal } = this.stopping;
    if (engine.source.info.type === 'cluster') engine.restoreChanges([], this.startedAt);
    for (let rest = ROUND_MS; history && !signal.aborted;) {
      await sleep(rest, undefined, { signal, ref: false }).catch(() => undefined);
      // History reports store errors itself.
      await this.round(history).catch((error: unknown) => {
        if (!(error instanceof StoreError)) throw error;
      });
      rest = Math.max(ROUND_MS, REST_FACTOR * this.busyMs);
    }
  }

  private async round(history: History): Promise<void> {
    const { engine } = this;
    if (this.stopping.signal.aborted || !engine.isReady || history.status.from === undefined) return;
    await this.catchUp();
    if (history.isReadOnly) return;
    await engine.settle(EVERYTHING);
    const start = performance.now();
    const db = engine.read(EVERYTHING);
    // Save nothing while a watch is stale or relisting, or incidents that are merely not visible would be closed.
    if (
      db.connection.status !== 'connected' ||
      db.topology.coverage().some(({ status }) => status === 'stale' || status === 'syncing')
    )
      return;
    const [records, at] = [this.incidents.recordsOf(db, start), performance.now()];
    this.busyMs = at - start;
    if (records === this.saved?.records && at - this.saved.at < RESAVE_MS) return;
    await history.saveIncidents(records);
    this.saved = { records, at };
  }

  /**
   * Loads the changes that the engine missed: those before it started, and those in gaps. A recording replays all its
   * own.
   */
  private async restore(history: History): Promise<void> {
    const { store, seq } = history.position;
    if (store === undefined || seq === this.restoredTo) return;
    const isFirst = this.restoredTo === undefined;
    const start = this.restoredTo ?? (await store.seqAt(this.startedAt - 1));
    const isCluster = this.engine.source.info.type === 'cluster';
    const earlier = isCluster && isFirst ? await changesWanted(store, { after: 0, upTo: start }, MOST_RESTORED) : [];
    const missed = isCluster
      ? await changesWanted(store, { after: start, upTo: seq, onlyFoundLater: true }, MOST_RESTORED)
      : [];
    // Only the process that writes history detects changes made while no process was watching.
    const hasGap = history.isReadOnly && (history.watchedUntil ?? 0) < this.startedAt - CURRENT_MS;
    if (isFirst || missed.length > 0)
      this.engine.restoreChanges([...missed, ...earlier].reverse(), hasGap ? undefined : history.status.from);
    this.restoredTo = seq;
  }
}
