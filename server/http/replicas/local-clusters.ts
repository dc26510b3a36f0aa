import { errorMessage } from '@/lib/k8s/text';
import type { ClusterWorker } from '@/server/http/worker/cluster-worker';
import { log } from '@/server/platform/log';

/** A context that cannot be set up is tried again after this long. */
const RETRY_MS = 10_000;

type Slot = { opening: Promise<ClusterWorker>; failure?: { message: string; at: number } };

/** The clusters whose workers run in this replica. */
export class LocalClusters {
  private readonly slots = new Map<string, Slot>();
  private readonly closing = new Set<Promise<void>>();

  constructor(private readonly open: (name: string) => Promise<ClusterWorker>) {}

  /** Rejects if the cluster cannot be set up. */
  get(name: string): Promise<ClusterWorker> | undefined {
    return this.slots.get(name)?.opening;
  }

  start(name: string): void {
    const last = this.slots.get(name);
    if (last && performance.now() - (last.failure?.at ?? Infinity) < RETRY_MS) return;
    const slot: Slot = { opening: this.open(name) };
    this.slots.set(name, slot);
    slot.opening.catch((error: unknown) => {
      slot.failure = { message: errorMessage(error), at: performance.now() };
      if (slot.failure.message !== last?.failure?.message)
        log(`error: ${name} cannot be watched: ${slot.failure.message}`);
    });
  }

  /** Resolves once the worker has written its last changes, or has given up. */
  async stop(name: string): Promise<void> {
    const opening = this.get(name);
    if (opening === undefined) return;
    this.slots.delete(name);
    const closing = opening.then((worker) => worker.close()).catch(() => undefined);
    this.closing.add(closing);
    await closing;
    this.closing.delete(closing);
  }

  async close(): Promise<void> {
    await Promise.all([...this.closing, ...[...this.slots.keys()].map((name) => this.stop(name))]);
  }
}
