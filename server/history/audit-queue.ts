import type { TargetedWrite } from '@/lib/analysis/audit/write';
import { parseId, CLUSTER_SCOPE } from '@/lib/k8s/identity';
import type { HistoryStore } from './history-store';
import type { KindNamespace } from './protocol';

const MOST_WAITING = 100_000;
const BATCH = 1000;
/** The request behind a change early in the history window may have ended just before the window. */
const LEAD_IN_MS = 60_000;

/**
 * Queues audit log entries for the store. It is separate from the queue of changes, so a large audit log cannot cause a
 * history gap.
 */
export class AuditQueue {
  private waiting: TargetedWrite[] = [];

  /** `since` is the start of history's window, once it has one. */
  add(writes: readonly TargetedWrite[], since = -Infinity): void {
    this.waiting.push(...writes.filter(({ write }) => write.ended >= since - LEAD_IN_MS));
    if (this.waiting.length > MOST_WAITING * 1.1) this.waiting = this.waiting.slice(-MOST_WAITING);
  }

  /** Returns the kinds and namespaces whose timeline entries may now be attributed to a user. */
  async writeTo(store: HistoryStore, since: number): Promise<KindNamespace[]> {
    const writes = this.waiting.splice(0).filter(({ write }) => write.ended >= since - LEAD_IN_MS);
    for (let start = 0; start < writes.length; start += BATCH) {
      await store.addWrites(writes.slice(start, start + BATCH));
    }
    const places = writes.map(({ target }): [string, KindNamespace] => {
      // `parseId` needs a name, and a collection's target has none.
      const { kindKey: kind, namespace } = parseId(`${target}*`);
      return [`${kind} ${namespace}`, { kind, namespace: namespace ?? CLUSTER_SCOPE }];
    });
    return [...new Map(places).values()];
  }
}
