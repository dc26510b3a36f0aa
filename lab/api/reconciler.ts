import { errorMessage } from '@/lib/k8s/text';
import { ApiError } from './client';
import { keyOf, type Mirror } from './mirror';
import type { Stored } from './objects';

const WORKERS = 8;
const RETRY_MS = 500;

/** Moves one object towards its spec. Gives the milliseconds after which to look again, if it is not done. */
type Reconcile<T> = (object: T) => Promise<number | undefined>;

/** Runs `reconcile` for each object that changes, never twice at once for the same one, and retries failures. */
export class Reconciler<T extends Stored> {
  private readonly waiting = new Map<string, T>();
  private readonly active = new Set<string>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly reported = new Set<string>();

  constructor(
    private readonly mirror: Mirror<T>,
    private readonly signal: AbortSignal,
    private readonly reconcile: Reconcile<T>,
  ) {
    mirror.onChange((object) => this.enqueue(object));
    this.enqueueAll();
  }

  enqueueAll(): void {
    for (const object of this.mirror.all()) this.enqueue(object);
  }

  private enqueue(object: T): void {
    this.waiting.set(keyOf(object.metadata), object);
    // Not at once: the change's other listeners, and the reconciler's owner, go first.
    queueMicrotask(() => this.dispatch());
  }

  private dispatch(): void {
    for (const [key, { metadata }] of this.waiting) {
      if (this.signal.aborted || this.active.size >= WORKERS) return;
      if (this.active.has(key)) continue;
      this.waiting.delete(key);
      clearTimeout(this.timers.get(key));
      this.timers.delete(key);
      const latest = this.mirror.get(metadata.name, metadata.namespace);
      if (latest) void this.work(key, latest);
    }
  }

  private async work(key: string, object: T): Promise<void> {
    this.active.add(key);
    const delay = await this.reconcile(object).catch((error: unknown) => {
      this.report(error);
      return RETRY_MS;
    });
    this.active.delete(key);
    if (delay !== undefined) this.timers.set(key, setTimeout(() => this.enqueue(object), delay).unref());
    this.dispatch();
  }

  /** Conflicts and outages pass. An invalid write or a bug would otherwise be retried for ever in silence. */
  private report(error: unknown): void {
    const isBug = error instanceof ApiError ? error.status === 422 : error instanceof TypeError;
    const message = errorMessage(error);
    if (!isBug || this.reported.has(message)) return;
    this.reported.add(message);
    console.error(`The lab's node side failed: ${message}`);
  }
}
