import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Tinypool } from 'tinypool';
import type { MaskingSettings } from '@/lib/config/masking';
import { errorMessage } from '@/lib/k8s/text';
import { log } from '@/server/platform/log';
import { packageRoot } from '@/server/platform/package-root';
import type { Redactor } from '@/server/sources/redaction/redactor';
import type { Redacted } from '@/server/sources/source';
import type { ItemType, Received } from './items';

/** One core is the engine's. It cannot take in more than three threads redact. */
const THREADS = Math.min(availableParallelism() - 1, 3);
const IDLE_MS = 2000;
/** A thread keeps nothing between pages, so a larger young generation would only waste memory. */
const LIMITS = { maxYoungGenerationSizeMb: 12 };

export type PageTask = { bytes: Uint8Array; type: ItemType; secret: Uint8Array; settings: MaskingSettings };
/** One entry for each item of `readPage`, in order. An item without one is left to the engine. */
export type RedactedPage = readonly (Redacted | undefined)[];

/** Redacts the pages of large lists on the other cores, ahead of the engine. Its threads run only while it has work. */
export class RedactionPool {
  private pool?: Promise<Tinypool>;
  private isOff: boolean;

  constructor(
    private readonly redactor: Redactor,
    private readonly threads = THREADS,
    private readonly script = join(packageRoot, 'dist/redaction-worker.js'),
  ) {
    this.isOff = threads < 1;
  }

  /** It never rejects, since the engine redacts whatever has not been redacted. */
  async redact(bytes: Buffer, type: ItemType): Promise<RedactedPage> {
    if (this.isOff) return [];
    const { key, settings } = this.redactor;
    try {
      const pool = await (this.pool ??= this.start());
      return (await pool.run({ bytes, type, secret: key.secret, settings } satisfies PageTask)) as RedactedPage;
    } catch (error) {
      this.giveUp(error);
      return [];
    }
  }

  async close(): Promise<void> {
    this.isOff = true;
    await this.pool?.then((pool) => pool.destroy()).catch(() => undefined);
  }

  private giveUp(error: unknown): void {
    if (this.isOff) return;
    // This also rejects the pages that wait.
    void this.close();
    log(`warning: lists are read on one core from now on: ${this.redactor.message(errorMessage(error))}`);
  }

  private async start(): Promise<Tinypool> {
    const { Tinypool } = await import('tinypool');
    const pool = new Tinypool({
      filename: this.script,
      minThreads: 0,
      maxThreads: this.threads,
      // The engine's thread is too busy to hand over each next page at once.
      concurrentTasksPerWorker: 8,
      idleTimeout: IDLE_MS,
      resourceLimits: LIMITS,
      execArgv: [],
    });
    // A thread that cannot start holds no task to reject.
    pool.on('error', (error: unknown) => this.giveUp(error));
    return pool;
  }
}

export function* withRedacted(items: Iterable<Received>, page: RedactedPage): Generator<Received> {
  let index = 0;
  for (const { object, json } of items) yield { object, json, redacted: page[index++] };
}
