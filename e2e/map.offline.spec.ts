import { writeFileSync } from 'node:fs';
import { app, node, service } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { card, expect, offlineTest as test } from './fixtures';

const LONG = 'payments-reconciliation-worker-europe-west';
const OBJECTS = [
  node('n29x8'),
  ...app('shop/web', { spec: { nodeName: 'n29x8' } }),
  service('shop/web'),
  ...app(`shop/${LONG}-blue`),
  ...app(`shop/${LONG}-green`),
];

test('a map is filtered and grouped through its URL, and its names can be told apart', async ({
  page,
  serve,
}, info) => {
  writeFileSync(info.outputPath('shop.json'), JSON.stringify(OBJECTS));
  const { url } = await serve(['--from', info.outputPath('shop.json')]);
  await page.goto(`${url}/map?namespace=shop`);
  const [web, blue] = [card(page, 'apps/Deployment/shop/web'), card(page, `apps/Deployment/shop/${LONG}-blue`)];
  await expect(blue.getByText(/^payments.*….*-blue$/)).toBeVisible();
  await expect(blue.getByRole('link', { name: `${LONG}-blue`, exact: true })).toHaveCSS(
    'font-variant-ligatures',
    'none',
  );

  const bar = page.getByRole('group', { name: 'Filter of the map' });
  await page.keyboard.press('f');
  await expect(bar.getByLabel('Labels')).toBeFocused();
  await bar.getByLabel('Labels').fill('app=(');
  await expect(bar).toContainText('not a selector');
  await bar.getByLabel('Labels').fill('app=web');
  await expect(page).toHaveURL(/labels=app%3Dweb/);
  await expect(bar).toContainText('2 cards hidden');
  await expect(web).toBeVisible();
  await expect(blue).toHaveCount(0);
  await bar.getByRole('link', { name: 'terminating' }).click();
  await expect(page.getByText('Nothing passes the filter')).toBeVisible();
  await page.goBack();

  await page.getByRole('button', { name: 'Group', exact: true }).click();
  await page.getByRole('menuitemradio', { name: 'By Node' }).click();
  await expect(page.locator('[data-frame]')).toHaveText([/Node n29x8/]);
  await bar.getByRole('button', { name: 'Remove the filter' }).click();
  await expect(page).toHaveURL(/namespace=shop&group=node$/);
  await expect(page.locator('[data-frame]')).toHaveCount(2);
});
