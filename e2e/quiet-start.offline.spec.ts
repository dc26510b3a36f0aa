import { expect, offlineTest as test } from './fixtures';

test('the dashboard prints its address and nothing else', async ({ page, demo }) => {
  await page.goto(demo.url);
  await expect(page.getByRole('region', { name: 'Categories' })).toBeVisible();
  expect(demo.output()).toBe(`Driftmap is at ${demo.url}\n`);
});
