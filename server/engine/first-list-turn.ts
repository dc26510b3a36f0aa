import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from './engine';

const CHECK_MS = 1500;
/** How long a cluster that has answered may bring no object, and how long any turn may last. */
const MOST_CHECKS = { stalled: 10, all: 120 };

/** Resolves when the next cluster may begin its first list. One that is dead, or waits for a sign-in, soon gives way. */
export async function endOfTurn(engine: Engine): Promise<void> {
  const synced = engine.firstSync().then(() => true);
  for (let [checks, stalled] = [0, 0]; checks < MOST_CHECKS.all && stalled < MOST_CHECKS.stalled; checks++) {
    const [usage, applied] = [performance.eventLoopUtilization(), engine.applied.upsert];
    if (await Promise.race([synced, sleep(CHECK_MS, false)])) return;
    // A thread that is short of CPU has not been kept waiting by its cluster.
    const hasWaited = performance.eventLoopUtilization(usage).utilization < 0.5;
    if (hasWaited && !engine.source.api?.lastHeardAt) return;
    stalled = hasWaited && engine.applied.upsert === applied ? stalled + 1 : 0;
  }
}
