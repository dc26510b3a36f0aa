import { setMaxListeners } from 'node:events';
import { schemaOfOpenApi } from '@/lib/k8s/schemas/openapi';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import type { Emit } from '@/server/sources/source';

/** A dead aggregated API never answers, and must not hold up a first sync for long. */
const TIMEOUT_MS = 10_000;
const RETRY_MS = 60_000;
const MOST_BYTES = 64 << 20;

/**
 * Fetches the cluster's OpenAPI schema for the requested API versions. The fallback is `lib/k8s/schemas/built-in.json`.
 */
export class SchemaFeed {
  /** When each version may be asked for again. */
  private readonly askedUntil = new Map<string, number>();
  private readonly fetching = new Set<Promise<void>>();

  constructor(
    private readonly client: Pick<ClusterClient, 'json'>,
    private readonly emit: Emit,
    private readonly signal: AbortSignal,
  ) {
    // Each API version's request adds a listener to the signal.
    setMaxListeners(0, signal);
  }

  want(apiVersion: string): void {
    if ((this.askedUntil.get(apiVersion) ?? 0) > performance.now() || this.signal.aborted) return;
    this.askedUntil.set(apiVersion, Infinity);
    const fetched = this.fetch(apiVersion).finally(() => this.fetching.delete(fetched));
    this.fetching.add(fetched);
  }

  /** Call after a reconnect, since the API server may have been upgraded meanwhile. */
  forget(): void {
    this.askedUntil.clear();
  }

  async idle(): Promise<void> {
    while (this.fetching.size > 0) await Promise.all(this.fetching);
  }

  private async fetch(apiVersion: string): Promise<void> {
    const path = `/openapi/v3/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
    try {
      const document = await this.client.json(path, {
        signal: this.signal,
        timeoutMs: TIMEOUT_MS,
        mostBytes: MOST_BYTES,
      });
      this.emit({ type: 'schema', apiVersion, schema: schemaOfOpenApi(document) });
    } catch {
      this.askedUntil.set(apiVersion, performance.now() + RETRY_MS);
    }
  }
}
