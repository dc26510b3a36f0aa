import { codeOf } from '@/server/platform/error-code';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import { TransportError } from '@/server/sources/cluster/connect/errors';
import { readPage, type ItemType, type Received } from './items';
import { withRedacted, type RedactedPage, type RedactionPool } from './redaction-pool';
import { apiVersionOf, pathOf, type Resource } from './resource';
import { WatchEvents, type WatchBatch } from './watch-events';
import { WatchText } from './watch-text';

/** Pages are sized in bytes, since several are in memory at once and an object may be 1 kB or 1 MB. */
const PAGE_BYTES = 3 << 20;
const MOST_PAGE_BYTES = 32 << 20;
const PAGE_LIMIT = { least: 5, first: 100, most: 1000 };
/** How long past its own timeout a watch may stay silent before it is taken for dead. */
const WATCH_SLACK_MS = 4000;

export type Page = {
  items: Iterable<Received>;
  resourceVersion?: string;
  next?: string;
  bytes: Buffer;
  count: number;
  redacting?: Promise<RedactedPage>;
};

/** The wire protocol of one kind in one namespace, or in all of them. */
export class ListWatch {
  private readonly path: string;
  private readonly type: ItemType;

  constructor(
    private readonly client: ClusterClient,
    resource: Resource,
    namespace: string | null,
  ) {
    this.path = pathOf(resource, namespace);
    this.type = { apiVersion: apiVersionOf(resource), kind: resource.kind };
  }

  /** The first few objects, and where the server's history stands. */
  peek(signal: AbortSignal): Promise<Page> {
    return this.page(PAGE_LIMIT.least, undefined, signal);
  }

  /**
   * One consistent list. The server and the pool work on the next page while the caller takes in this one, which it may
   * not keep.
   */
  async *pages(signal: AbortSignal, pool?: RedactionPool): AsyncGenerator<Page> {
    let coming: Promise<Page> | undefined = this.page(PAGE_LIMIT.first, undefined, signal);
    while (coming) {
      const page: Page = await coming;
      const fitting = Math.round((PAGE_BYTES * page.count) / page.bytes.length);
      const limit = Math.min(PAGE_LIMIT.most, Math.max(PAGE_LIMIT.least, fitting));
      coming = page.next === undefined ? undefined : this.page(limit, page.next, signal, pool);
      // It may fail before it is awaited above.
      coming?.catch(() => undefined);
      yield page.redacting ? { ...page, items: withRedacted(page.items, await page.redacting) } : page;
      discard(page.bytes);
    }
  }

  /**
   * Resolves once the server has accepted the watch. An ERROR event is thrown as the ApiError that it describes. While
   * `maySkip` holds, the superseded events of a long batch are not read.
   */
  async watch(
    resourceVersion: string,
    seconds: number,
    signal: AbortSignal,
    maySkip: () => boolean,
  ): Promise<AsyncIterable<WatchBatch>> {
    const query = { watch: 'true', resourceVersion, allowWatchBookmarks: 'true', timeoutSeconds: String(seconds) };
    const path = `${this.path}?${new URLSearchParams(query).toString()}`;
    const chunks = await this.client.stream(path, { signal, isWatch: true, idleMs: seconds * 1000 + WATCH_SLACK_MS });
    return new WatchEvents(new WatchText(chunks), this.type, maySkip).batches();
  }

  private async page(
    limit: number,
    next: string | undefined,
    signal: AbortSignal,
    pool?: RedactionPool,
  ): Promise<Page> {
    const query = new URLSearchParams({ limit: String(limit), ...(next && { continue: next }) });
    const canShrink = limit > PAGE_LIMIT.least;
    let bytes: Buffer;
    try {
      const mostBytes = canShrink ? MOST_PAGE_BYTES : undefined;
      bytes = await this.client.bytes(`${this.path}?${query.toString()}`, { signal, mostBytes });
    } catch (error) {
      if (canShrink && codeOf(error) === 'TOO_LARGE') return this.page(PAGE_LIMIT.least, next, signal);
      throw error;
    }
    const { metadata, items, count } = readPage(bytes, this.type);
    const following = metadata.get('continue').string;
    if (next !== undefined && following === next) throw new TransportError('MALFORMED', 'the same page comes again');
    return {
      items,
      resourceVersion: metadata.get('resourceVersion').string,
      next: following,
      bytes,
      count,
      // The last page is left out, so that a list of two pages starts no thread.
      redacting: following === undefined ? undefined : pool?.redact(bytes, this.type),
    };
  }
}

/**
 * A page outlives the young generation, and so would be held until a full collection, and bring that on. Its memory is
 * moved to a new buffer that nothing holds.
 */
function discard({ buffer }: Buffer): void {
  // Small buffers are parts of a shared pool.
  if (buffer instanceof ArrayBuffer && buffer.byteLength > Buffer.poolSize)
    structuredClone(buffer, { transfer: [buffer] });
}
