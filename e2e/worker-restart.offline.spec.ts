import { connection, expect, offlineTest as test } from './fixtures';

/** Makes SIGUSR2 kill the dashboard's worker threads. */
const KILLER = `process.on('worker', (worker) => process.once('SIGUSR2', () => worker.terminate()));`;

test("a page turns stale when its cluster's worker dies, and recovers by itself", async ({ page, serve }) => {
  const env = { NODE_OPTIONS: `--import="data:text/javascript,${encodeURIComponent(KILLER)}"` };
  const dashboard = await serve(['--demo'], { env });
  await page.goto(dashboard.url);
  const light = connection(page);
  await expect(light).toHaveAttribute('data-connection', 'recording');
  dashboard.signal('SIGUSR2');
  await expect(light).toHaveAttribute('data-connection', 'stale');
  await expect(light).toHaveAttribute('data-connection', 'recording');
  expect(dashboard.output()).toContain('the worker thread of demo stopped, and will be restarted');
});
