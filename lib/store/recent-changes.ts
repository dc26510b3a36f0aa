import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';

export type RecentChange = {
  id: ObjectId;
  kind: KindKey;
  namespace: string | null;
  at: number;
  /** The object's creation time, or -Infinity once its namespace has been deleted. */
  createdAt?: number;
  type: 'created' | 'changed' | 'deleted';
  /** What differs, where the summary shows it: "3/3 ready → 3/5 ready". */
  note?: string;
};

const CAPACITY = 200;
export const BURST_MS = 30_000;

/** The latest change to each object without an owner. Owned objects, such as pods, change too often to be listed. */
export class RecentChanges {
  private readonly latest = new Map<ObjectId, RecentChange>();

  record(before: Summary | undefined, after: Summary | undefined, at: number): void {
    const summary = after ?? before;
    if (summary === undefined || summary.owners.length > 0) return;
    const { id, kindKey: kind, namespace, createdAt } = summary;
    if (kind === NAMESPACE && after === undefined) {
      for (const change of this.latest.values()) if (change.namespace === summary.name) change.createdAt = -Infinity;
    }
    const type = before === undefined ? 'created' : after === undefined ? 'deleted' : 'changed';
    const previous = this.latest.get(id);
    // A controller follows a change with several writes. A write with no visible difference keeps the earlier note.
    const earlier = previous && at - previous.at < BURST_MS ? previous.note : undefined;
    const note = before && after ? (difference(before, after) ?? earlier) : undefined;
    this.latest.delete(id);
    this.latest.set(id, { id, kind, namespace, at, createdAt, type, note });
    for (const oldest of this.latest.keys()) {
      if (this.latest.size <= CAPACITY) break;
      this.latest.delete(oldest);
    }
  }

  newestFirst(): RecentChange[] {
    return [...this.latest.values()].reverse();
  }
}

function difference(before: Summary, after: Summary): string | undefined {
  const [was = [], is = []] = [before.line, after.line].map((line) => line?.split(' · '));
  const at = is.findIndex((part, index) => part !== was[index]);
  const [from, to] = [was[at], is[at]];
  // A ResourceQuota's summary shows its most used resource, which may have changed. Only like values are compared.
  if (from && to && from.split(/\d/)[0] === to.split(/\d/)[0]) return `${from} → ${to}`;
  if (before.health.state !== after.health.state) return `${before.health.state} → ${after.health.state}`;
  return undefined;
}
