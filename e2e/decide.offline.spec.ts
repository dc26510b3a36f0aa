import { writeFileSync } from 'node:fs';
import { expect, offlineTest as test } from './fixtures';

test('drift is adopted as a patch, or accepted until that is withdrawn', async ({ page, serve }, info) => {
  const [live, desired] = [info.outputPath('live.yaml'), info.outputPath('desired.yaml')];
  const manifest = (mode: string) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, namespace: shop}\ndata:\n  mode: ${mode}\n`;
  writeFileSync(live, manifest('sale'));
  writeFileSync(desired, manifest('usual # by day'));
  const { url } = await serve(['--from', live, '--desired', desired]);

  await page.goto(`${url}/drift`);
  await page.getByText('Adopt', { exact: false }).click();
  await expect(page.getByLabel('Patch', { exact: true })).toContainText('+  mode: sale # by day');

  await page.getByRole('button', { name: 'Accept…' }).click();
  await page.getByLabel('Reason').fill('<b>Sale</b> week');
  await page.keyboard.press('Enter');
  await expect(page.getByText('No divergence and no drift')).toBeVisible();

  await page.goto(url);
  await page.getByRole('link', { name: '1 accepted' }).click();
  await expect(page.locator('[data-accepted]')).toContainText(/<b>Sale<\/b> week.*Accepted.* until /);
  await page.getByRole('button', { name: 'Withdraw' }).click();
  await expect(page.getByText('Nothing is accepted')).toBeVisible();
});
