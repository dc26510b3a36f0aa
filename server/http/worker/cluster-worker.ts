import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { SourceInfo } from '@/lib/k8s/source-info';
import { errorMessage } from '@/lib/k8s/text';
import type { ClusterHandle, OperationCall } from '@/server/engine/clusters';
import type { ClusterTotals } from '@/server/http/metrics/cluster-totals';
import { log } from '@/server/platform/log';
import { untilAborted } from '@/server/platform/tasks';
import { Backoff, sleep, SYSTEM_CLOCK, type Clock } from '@/server/platform/timing';
import { SourceError } from '@/server/sources/source-error';
import { Thread } from './thread';

const RESTART_MS = { first: 1000, longest: 30_000 };
/** A worker that has run for this long resets the backoff. */
const STABLE_MS = 5 * 60_000;

/** A first list needs several times the memory of an idle cluster, so only a few run at once. */
const firstLists = pLimit(Math.max(4, availableParallelism()));

/** `settings` are JSON for the worker's entry point. Alerts are sent once there is a `baseUrl` for their links. */
type Options = { settings: object; readsStdin?: boolean; baseUrl?: Promise<string>; clock?: Clock };

/** A cluster that runs in a worker thread, which is restarted with backoff when it dies. */
export class ClusterWorker implements ClusterHandle {
  readonly name: string;
  private readonly stopping = new AbortController();
  /**
   * Requests wait for this during a restart. An error response would replace an open page, which should only turn
   * stale.
   */
  private started: Promise<void> = Promise.resolve();
  private state: 'down' | 'syncing' | 'ready' = 'down';

  private constructor(
    readonly info: SourceInfo,
    private thread: Thread,
    private readonly options: Options,
  ) {
    this.name = info.name;
  }

  /** Rejects with a SourceError if the source cannot be set up. Nothing connects before `start`. */
  static async open(options: Options): Promise<ClusterWorker> {
    const thread = new Thread(options.readsStdin ?? false);
    try {
      const { info, pinned } = await thread.calls.open(options.settings);
      return new ClusterWorker(info, thread, { ...options, settings: { ...options.settings, ...pinned } });
    } catch (error) {
      await thread.close();
      throw error;
    }
  }

  get isWatched(): boolean {
    return this.thread.requests.size > 0;
  }

  /** Another worker for the same source, after this one has been closed. */
  reopen(): Promise<ClusterWorker> {
    return ClusterWorker.open(this.options);
  }

  start(): this {
    void this.supervise();
    return this;
  }

  async respond(call: OperationCall, signal: AbortSignal): Promise<Response> {
    await untilAborted(this.started, signal);
    return this.thread.respond(call, signal);
  }

  /** Once the first sync is done, a probe no longer waits for a busy worker. */
  async isReady(): Promise<boolean> {
    if (this.state === 'syncing' && (await this.thread.calls.isReady().catch(() => false))) this.state = 'ready';
    return this.state === 'ready';
  }

  /** Undefined while the worker is down. */
  async totals(): Promise<ClusterTotals | undefined> {
    return this.state === 'down' ? undefined : this.thread.calls.totals();
  }

  /** If the worker dies first, its crash is logged instead. */
  logFirstSync(): void {
    this.started.then(() => this.thread.calls.logFirstSync()).catch(() => undefined);
  }

  startOver(): Promise<void> {
    if (this.state !== 'down') {
      this.state = 'down';
      this.started = this.restart(Promise.resolve());
    }
    return this.started;
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.thread.close();
  }

  private async supervise(): Promise<void> {
    const { clock = SYSTEM_CLOCK } = this.options;
    const backoff = new Backoff(clock, RESTART_MS.first, RESTART_MS.longest);
    this.started = this.startThread();
    for (;;) {
      const since = clock.now();
      const { started } = this;
      const cause = await started.then(() => this.thread.exited, errorMessage);
      // `startOver` stopped this thread on purpose, and is already starting the next.
      if (started !== this.started) continue;
      this.state = 'down';
      if (this.stopping.signal.aborted) return;
      if (clock.now() - since > STABLE_MS) backoff.reset();
      log(`error: the worker thread of ${this.name} stopped, and will be restarted: ${cause}`);
      this.started = this.restart(sleep(clock, backoff.next(), this.stopping.signal));
    }
  }

  private async restart(delay: Promise<void>): Promise<void> {
    await Promise.allSettled([delay, this.thread.close()]);
    this.stopping.signal.throwIfAborted();
    this.thread = new Thread(this.options.readsStdin ?? false);
    const { info } = await this.thread.calls.open(this.options.settings);
    if (info.type !== this.info.type || info.name !== this.name) {
      throw new SourceError({ message: `${this.name} is no longer found.`, fix: 'Check the kubeconfig.' });
    }
    await this.startThread();
  }

  private async startThread(): Promise<void> {
    const { calls } = this.thread;
    await new Promise<void>((started, failed) => {
      firstLists(() =>
        calls
          .start()
          .then(started)
          .then(() => calls.endOfTurn()),
      ).catch(failed);
    });
    this.options.baseUrl?.then((url) => calls.startAlerts(url)).catch(() => undefined);
    this.state = 'syncing';
  }
}
