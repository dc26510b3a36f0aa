import type { Figures } from '@/bench/figures';
import { HOME } from '@/bench/probe';
import { withTab, type Stage } from '@/bench/stage';
import { whenReady, whenQuiet } from './start';

const PATIENCE_MS = 600_000;

/** Stops the dashboard and starts it on its history, until a namespace's map has drawn every application whole. */
export async function measureRestart({ dashboard, browser }: Stage): Promise<Figures> {
  await dashboard.kill();
  const restart = await withTab(browser, async (page) => {
    const start = performance.now();
    await dashboard.start();
    await page.goto(`${dashboard.url}/map?namespace=${HOME}`, { waitUntil: 'commit' });
    // A half listed namespace has cards too. With this light, the page shows history's copy or the whole live one.
    await page.waitForFunction(
      () =>
        document.querySelector('[data-connection=stale], [data-connection=live]') &&
        document.querySelector('.react-flow__node'),
      undefined,
      { timeout: PATIENCE_MS, polling: 50 },
    );
    return (performance.now() - start) / 1000;
  });
  await whenReady(dashboard);
  await whenQuiet(dashboard);
  return { restart };
}
