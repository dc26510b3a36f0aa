// Takes the pictures in docs/images, from the demo. With names as arguments, it takes only those.
import { chromium, type Page } from '@playwright/test';
import { join } from 'node:path';
import { startDashboard } from '@/e2e/support/dashboard';
import { overHttp } from '@/server/http/mcp/testing/client';
import { packageRoot } from '@/server/platform/package-root';
import { findBrowser, QUIET_FLAGS, UNHINTED } from './browser.js';

const REVIEWS = 'apps/Deployment/shop/reviews';
const PICTURES = {
  overview: { path: '/', shows: '[data-incident]' },
  map: { path: `/map?focus=${REVIEWS}&selected=${REVIEWS}`, shows: '[data-cause]' },
  releases: { path: '/releases', shows: ':text("shop-staging")' },
  drift: { path: '/drift?show=drift', shows: '[data-restore]' },
  timeline: { path: '/timeline?namespace=shop', shows: ':text("Incident opened")' },
  assistant: { path: `/map?focus=${REVIEWS}&selected=${REVIEWS}`, shows: '[data-cause]' },
  preview: { path: '/preview?delete=core/Secret/shop/postgres-credentials', shows: '.react-flow [data-change]' },
};
/** The pages that are only a short list. */
const HEIGHTS: Partial<Record<string, number>> = { releases: 560, drift: 560 };
/** The inspector's incident, without the bars above and below it. */
const ASSISTANT_CLIP = { x: 0, y: 88, width: 1440, height: 566 };

/** Covers the map with what an assistant is told, so that the text stands beside the inspector. */
async function showToolAnswer(page: Page, url: string): Promise<void> {
  const assistant = await overHttp(url);
  const answer = await assistant.text('explain_object', { object: 'deploy/reviews', namespace: 'shop' });
  await assistant.client.close();
  // The link would otherwise show this run's random port.
  const text = `> explain_object deploy/reviews\n\n${answer.replaceAll(url, 'http://127.0.0.1:4380')}`;
  await page
    .getByRole('complementary')
    .last()
    .evaluate((inspector, text) => {
      const panel = document.body.appendChild(document.createElement('pre'));
      const { left, top } = inspector.getBoundingClientRect();
      panel.style.cssText = `position: fixed; inset: ${top}px 0 0; z-index: 999; width: ${left}px; padding: 20px 28px;
      white-space: pre-wrap; font: 13.5px/1.6 monospace; background: #14171c; color: #e3e6eb`;
      for (const line of text.split('\n')) {
        const row = panel.appendChild(document.createElement('div'));
        row.textContent = line || ' ';
        // A labelled row wraps under its own text.
        if (/^[a-z ]{9} /.test(line)) row.style.cssText = 'padding-left: 10ch; text-indent: -10ch';
      }
    }, text);
}

const wanted = process.argv.slice(2);
const dashboard = await startDashboard(['--demo']);
const browser = await chromium.launch({ executablePath: findBrowser(), args: [...QUIET_FLAGS, UNHINTED] });
try {
  const page = await browser.newPage({ deviceScaleFactor: 1.25, reducedMotion: 'reduce' });
  await page.goto(dashboard.link);
  await page.getByRole('button', { name: 'Pause', exact: true }).click();
  for (const [name, { path, shows }] of Object.entries(PICTURES)) {
    if (wanted.length > 0 && !wanted.includes(name)) continue;
    await page.setViewportSize({ width: 1440, height: HEIGHTS[name] ?? 810 });
    await page.goto(dashboard.url + path);
    await page.waitForSelector(shows, { state: 'attached' });
    if (name === 'assistant') await showToolAnswer(page, dashboard.url);
    for (const colorScheme of ['light', 'dark'] as const) {
      await page.emulateMedia({ colorScheme });
      const file = join(packageRoot, 'docs', 'images', `${name}-${colorScheme}.png`);
      await page.screenshot({
        path: file,
        animations: 'disabled',
        clip: name === 'assistant' ? ASSISTANT_CLIP : undefined,
      });
    }
  }
} finally {
  await Promise.all([browser.close(), dashboard.stop()]);
}
