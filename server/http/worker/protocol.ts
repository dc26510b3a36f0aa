import type { MessagePort, Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import type { Problem } from '@/lib/k8s/source-event';
import type { SourceInfo } from '@/lib/k8s/source-info';
import type { OperationCall } from '@/server/engine/clusters';
import type { ClusterTotals } from '@/server/http/metrics/cluster-totals';
import { SourceError } from '@/server/sources/source-error';

/** The calls that carry responses. The main thread chooses each request's `id`. */
export type ResponseCalls = {
  /** Without `body`, the body is a stream. */
  respond(
    id: number,
    call: OperationCall,
  ): Promise<{ status: number; headers: [string, string][]; body?: Uint8Array<ArrayBuffer> }>;
  /** A stream's next chunk, or undefined at its end. Chunks are pulled, which gives backpressure. */
  read(id: number): Promise<Uint8Array | undefined>;
  cancel(id: number): Promise<void>;
};

/** All that the main thread asks of a cluster's worker. */
export type WorkerCalls = ResponseCalls & {
  /** Sets the source up without connecting. `pinned` are the settings that make a restart choose the same source. */
  open(settings: object): Promise<{ info: SourceInfo; pinned: object }>;
  start(): Promise<void>;
  /** Resolves when the first list is done, has failed, or makes no progress. */
  endOfTurn(): Promise<void>;
  /** `baseUrl` is the dashboard's address, which alerts link to. */
  startAlerts(baseUrl: string): void;
  logFirstSync(): Promise<void>;
  isReady(): boolean;
  totals(): Promise<ClusterTotals>;
  /** Flushes history. The thread then exits. */
  close(): Promise<void>;
};

/** birpc puts an error in `e`. Structured cloning would drop a SourceError's class and its fix. */
type Message = { e?: unknown; problem?: Problem };

export function connect<Remote extends object>(port: MessagePort | Worker, local: object): BirpcReturn<Remote, object> {
  return createBirpc<Remote, object>(local, {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on('message', listener),
    serialize: ({ e, ...rest }: Message) =>
      e instanceof SourceError ? { ...rest, problem: e.problem } : { ...rest, e },
    deserialize: (message: Message) =>
      message.problem ? { ...message, e: new SourceError(message.problem) } : message,
    // A quiet stream's `read` may wait for any length of time.
    timeout: -1,
  });
}
