import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { errorMessage } from '@/lib/k8s/text';
import { packageRoot } from '@/server/platform/package-root';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { StoreError, type Answer, type Call, type Operations, type StoreSettings } from './protocol';

/** A worker cannot load TypeScript, so `npm run dev` and the tests use the built one too. */
const WORKER = join(packageRoot, 'dist', 'history-worker.js');

/** The worker keeps nothing between calls, so a larger nursery would only be memory spent. */
const LIMITS = { maxYoungGenerationSizeMb: 12 };

type Pending = { resolve(result: unknown): void; reject(error: StoreError): void };

/** One cluster's history and baselines, behind a thread of their own. Calls are answered in order, or with a StoreError. */
export class Store {
  private worker?: Worker;
  private readonly pending = new Map<number, Pending>();
  private calls = 0;
  private isClosed = false;

  /** `stem` is the path of the files without their endings. Without one, all is kept in memory. */
  constructor(
    private readonly redactor: Redactor,
    readonly stem?: string,
  ) {}

  call<Name extends keyof Operations>(
    name: Name,
    ...args: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    if (this.isClosed) return Promise.reject(new StoreError('failed', 'it has been closed'));
    const worker = (this.worker ??= this.start());
    const id = ++this.calls;
    worker.ref();
    worker.postMessage({ id, name, args } satisfies Call);
    return new Promise((resolve, reject) => this.pending.set(id, { resolve, reject }));
  }

  /** Resolves once the files are let go of. */
  async close(): Promise<void> {
    const { worker } = this;
    const exited = worker && new Promise((resolve) => worker.once('exit', resolve));
    if (worker) this.call('close').catch(() => undefined);
    this.isClosed = true;
    await exited;
  }

  /** If the thread dies, the next call starts another. */
  private start(): Worker {
    const { key, settings } = this.redactor;
    const workerData: StoreSettings = { stem: this.stem, secret: key.secret, settings };
    const worker = new Worker(WORKER, { workerData, execArgv: [], resourceLimits: LIMITS });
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
