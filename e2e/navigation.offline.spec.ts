import { EventEmitter, once } from 'node:events';
import type { Page } from '@playwright/test';
import { card, expect, inspector, offlineTest as test } from './fixtures';

const WEB = 'apps/Deployment/shop/web';
const time = (page: Page) => page.getByRole('region', { name: 'Time' });

test('Back and Forward draw the page of their URL, also after a reload', async ({ page, demo }) => {
  const row = page.locator('[role=row][data-object-id]').first();
  await page.goto(`${demo.url}/hierarchy`);
  await page.locator('[data-kind="core/Pod"]').first().click();
  await row.click();
  await page.reload();
  await expect(inspector(page)).toBeVisible();
  await page.goBack();
  await page.goBack();
  await page.goForward();
  await row.getByRole('link', { name: /on the map/ }).click();
  await expect(page.locator('.react-flow')).toBeVisible();
  await expect(page).toHaveTitle('Map · Driftmap');
  await page.goBack();
  await expect(row).toBeVisible();
  await expect(page).toHaveTitle('Hierarchy · Driftmap');

  expect((await page.goto(`${demo.url}/nowhere`))?.status()).toBe(404);
  await page.getByRole('link', { name: 'Controllers' }).click();
  await expect(page.getByRole('note')).toContainText('A dash means');
  await expect(page.locator('[data-controller]', { hasText: 'not known' })).toHaveCount(0);
});

test('what belongs to one object stays with it, and Events are on the timeline', async ({ page, demo }) => {
  await page.goto(`${demo.url}/map?focus=${WEB}&selected=${WEB}&tab=logs&container=web&previous=true`);
  await card(page, 'core/Service/shop/web').getByRole('link', { name: 'web', exact: true }).click();
  await expect(page).toHaveURL(/selected=core\/Service\/shop\/web&tab=logs$/);
  await page.goto(`${demo.url}/hierarchy?kind=core/Event`);
  await expect(page.getByRole('link', { name: 'Open the timeline' })).toBeVisible();
});

test('a moment that is loading is marked, and no press of [ is lost', async ({ page, demo }) => {
  const shown = () => time(page).locator('time').getAttribute('datetime');
  await page.goto(`${demo.url}/timeline`);
  await expect(time(page)).toContainText('Drag to rewind');
  const gate = new EventEmitter();
  const released = once(gate, 'open');
  await page.route('**/api/v1/stream?*at=*', (route) => released.then(() => route.continue()));
  await page.keyboard.press('[');
  await expect(time(page).getByRole('status')).toHaveText('loading…');
  await expect(page.locator('[aria-busy=true] main')).toBeVisible();
  gate.emit('open');
  await expect(page.locator('[aria-busy=true]')).toHaveCount(0);

  const start = page.url();
  for (let presses = 0; presses < 3; presses++) {
    const before = await shown();
    await page.keyboard.press('[');
    await expect.poll(shown).not.toBe(before);
  }
  const third = await shown();
  await page.goto(start);
  await expect(time(page).locator('time')).toBeVisible();
  await page.keyboard.type('[[[');
  await expect.poll(shown).toBe(third);

  await page.goto(`${demo.url}/timeline?from=2001-01-01T00:00:00Z&to=2001-01-02T00:00:00Z&show=compare`);
  await expect(page.getByText('No history is kept for 2001-01-01')).toBeVisible();
});

test('on a phone, names and the way back to live are in view', async ({ page, demo }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto(`${demo.url}/hierarchy?kind=apps/Deployment&namespace=shop`);
  const name = page.locator(`[data-object-id="${WEB}"]`).getByText('web', { exact: true });
  for (const text of [
    name,
    page
      .getByRole('button', { name: /^Cluster:/ })
      .locator('span')
      .last(),
  ]) {
    await expect.poll(() => text.evaluate((each) => each.scrollWidth <= each.clientWidth)).toBe(true);
  }
  await page.getByRole('button', { name: /^Previous change/ }).click();
  await expect(page.getByRole('button', { name: 'Back to live' })).toBeInViewport({ ratio: 1 });
});
