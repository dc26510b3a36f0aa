import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Figures } from '@/bench/figures';
import { bareList } from '@/bench/floor';
import { heapReporting, measureHeap } from '@/bench/heap';
import { cpuMs, megabytes } from '@/bench/process-usage';
import { whenShown, withTab, type Stage } from '@/bench/stage';
import { startDashboard, type Dashboard } from '@/e2e/support/dashboard';
import type { Lab } from '@/lab/lab';

const POLL_MS = 50;
const QUIET = { forMs: 1000, cpuMs: 100 };

type Started = { dashboard: Dashboard; figures: Figures };

/** The quicker of two bare lists, in ms. The first also warms the API server's caches. */
export async function measureFloor(lab: Lab): Promise<number> {
  return Math.min((await bareList(lab.client, 'gzip')).ms, (await bareList(lab.client, 'identity')).ms);
}

/** Starts the production build, with history on and a browser watching the first sync. */
export function measureStart({ lab, browser, command }: Omit<Stage, 'dashboard'>, floor: number): Promise<Started> {
  const heapFolder = mkdtempSync(join(lab.folder, 'heap-'));
  const options = { ready: false, command, env: heapReporting(heapFolder) };
  return withTab(browser, async (page) => {
    const start = Date.now();
    const dashboard = await startDashboard(['--kubeconfig', lab.kubeconfigFor('driftmap')], options);
    const firstMap = async (): Promise<number> => {
      await page.goto(`${dashboard.url}/map`, { waitUntil: 'commit' });
      return whenShown(page, '.react-flow__node');
    };
    const [shown, { ready, syncCpuMs }] = await Promise.all([firstMap(), whenReady(dashboard)]);
    await whenQuiet(dashboard);
    const figures = {
      floorList: floor / 1000,
      sync: (ready - start) / 1000,
      syncRatio: (ready - start) / floor,
      written: (Date.now() - QUIET.forMs - start) / 1000,
      syncCpu: syncCpuMs / 1000,
      writtenCpu: cpuMs(dashboard) / 1000,
      firstScreen: (shown - start) / 1000,
      rss: megabytes(dashboard),
    };
    // Last, because the collection takes CPU and shrinks the RSS.
    const { heapUsed, external, threads } = await measureHeap(dashboard, heapFolder);
    return { dashboard, figures: { ...figures, serverHeap: heapUsed, external, threads } };
  });
}

/** Until it is ready and has answered with all its findings. */
export async function whenReady(dashboard: Dashboard): Promise<{ ready: number; syncCpuMs: number }> {
  while (!(await fetch(`${dashboard.url}/readyz`)).ok) await sleep(POLL_MS);
  await dashboard.json('/api/v1/findings');
  return { ready: Date.now(), syncCpuMs: cpuMs(dashboard) };
}

/** History may still be writing the first list. */
export async function whenQuiet(dashboard: Dashboard): Promise<void> {
  let before = -Infinity;
  while (cpuMs(dashboard) - before > QUIET.cpuMs) {
    before = cpuMs(dashboard);
    await sleep(QUIET.forMs);
  }
}
