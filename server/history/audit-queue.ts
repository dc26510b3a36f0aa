import type { TargetedWrite } from '@/lib/analysis/audit/write';
import { parseId, CLUSTER_SCOPE } from '@/lib/k8s/identity';
import type { HistoryStore } from './history-store';
import type { KindNamespace } from './protocol';

const MOST_WAITING = 100_000;
const BATCH = 1000;
/** A change early in the window may have been asked for a little before it. */
const LEAD_IN_MS = 60_000;

/** Audited writes on their way to the store. They wait apart from the changes, so a long log cannot make a gap. */
export class AuditQueue {
  private waiting: TargetedWrite[] = [];

  /** `since` is the start of history's window, once it has one. */
  add(writes: readonly TargetedWrite[], since = -Infinity): void {
    this.waiting.push(...writes.filter(({ write }) => write.ended >= since - LEAD_IN_MS));
    if (this.waiting.length > MOST_WAITING * 1.1) this.waiting = this.waiting.slice(-MOST_WAITING);
  }

  /** Returns the places whose entries may have got a name. */
  async writeTo(store: HistoryStore, since: number): Promise<KindNamespace[]> {
    const writes = this.waiting.splice(0).filter(({ write }) => write.ended >= since - LEAD_IN_MS);
    for (let start = 0; start < writes.length; start += BATCH) {
      await store.addWrites(writes.slice(start, start + BATCH));
    }
    const places = writes.map(({ target }): [string, KindNamespace] => {
      // A collection has no name, which an id must have.
      const { kindKey: kind, namespace } = parseId(`${target}*`);
      return [`${kind} ${namespace}`, { kind, namespace: namespace ?? CLUSTER_SCOPE }];
    });
    return [...new Map(places).values()];
  }
}
