import { deepEqual } from '@/lib/k8s/json';
import type { Coverage } from '@/lib/k8s/source-event';
import type { WatchContext } from './context';
import type { Resource } from './resource';

/** Emits the coverage of one watch whenever it changes. */
export class CoverageReport {
  private emitted?: Coverage;
  /** Set from the moment that a synced watch is interrupted until it is current again. */
  private interruption?: { since: number; staleAt: number; cancel: () => void };

  constructor(
    private readonly context: WatchContext,
    private readonly resource: Resource,
    private readonly namespace: string | null,
  ) {}

  get status(): Coverage['status'] | undefined {
    return this.emitted?.status;
  }

  /** Whether a complete list was received and has not been discarded since. */
  get hasListed(): boolean {
    return this.status === 'synced' || this.status === 'stale';
  }

  set(status: Exclude<Coverage['status'], 'stale'>, message?: string): void {
    this.interruption?.cancel();
    this.interruption = undefined;
    this.tell({ status, ...(message && { message }) });
  }

  /** Marks the watch stale unless it syncs again within the grace period, so that a quick recovery raises no alarm. */
  interrupt(since: number, graceMs: number, message: string): void {
    if (!this.hasListed) return;
    const { clock } = this.context;
    const now = clock.now();
    this.interruption?.cancel();
    const staleAt = Math.min(this.interruption?.staleAt ?? Infinity, now + graceMs);
    const staleSince = this.interruption?.since ?? since;
    const turnStale = (): void => this.tell({ status: 'stale', message, staleSince });
    const cancel = staleAt > now ? clock.after(staleAt - now, turnStale) : () => undefined;
    this.interruption = { since: staleSince, staleAt, cancel };
    if (staleAt <= now) turnStale();
  }

  /** Cancels the grace timer when the source stops. */
  close(): void {
    this.interruption?.cancel();
  }

  private tell(state: Pick<Coverage, 'status' | 'message' | 'staleSince'>): void {
    const coverage = { kind: this.resource.key, namespace: this.namespace, resource: this.resource.info, ...state };
    if (deepEqual(coverage, this.emitted)) return;
    this.emitted = coverage;
    this.context.emit({ type: 'coverage', coverage });
  }
}
