import { Session } from 'node:inspector/promises';
import { availableParallelism } from 'node:os';
import { performance } from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/**
 * In percent: how far a heap grows beyond what is in use before V8 collects it. Left alone, that is up to 300. During a
 * large first list nearly everything survives, so frequent collections would cost a quarter of the time for nothing.
 */
const GROWTH = { usual: 25, listing: 100 };
const CHECK_MS = 15_000;
/** The highest event loop utilization at which a thread counts as idle. */
const MOST_BUSY = 0.2;
const LEAST_GROWTH_BYTES = 3e6;
/** A collection stops the thread for a time that grows with the heap. */
const LARGEST_HEAP_BYTES = 200e6;

/** It applies to every thread of the process. */
export function setHeapGrowth(phase: keyof typeof GROWTH): void {
  setFlagsFromString(`--heap-growing-percent=${GROWTH[phase]}`);
}

/** V8 shares each minor collection among five threads. With two cores they mostly wait for one another. */
export function fitCollectorToCores(): void {
  if (availableParallelism() <= 2) setFlagsFromString('--no-parallel-scavenge');
}

/** Collects this thread's garbage and returns the space to the system, which only the inspector can ask for. */
export async function shrinkHeap(): Promise<void> {
  const session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  // Disconnect later, since V8 is still using the session while it delivers the response.
  setImmediate(() => session.disconnect());
}

/**
 * Returns an idle thread's unused heap to the operating system. After a first list V8 keeps twice the live size, and
 * timers prevent its own idle collection. Only the inspector can request a collection that shrinks the heap.
 */
export function collectWhenIdle(isUnused: () => boolean = () => true): void {
  let [usage, collectedTo] = [performance.eventLoopUtilization(), 0];
  const check = async (): Promise<void> => {
    const { utilization } = performance.eventLoopUtilization(usage);
    const size = getHeapStatistics().total_physical_size;
    if (utilization < MOST_BUSY && size - collectedTo > LEAST_GROWTH_BYTES && size < LARGEST_HEAP_BYTES && isUnused()) {
      await shrinkHeap();
      collectedTo = getHeapStatistics().total_physical_size;
    }
    usage = performance.eventLoopUtilization();
  };
  setInterval(() => void check(), CHECK_MS).unref();
}
