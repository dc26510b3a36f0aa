import { test as base, expect, type BrowserContext, type Locator, type Page } from '@playwright/test';
import { startLab, type Lab } from '@/lab/lab';
import { startDashboard, type Dashboard } from './support/dashboard';

export { expect };

type Offline = {
  /** Starts a dashboard that stops with the test. */
  serve: typeof startDashboard;
  /** The dashboard on the demo that all specs share. A test that uses up or stops a server takes `serve`. */
  demo: Dashboard;
  /** Fails the test on an uncaught error, a CSP violation or a request to another host. */
  wellBehaved: undefined;
};

/** Off Linux the printed link carries a key, which a browser needs once. */
async function presentKey(context: BrowserContext, { link, url }: Dashboard): Promise<void> {
  if (link !== url) await context.request.get(link);
}

/** For `*.offline.spec.ts`, which run where the lab cannot. */
export const offlineTest = base.extend<Offline, { demoServer: Dashboard }>({
  demoServer: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, provide) => {
      const dashboard = await startDashboard(['--demo']);
      await provide(dashboard);
      await dashboard.stop();
    },
    { scope: 'worker', timeout: 180_000 },
  ],
  demo: async ({ context, demoServer }, provide) => {
    await presentKey(context, demoServer);
    await provide(demoServer);
  },
  serve: async ({ context }, provide) => {
    const started: Dashboard[] = [];
    await provide(async (...args) => {
      const dashboard = await startDashboard(...args);
      started.push(dashboard);
      await presentKey(context, dashboard);
      return dashboard;
    });
    await Promise.all(started.map((dashboard) => dashboard.stop()));
  },
  wellBehaved: [
    async ({ context }, provide) => {
      const faults: string[] = [];
      context.on('weberror', (error) => faults.push(error.error().message));
      context.on('console', (message) => {
        // Tests that stop a server or ask for what is not there make loads fail on purpose.
        if (message.type() === 'error' && !message.text().startsWith('Failed to load')) faults.push(message.text());
      });
      context.on('request', (request) => {
        if (!/^(http:\/\/127\.0\.0\.1:|blob:|data:)/.test(request.url())) faults.push(`requested ${request.url()}`);
      });
      await provide(undefined);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

/**
 * One lab with the shop, and one dashboard on it, shared by all specs: `page.goto('/map')` goes there.
 * Leave the shop as it is, and make changes in a namespace of the test's own.
 */
export const test = offlineTest.extend<object, { lab: Lab; dashboard: Dashboard }>({
  lab: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, provide) => {
      const lab = await startLab({ shop: true });
      await provide(lab);
      await lab.stop();
    },
    { scope: 'worker', timeout: 300_000 },
  ],
  dashboard: [
    async ({ lab }, provide) => {
      const dashboard = await startDashboard(['--kubeconfig', lab.kubeconfigFor('driftmap')]);
      await provide(dashboard);
      await dashboard.stop();
    },
    { scope: 'worker', timeout: 180_000 },
  ],
  baseURL: ({ dashboard }, provide) => provide(dashboard.url),
});

/** A card or a pod's dot on the map. */
export function card(page: Page, id: string): Locator {
  return page.locator(`.react-flow [data-object-id=${JSON.stringify(id)}]`);
}

export function inspector(page: Page): Locator {
  return page.getByRole('complementary', { name: 'Inspector' });
}

export function connection(page: Page): Locator {
  return page.locator('[data-connection]');
}
