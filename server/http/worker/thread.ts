import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { BirpcReturn } from 'birpc';
import type { OperationCall } from '@/server/engine/clusters';
import { log, stackOf } from '@/server/platform/log';
import { packageRoot } from '@/server/platform/package-root';
import { SourceError } from '@/server/sources/source-error';
import { connect, type WorkerCalls } from './protocol';

const ENTRY = join(packageRoot, 'dist', 'cluster-worker.js');

/** Stdin can be read only once, so it is kept for a restarted worker. */
let stdinSoFar: Buffer[] | undefined;

/** One run of a cluster's worker thread, and the main thread's end of its responses. */
export class Thread {
  readonly calls: BirpcReturn<WorkerCalls, object>;
  /** Resolves with the reason for the exit. */
  readonly exited: Promise<string>;
  /** The ids of the requests whose responses have not ended. */
  readonly requests = new Set<number>();
  private lastId = 0;

  constructor(readsStdin: boolean) {
    // Without `resourceLimits`, a worker's heap may grow as large as the main thread's, and --max-old-space-size applies.
    const worker = new Worker(ENTRY, { execArgv: [], stdin: readsStdin });
    if (worker.stdin) {
      for (const chunk of stdinSoFar ?? []) worker.stdin.write(chunk);
      if (stdinSoFar === undefined) process.stdin.on('data', (chunk: Buffer) => stdinSoFar?.push(chunk));
      stdinSoFar ??= [];
      process.stdin.pipe(worker.stdin);
    }
    this.calls = connect<WorkerCalls>(worker, {});
    worker.on('error', (error) => log(`error: a cluster's worker thread failed: ${stackOf(error)}`));
    this.exited = new Promise((resolve) => {
      worker.once('exit', (code) => {
        if (worker.stdin) process.stdin.unpipe(worker.stdin);
        this.calls.$close(new SourceError({ message: "The cluster's worker thread has stopped." }));
        resolve(`exit code ${code}`);
      });
    });
  }

  async respond(call: OperationCall, signal: AbortSignal): Promise<Response> {
    signal.throwIfAborted();
    const { calls, requests } = this;
    const id = ++this.lastId;
    const forget = (): boolean => {
      signal.removeEventListener('abort', cancel);
      return requests.delete(id);
    };
    const cancel = (): void => {
      if (forget()) calls.cancel(id).catch(() => undefined);
    };
    const fail = (error: unknown): never => {
      cancel();
      throw error;
    };
    requests.add(id);
    signal.addEventListener('abort', cancel);
    const { body, ...head } = await calls.respond(id, call).catch(fail);
    if (body) forget();
    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      // The stream must fail, not end, for the page to turn stale. An AbortError makes Next break it without logging.
      const chunk = await calls
        .read(id)
        .catch((error: unknown) => fail(calls.$closed ? AbortSignal.abort().reason : error));
      if (chunk) controller.enqueue(chunk);
      else {
        cancel();
        controller.close();
      }
    };
    return new Response(body ?? new ReadableStream({ pull, cancel }, { highWaterMark: 0 }), head);
  }

  /** Resolves when the thread has exited, and so has delivered the last of its log. */
  async close(): Promise<void> {
    if (!this.calls.$closed) await this.calls.close().finally(() => this.exited);
  }
}
