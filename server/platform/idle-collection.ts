import { Session } from 'node:inspector/promises';
import { performance } from 'node:perf_hooks';
import { getHeapStatistics } from 'node:v8';

const CHECK_MS = 15_000;
/** The share of its time for which an idle thread may have worked. */
const MOST_BUSY = 0.2;
const LEAST_GROWTH_BYTES = 3e6;
/** A collection stops the thread for a time that grows with the heap. */
const LARGEST_HEAP_BYTES = 200e6;

/**
 * Gives an idle thread's spare heap back to the system. After a first list V8 keeps twice what is in use, and the
 * thread's timers keep it from taking the thread for idle. Only the inspector can ask for a collection that shrinks.
 */
export function collectWhenIdle(isUnused: () => boolean = () => true): void {
  let [usage, collectedTo] = [performance.eventLoopUtilization(), 0];
  const check = async (): Promise<void> => {
    const { utilization } = performance.eventLoopUtilization(usage);
    const size = getHeapStatistics().total_physical_size;
    if (utilization < MOST_BUSY && size - collectedTo > LEAST_GROWTH_BYTES && size < LARGEST_HEAP_BYTES && isUnused()) {
      const session = new Session();
      session.connect();
      await session.post('HeapProfiler.collectGarbage');
      // V8 is still inside the session while it delivers the answer.
      setImmediate(() => session.disconnect());
      collectedTo = getHeapStatistics().total_physical_size;
    }
    usage = performance.eventLoopUtilization();
  };
  setInterval(() => void check(), CHECK_MS).unref();
}
