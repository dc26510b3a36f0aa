import { LRUCache } from 'lru-cache';
import type { ErrorBody } from '@/lib/api/answers';
import type { NoAnswer } from '@/lib/views/fleet/fleet';
import type { OperationCall } from '@/server/engine/clusters';
import { errorResponse } from '@/server/http/error-response';
import { TaskGroup, untilAborted } from '@/server/platform/tasks';
import { sleep, SYSTEM_CLOCK } from '@/server/platform/timing';

/** How long a request waits for a cluster, and for one that was late the last time. */
const WAIT_MS = { usual: 500, late: 50 };
/** A call that outlasts its request keeps running for this long, so that the next poll can use the answer. */
export const LONGEST_WAIT_MS = 30_000;
/** A late answer serves the same viewer's next request, if that comes within this time. */
const KEEP_MS = 15_000;
const MOST_KEPT = 1000;

const PENDING = ['not-ready', 'rights-pending'];

export type Ask = (cluster: string, call: OperationCall, signal: AbortSignal) => Promise<Response>;
export type Outcome<T> = { answer: T } | NoAnswer;

/** Asks many clusters in parallel with a timeout, so that a dead or busy cluster does not delay the others. */
export class FanOut {
  /** By cluster and call, which includes the viewer. */
  private readonly inFlight = new Map<string, Promise<Outcome<unknown>>>();
  private readonly lateAnswers = new LRUCache<string, Outcome<unknown>>({
    max: MOST_KEPT,
    ttl: KEEP_MS,
    ttlAutopurge: true,
  });
  /** By cluster, operation and viewer. */
  private readonly wasLate = new LRUCache<string, true>({ max: 10 * MOST_KEPT });

  constructor(private readonly ask: Ask) {}

  /** `waitMs` replaces the short default timeout. */
  async all<T>(clusters: readonly string[], call: OperationCall, waitMs?: number): Promise<Map<string, Outcome<T>>> {
    const entries = clusters.map(async (cluster) => [cluster, await this.one<T>(cluster, call, waitMs)] as const);
    return new Map(await Promise.all(entries));
  }

  async one<T>(cluster: string, call: OperationCall, waitMs?: number): Promise<Outcome<T>> {
    const [key, lane] = [JSON.stringify([cluster, call]), JSON.stringify([cluster, call.name, call.viewer])];
    const asking = this.inFlight.get(key) ?? this.begin(cluster, call, key, lane);
    const timer = new TaskGroup();
    const patience = waitMs ?? WAIT_MS[this.wasLate.has(lane) ? 'late' : 'usual'];
    const outcome = await Promise.race([asking, sleep(SYSTEM_CLOCK, patience, timer.signal)]).finally(timer.cancel);
    if (outcome) {
      this.lateAnswers.delete(key);
      return outcome as Outcome<T>;
    }
    this.wasLate.set(lane, true);
    void asking.then((late) => this.lateAnswers.set(key, late));
    return (this.lateAnswers.get(key) as Outcome<T> | undefined) ?? { status: 'pending' };
  }

  private begin(cluster: string, call: OperationCall, key: string, lane: string): Promise<Outcome<unknown>> {
    const start = performance.now();
    const asking = this.outcomeOf(cluster, call).finally(() => {
      this.inFlight.delete(key);
      if (performance.now() - start < WAIT_MS.usual) this.wasLate.delete(lane);
    });
    this.inFlight.set(key, asking);
    return asking;
  }

  private async outcomeOf(cluster: string, call: OperationCall): Promise<Outcome<unknown>> {
    const signal = AbortSignal.timeout(LONGEST_WAIT_MS);
    const read = async (response: Response): Promise<Outcome<unknown>> => {
      const body: unknown = await response.json();
      if (response.ok) return { answer: body };
      const { code, message } = (body as ErrorBody).error;
      if (signal.aborted) return { status: 'pending', message: `It has not answered in ${LONGEST_WAIT_MS / 1000} s.` };
      if (response.status === 403) return { status: 'forbidden', message };
      return { status: PENDING.includes(code) ? 'pending' : 'unreachable', message };
    };
    return untilAborted(this.ask(cluster, call, signal).then(read), signal).catch((error: unknown) =>
      read(errorResponse(call.name, error, signal, call.viewer !== 'unlimited')),
    );
  }
}
