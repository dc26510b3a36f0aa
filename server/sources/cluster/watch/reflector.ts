import { inSlices, Slice } from '@/server/platform/slices';
import type { Clock } from '@/server/platform/timing';
import { TransportError } from '@/server/sources/cluster/connect/errors';
import type { Inventory } from './inventory';
import { Lag, type Behind } from './lag';
import type { ListWatch, Page } from './list-watch';
import type { WatchEvent } from './watch-events';

/**
 * A watch that delivered nothing and ends before this fraction of its timeout counts as broken, even after a clean
 * close.
 */
const FULL_TERM = 0.9;

type Following = {
  onOpen?: () => void;
  onBehind?: (behind: Behind) => void;
  maySkip?: () => boolean;
  onSkip?: () => void;
  until?: string;
};

/** Mirrors one list-watch endpoint into the inventory and tracks its resourceVersion, like client-go's Reflector. */
export class Reflector {
  /** The inventory holds every change up to this resourceVersion. Undefined when a relist is needed. */
  version?: string;
  /** When the copy was last shown to be current. */
  heardAt = 0;
  private lag = new Lag();

  constructor(
    private readonly listWatch: ListWatch,
    private readonly inventory: Inventory,
    private readonly namespace: string | null,
    private readonly clock: Clock,
  ) {}

  /** Applies a complete list by mark and sweep: upserts its objects, and then deletes all others. */
  async replace(pages: AsyncIterable<Page> | Page[], signal: AbortSignal, onPage: () => void): Promise<void> {
    const mark = this.inventory.nextMark();
    let version: string | undefined;
    this.version = undefined;
    for await (const page of pages) {
      signal.throwIfAborted();
      onPage();
      version ??= page.resourceVersion;
      await inSlices(page.items, signal, ({ object, json, redacted }) => this.inventory.upsert(object, json, redacted));
    }
    await this.sweep(mark, [], signal);
    this.version = version;
    this.lag = new Lag();
    this.heardAt = this.clock.now();
  }

  async clear(sparedNamespaces: readonly string[], signal: AbortSignal): Promise<void> {
    this.version = undefined;
    await this.sweep(Infinity, sparedNamespaces, signal);
  }

  /** Applies one watch request, to its end or until a version is reached, and counts the changes. */
  async follow(seconds: number, signal: AbortSignal, following: Following): Promise<number> {
    const { clock, lag } = this;
    const { onOpen, onBehind, maySkip = (): boolean => false, onSkip, until } = following;
    const [askedAt, askedFrom] = [clock.now(), this.version];
    const batches = await this.listWatch.watch(this.version ?? '', seconds, signal, maySkip);
    signal.throwIfAborted();
    this.heardAt = clock.now();
    onOpen?.();
    lag.open();
    let changes = 0;
    const slice = new Slice('watch', clock);
    for await (const { events, isAll } of batches) {
      lag.takeBatch(isAll, clock.now());
      for (const event of events) {
        signal.throwIfAborted();
        this.apply(event);
        if (event.type !== 'bookmark') changes++;
        const behind = lag.takeEvent(event.hasBacklog, this.heardAt);
        if (behind) onBehind?.(behind);
        if (event.type === 'skipped') onSkip?.();
        if (this.hasReached(until)) return changes;
        // Yield to the event loop, since a socket can deliver megabytes at once.
        if (slice.isOver) await slice.next();
      }
    }
    if (isFullTerm(clock.now() - askedAt, seconds)) this.heardAt = clock.now();
    // In a storm of changes the server drops any watch that stalls for a moment. Backing off would only add to the lag.
    else if (this.version === askedFrom) throw new TransportError('ENDED', 'the server ended the watch early');
    return changes;
  }

  hasReached(version: string | undefined): boolean {
    return isAtOrAfter(this.version, version);
  }

  /**
   * Whether the server's resourceVersions continue the ones seen so far. A cluster recreated or restored at the same
   * address would still accept the watch: it would send nothing if our version is ahead of its own, and unrelated
   * changes if ours is behind.
   */
  isContinuedBy(peeked: Page): boolean {
    if (!isAtOrAfter(peeked.resourceVersion, this.version)) return false;
    let hasWitness = false;
    for (const { object } of peeked.items) {
      const { uid, resourceVersion } = object.metadata;
      const known = this.inventory.stampOf(object);
      if (this.hasReached(resourceVersion) && known?.resourceVersion !== resourceVersion) return false;
      hasWitness ||= uid !== undefined && known?.uid === uid;
    }
    return hasWitness;
  }

  private apply(event: WatchEvent): void {
    const { inventory } = this;
    if (event.type === 'upsert') inventory.upsert(event.object, event.json);
    if (event.type === 'delete') inventory.delete(event.object.metadata.namespace ?? '', event.object.metadata.name);
    this.version = event.resourceVersion ?? this.version;
    this.heardAt = this.clock.now();
  }

  private async sweep(mark: number, spared: readonly string[], signal: AbortSignal): Promise<void> {
    const isOurs = (namespace: string): boolean =>
      (this.namespace === null || this.namespace === namespace) && !spared.includes(namespace);
    await inSlices(this.inventory.unmarkedSince(mark, isOurs), signal, (entry) => this.inventory.delete(...entry));
  }
}

/** Whether a watch ran for about its full `timeoutSeconds`. */
export function isFullTerm(lastedMs: number, seconds: number): boolean {
  return lastedMs >= seconds * 1000 * FULL_TERM;
}

/** False as well for versions that are not numbers, which an aggregated API may have. */
function isAtOrAfter(version: string | undefined, other: string | undefined): boolean {
  if (version === undefined || other === undefined || !/^\d+$/.test(version + other)) return false;
  return BigInt(version) >= BigInt(other);
}
