import { getOrCreate } from '@/lib/k8s/collections';
import type { KindKey } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { Summary } from '@/lib/kinds/definition';
import { claimsOf, ownerKindOf, type ManagedPart } from './cohorts';

const MINUTE_MS = 60_000;
const MINUTES_KEPT = 5;
/** A write that only removes a field updates no `managedFields` time, so an older time belongs to an earlier write. */
const FRESH_MS = 60_000;

export type WriteRate = {
  kind: KindKey;
  namespace: string | null;
  owner?: KindKey;
  claim: ManagedPart;
  perMinute: number;
};
type Count = Omit<WriteRate, 'perMinute'> & { count: number };

/** Counts the writes of the last few minutes, by kind, namespace and writer. */
export class WriteRates {
  private readonly minutes = new Map<number, Map<string, Count>>();
  private firstAt?: number;

  notice(summary: Summary, entries: readonly JsonObject[], at: number): void {
    this.firstAt ??= at;
    const entry = latestOf(entries);
    const [claim] = entry && Math.abs(at - Date.parse(timeOf(entry))) < FRESH_MS ? claimsOf(entry) : [];
    if (claim === undefined) return;
    const minute = Math.floor(at / MINUTE_MS);
    for (const old of this.minutes.keys()) if (old <= minute - MINUTES_KEPT) this.minutes.delete(old);
    const { kindKey: kind, namespace } = summary;
    const owner = ownerKindOf(summary);
    const counts = getOrCreate(this.minutes, minute, () => new Map());
    const key = [kind, namespace, owner, claim.part, claim.manager].join();
    getOrCreate(counts, key, () => ({ kind, namespace, owner, claim, count: 0 })).count++;
  }

  /** Undefined until a write has been watched live, which never happens with files. */
  at(now: number): WriteRate[] | undefined {
    if (this.firstAt === undefined) return undefined;
    const oldest = Math.floor(now / MINUTE_MS) - MINUTES_KEPT + 1;
    const span = Math.max(1, (now - Math.max(oldest * MINUTE_MS, this.firstAt)) / MINUTE_MS);
    return [...this.minutes]
      .filter(([minute]) => minute >= oldest)
      .flatMap(([, counts]) => [...counts.values()].map(({ count, ...who }) => ({ ...who, perMinute: count / span })));
  }
}

function timeOf({ time }: JsonObject): string {
  return typeof time === 'string' ? time : '';
}

/** Times are in whole seconds. On a tie, the status write is taken as the later one, since it reacts to the other. */
function latestOf(entries: readonly JsonObject[]): JsonObject | undefined {
  let latest = entries[0];
  for (const entry of entries) {
    const [time, best] = [timeOf(entry), timeOf(latest ?? entry)];
    if (time > best || (time === best && entry.subresource === 'status')) latest = entry;
  }
  return latest;
}
