// Takes the pictures in docs/images, from the lab's shop after a bad change.
import { chromium } from '@playwright/test';
import { join } from 'node:path';
import { startDashboard } from '@/e2e/support/dashboard';
import { startLab } from '@/lab/lab';
import { packageRoot } from '@/server/platform/package-root';
import { findBrowser, QUIET_FLAGS } from './browser.js';

const WEB = 'apps/Deployment/shop/web';
const PICTURES = { map: { path: `/map?focus=${WEB}&selected=${WEB}`, shows: '[data-cause]' } };

const lab = await startLab({ shop: true });
const dashboard = await startDashboard(['--kubeconfig', lab.kubeconfigFor('driftmap')]);
const browser = await chromium.launch({ executablePath: findBrowser(), args: QUIET_FLAGS });
try {
  const env = [{ name: 'PUBLIC_URL', valueFrom: { configMapKeyRef: { name: 'web-settings', key: 'url' } } }];
  const patch = { spec: { template: { spec: { containers: [{ name: 'web', env }] } } } };
  await lab.kubectl(['patch', '-n', 'shop', 'deployment/web', '-p', JSON.stringify(patch)]);
  for (const colorScheme of ['light', 'dark'] as const) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 810 }, deviceScaleFactor: 1.5, colorScheme });
    await page.goto(`${dashboard.url}/map?focus=${WEB}`);
    await page.waitForSelector('[data-presence=missing]');
    await page.waitForSelector(`[data-object-id="${WEB}"][data-state=degraded]`);
    for (const [name, { path, shows }] of Object.entries(PICTURES)) {
      await page.goto(dashboard.url + path);
      await page.waitForSelector(shows, { state: 'attached' });
      const file = join(packageRoot, 'docs', 'images', `${name}-${colorScheme}.png`);
      await page.screenshot({ path: file, animations: 'disabled' });
    }
  }
} finally {
  await Promise.all([browser.close(), dashboard.stop(), lab.stop()]);
}
