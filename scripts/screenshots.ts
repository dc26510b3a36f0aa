// Takes the pictures in docs/images, from the demo.
import { chromium } from '@playwright/test';
import { join } from 'node:path';
import { startDashboard } from '@/e2e/support/dashboard';
import { packageRoot } from '@/server/platform/package-root';
import { findBrowser, QUIET_FLAGS, UNHINTED } from './browser.js';

const REVIEWS = 'apps/Deployment/shop/reviews';
const PICTURES = {
  overview: { path: '/', shows: '[data-incident]' },
  map: { path: `/map?focus=${REVIEWS}&selected=${REVIEWS}`, shows: '[data-cause]' },
  releases: { path: '/releases', shows: ':text("shop-staging")' },
  drift: { path: '/drift?show=drift', shows: '[data-restore]' },
  preview: { path: '/preview?delete=core/Secret/shop/postgres-credentials', shows: '.react-flow [data-change]' },
};
/** The pages that are only a short list. */
const HEIGHTS: Partial<Record<string, number>> = { releases: 560, drift: 560 };

const dashboard = await startDashboard(['--demo']);
const browser = await chromium.launch({ executablePath: findBrowser(), args: [...QUIET_FLAGS, UNHINTED] });
try {
  const page = await browser.newPage({ deviceScaleFactor: 1.25, reducedMotion: 'reduce' });
  await page.goto(dashboard.link);
  await page.getByRole('button', { name: 'Pause', exact: true }).click();
  for (const [name, { path, shows }] of Object.entries(PICTURES)) {
    await page.setViewportSize({ width: 1440, height: HEIGHTS[name] ?? 810 });
    await page.goto(dashboard.url + path);
    await page.waitForSelector(shows, { state: 'attached' });
    for (const colorScheme of ['light', 'dark'] as const) {
      await page.emulateMedia({ colorScheme });
      const file = join(packageRoot, 'docs', 'images', `${name}-${colorScheme}.png`);
      await page.screenshot({ path: file, animations: 'disabled' });
    }
  }
} finally {
  await Promise.all([browser.close(), dashboard.stop()]);
}
