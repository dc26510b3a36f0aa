import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from './engine';

const CHECK_MS = 1500;
/** Limits in checks: `stalled` for a reachable cluster that sends no objects, and `all` for the whole initial list. */
const MOST_CHECKS = { stalled: 10, all: 120 };

/**
 * Clusters do their initial lists one at a time. Resolves when the next may start, which is early if this one is
 * unreachable or waiting for a sign-in.
 */
export async function endOfTurn(engine: Engine): Promise<void> {
  const synced = engine.firstSync().then(() => true);
  for (let [checks, stalled] = [0, 0]; checks < MOST_CHECKS.all && stalled < MOST_CHECKS.stalled; checks++) {
    const [usage, applied] = [performance.eventLoopUtilization(), engine.applied.upsert];
    if (await Promise.race([synced, sleep(CHECK_MS, false)])) return;
    // On a busy thread, a lack of progress is not the cluster's fault.
    const hasWaited = performance.eventLoopUtilization(usage).utilization < 0.5;
    if (hasWaited && !engine.source.api?.lastHeardAt) return;
    stalled = hasWaited && engine.applied.upsert === applied ? stalled + 1 : 0;
  }
}
