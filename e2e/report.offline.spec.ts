import { readFileSync } from 'node:fs';
import { runCli } from '@/server/cli/testing/run-cli';
import { expect, offlineTest as test } from './fixtures';

test('the report downloads from the Controllers page, and is one file with no script', async ({ page, demo }) => {
  await page.goto(`${demo.url}/controllers?namespace=shop`);
  await page.getByRole('button', { name: 'Report' }).click();
  const downloading = page.waitForEvent('download');
  await page.getByRole('menuitem', { name: /^HTML/ }).press('Enter');
  const download = await downloading;
  expect(download.suggestedFilename()).toMatch(/^demo-\w+\.html$/);

  await page.goto('about:blank');
  await page.setContent(readFileSync(await download.path(), 'utf8'));
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Ownership report: demo');
  await expect(page.getByText('It is limited to shop')).toBeVisible();
  await expect(page.locator('script, link, img, [src]')).toHaveCount(0);
  const sections = await page.getByRole('heading', { level: 2 }).allInnerTexts();
  const { stdout } = await runCli(['report', '--demo', '-n', 'shop']);
  expect(stdout.match(/(?<=^## ).*/gm)).toEqual(sections);
});
