import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { MaskingSettings } from '@/lib/config/masking';
import { errorMessage } from '@/lib/k8s/text';
import { packageRoot } from '@/server/platform/package-root';
import type { Redactor } from '@/server/sources/redaction/redactor';
import type { HistoryStore } from './history-store';
import { StoreError } from './protocol';

/** The worker keeps nothing between calls, so a larger young generation would only waste memory. */
const LIMITS = { maxYoungGenerationSizeMb: 12 };

/** The worker needs the digest key and the masking settings to mask older content. `url` is PostgreSQL's. */
export type ThreadSettings = { location?: string; url?: string; secret: Uint8Array; settings: MaskingSettings };
export type Call = { id: number; name: string; args: unknown[] };
export type Answer = { id: number; result?: unknown; fault?: Pick<StoreError, 'code' | 'message'> };

/** A worker cannot load TypeScript, so `entry` is a file in `dist`, also for `npm run dev` and the tests. */
export function storeInThread(
  entry: string,
  { key, settings }: Redactor,
  location?: string,
  url?: string,
): HistoryStore {
  const thread = new StoreThread(join(packageRoot, 'dist', entry), { location, url, secret: key.secret, settings });
  // Without `then`, a promise that resolves to the store would take it for another promise.
  const own: Record<string, unknown> = { location, close: () => thread.close(), then: undefined };
  return new Proxy(own as HistoryStore, {
    get: (_, name: string) => (name in own ? own[name] : (...args: unknown[]) => thread.call(name, args)),
  });
}

class StoreThread {
  private worker?: Worker;
  private readonly pending = new Map<number, { resolve(result: unknown): void; reject(error: StoreError): void }>();
  private calls = 0;
  private isClosed = false;

  constructor(
    private readonly path: string,
    private readonly workerData: ThreadSettings,
  ) {}

  call(name: string, args: unknown[]): Promise<unknown> {
    if (this.isClosed) return Promise.reject(new StoreError('failed', 'it has been closed'));
    const worker = (this.worker ??= this.start());
    const id = ++this.calls;
    worker.ref();
    worker.postMessage({ id, name, args } satisfies Call);
    return new Promise((resolve, reject) => this.pending.set(id, { resolve, reject }));
  }

  async close(): Promise<void> {
    const { worker } = this;
    const exited = worker && new Promise((resolve) => worker.once('exit', resolve));
    if (worker) this.call('close', []).catch(() => undefined);
    this.isClosed = true;
    await exited;
  }

  /** If the thread dies, the next call starts another. */
  private start(): Worker {
    const worker = new Worker(this.path, { workerData: this.workerData, execArgv: [], resourceLimits: LIMITS });
    let cause = 'its thread stopped';
    worker.on('message', ({ id, result, fault }: Answer) => {
      const pending = this.pending.get(id);
      this.pending.delete(id);
      if (this.pending.size === 0 && !this.isClosed) worker.unref();
      if (fault) pending?.reject(new StoreError(fault.code, fault.message));
      else pending?.resolve(result);
    });
    worker.on('error', (error) => (cause = errorMessage(error)));
    worker.on('exit', () => {
      this.worker = undefined;
      for (const pending of this.pending.values()) pending.reject(new StoreError('failed', cause));
      this.pending.clear();
    });
    return worker;
  }
}
