import { expect, inspector, offlineTest as test } from './fixtures';

test('a recording says that it has no logs', async ({ page, demo }) => {
  await page.goto(`${demo.url}/?selected=apps/Deployment/shop/web&tab=logs`);
  await expect(inspector(page).getByText('A recording has no logs')).toBeVisible();
});
