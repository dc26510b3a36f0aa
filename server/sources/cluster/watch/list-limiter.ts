import { untilAborted } from '@/server/platform/tasks';
import type { Clock } from '@/server/platform/timing';
import { RANK } from './resource';

const SLOTS = 6;
/** Kept for workloads and core kinds, so that hundreds of slow or throttled custom kinds cannot starve them. */
const RESERVED_SLOTS = 2;
/** A list that takes longer gives up its slot and keeps running, so that kinds which hang do not block the rest. */
const LEASE_MS = 3000;
const LONGEST_LEASE_MS = 30_000;
/** While a core kind is slow or throttled, at most this many lists of other kinds run. */
const MOST_BESIDE_SLOW_CORE = 2;

/**
 * The rank of a request for the first few objects of a kind outside the core. Most such kinds have no more, and the time
 * goes into waiting for the server, so these have slots of their own. They come after every list.
 */
export const PEEK_RANK = RANK.other + 1;
/** Each quick peek adds a slot, and each slow one takes one away, since the link or the server then has a queue. */
const PEEK_SLOTS = { least: SLOTS - RESERVED_SLOTS, most: 16 };
const QUICK_PEEK_MS = 750;

type Tier = { withSlot: number; overdue: number };

/** Bounds the lists that run at once, and admits the lowest rank first. */
export class ListLimiter {
  private readonly queues = [...Object.values(RANK), PEEK_RANK].map(() => new Set<() => void>());
  private readonly core: Tier = { withSlot: 0, overdue: 0 };
  private readonly rest: Tier = { withSlot: 0, overdue: 0 };
  private readonly peeks: Tier = { withSlot: 0, overdue: 0 };
  private peekSlots = PEEK_SLOTS.least;
  /** Grows when lists are slow but succeed, since starting more in parallel would only congest the link. */
  private restLeaseMs = LEASE_MS;

  constructor(private readonly clock: Clock) {}

  async run<T>(rank: number, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const tier = this.tierOf(rank);
    let admit = (): void => undefined;
    const admitted = new Promise<void>((resolve) => (admit = resolve));
    this.queues[rank]?.add(admit);
    // Deferred, so that kinds which start together are admitted by rank and not by who asked first.
    queueMicrotask(() => this.admitNext());
    let countedAs: keyof Tier = 'withSlot';
    const giveUpSlot = (): void => {
      countedAs = 'overdue';
      tier.withSlot--;
      tier.overdue++;
      this.admitNext();
    };
    let cancelLease: (() => void) | undefined;
    try {
      await untilAborted(admitted, signal);
      const startedAt = this.clock.now();
      cancelLease = this.clock.after(tier === this.core ? LEASE_MS : this.restLeaseMs, giveUpSlot);
      const result = await work();
      const tookMs = this.clock.now() - startedAt;
      if (tier !== this.core) this.restLeaseMs = Math.min(LONGEST_LEASE_MS, Math.max(LEASE_MS, 2 * tookMs));
      const peekSlots = this.peekSlots + (tookMs < QUICK_PEEK_MS ? 1 : -1);
      if (tier === this.peeks) this.peekSlots = Math.min(PEEK_SLOTS.most, Math.max(PEEK_SLOTS.least, peekSlots));
      return result;
    } finally {
      cancelLease?.();
      const wasWaiting = this.queues[rank]?.delete(admit);
      if (!wasWaiting) tier[countedAs]--;
      this.admitNext();
    }
  }

  private admitNext(): void {
    for (const [rank, queue] of this.queues.entries()) {
      const tier = this.tierOf(rank);
      for (const admit of queue) {
        if (!this.hasRoomIn(tier)) return;
        queue.delete(admit);
        tier.withSlot++;
        admit();
      }
    }
  }

  private hasRoomIn(tier: Tier): boolean {
    const { core, rest, peeks } = this;
    if (tier === core) return core.withSlot + rest.withSlot < SLOTS;
    const others = rest.withSlot + peeks.withSlot;
    if (core.overdue > 0) return others + rest.overdue + peeks.overdue < MOST_BESIDE_SLOW_CORE;
    // Many peeks would take the link from a core list that is not yet known to be slow.
    if (core.withSlot > 0) return others < Math.min(SLOTS - core.withSlot, SLOTS - RESERVED_SLOTS);
    return tier.withSlot < (tier === peeks ? this.peekSlots : SLOTS - RESERVED_SLOTS);
  }

  private tierOf(rank: number): Tier {
    if (rank === PEEK_RANK) return this.peeks;
    return rank <= RANK.core ? this.core : this.rest;
  }
}
