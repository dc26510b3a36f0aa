import { writeFile } from 'node:fs/promises';
import { PROD, STAGING } from '@/lib/analysis/diff/testing/environment';
import { expect, offlineTest as test } from './fixtures';

test('two namespaces are chosen, compared, filtered and swapped, all in the URL', async ({ page, serve }, info) => {
  const file = info.outputPath('both.yaml');
  await writeFile(file, `${STAGING}\n---\n${PROD.replace('web:1', 'web:2').replace('name: uploads', 'name: files')}`);
  const { url } = await serve(['--from', file, '--complete']);
  await page.goto(new URL('/drift?namespace=staging', url).href);
  await page.getByRole('navigation', { name: 'Drift views' }).getByRole('link', { name: 'Compare' }).click();
  await expect(page.getByText('Choose two sides to compare')).toBeVisible();
  await expect(page.getByRole('navigation', { name: 'Pages', exact: true }).locator('[aria-current]')).toHaveText(
    'Drift',
  );

  await page.getByRole('group', { name: 'Right side' }).getByRole('button', { name: 'Namespace: staging' }).click();
  await page.getByRole('option', { name: 'prod' }).click();
  await expect(
    page.getByText('1 object differs, 1 object is only in staging and 1 object is only in prod.'),
  ).toBeVisible();
  await expect(page.locator('[data-workload]').first()).toContainText(/web:1.*web:2/);
  await expect(page.locator('[data-difference=only-left]')).toHaveText([/uploads/]);

  await page.getByRole('button', { name: 'Swap the sides' }).click();
  await expect(page.locator('[data-field]')).toHaveText([/image.*web:2.*web:1/]);
  await page.getByRole('textbox', { name: 'Filter' }).fill('uploads');
  await expect(page.locator('[data-difference]')).toHaveText([/uploads/]);
  await page.goBack();
  await expect(page.locator('[data-field]')).toHaveText([/image.*web:1.*web:2/]);

  await page.goto(new URL('/compare?left=namespace=typo&right=namespace=prod', url).href);
  await expect(page.getByText('No object can be seen in a namespace called typo')).toBeVisible();
});
