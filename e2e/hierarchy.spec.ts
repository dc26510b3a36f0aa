import { writeFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import { CATEGORIES, CATEGORY_TITLES } from '@/lib/k8s/vocabulary';
import { card, expect, inspector, test } from './fixtures';
import { deployApi } from './support/application';
import { axe } from './support/axe';

const kind = (page: Page, key: string) => page.locator(`[data-kind="${key}"]`);
const rows = (page: Page) => page.getByRole('grid').locator('[data-object-id]');
const row = (page: Page, name: string) => rows(page).filter({ hasText: name });

test('the overview leads to a category, a kind, an object and the map, and Back returns', async ({ page }) => {
  const id = 'apps/Deployment/shop/checkout';
  await page.goto('/?namespace=shop');
  await page.getByRole('region', { name: 'Categories' }).getByRole('link', { name: 'workloads' }).click();
  await expect(page.getByRole('link', { name: 'Open on the map' })).toHaveAttribute(
    'href',
    '/map?namespace=shop&lens=workloads',
  );
  await kind(page, 'apps/Deployment').click();
  await row(page, 'checkout').click();
  await expect(inspector(page)).toContainText('checkout');
  await page.getByRole('link', { name: 'Show checkout on the map' }).click();
  await expect(card(page, id)).toBeVisible();
  await page.goBack();
  await expect(row(page, 'checkout')).toHaveAttribute('aria-selected', 'true');
});

test('counts and rows follow the cluster, and no card moves', async ({ page, context, lab }) => {
  await deployApi(lab, 'counted');
  await page.goto('/hierarchy?namespace=counted');
  const count = (wanted: string) => kind(page, 'core/Pod').getByText(wanted, { exact: true });
  const boxes = () =>
    page
      .locator('[data-kind]')
      .evaluateAll((cards) => cards.map((element) => JSON.stringify(element.getBoundingClientRect())));
  await expect(count('2')).toBeVisible();
  await expect(kind(page, 'batch/CronJob')).toContainText('none');
  const before = await boxes();
  const table = await context.newPage();
  await table.goto('/hierarchy?namespace=counted&kind=core/Pod');
  await expect(rows(table)).toHaveCount(2);
  await lab.kubectl(['-n', 'counted', 'scale', 'deployment/api', '--replicas=4']);
  await expect(rows(table)).toHaveCount(4);
  await expect(count('4')).toBeVisible();
  expect(await boxes()).toEqual(before);
});

test('every diagram fits 1280×720 with no text cut off', async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto('/hierarchy');
  for (const category of [undefined, ...CATEGORIES]) {
    if (category)
      await page.getByRole('navigation', { name: 'Categories' }).getByRole('link', { name: category }).click();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(
      category ? CATEGORY_TITLES[category] : 'Hierarchy',
    );
    await expect(kind(page, 'core/Pod')).toBeVisible();
    const faults = await page.locator('[data-kind][title]').evaluateAll(async (cards) => {
      await document.fonts.ready;
      return cards.flatMap((element) => {
        const { right, bottom } = element.getBoundingClientRect();
        const isCut = [...element.querySelectorAll('span')].some((part) => part.scrollWidth > part.clientWidth);
        return isCut || right > innerWidth || bottom > innerHeight ? [element.getAttribute('data-kind')] : [];
      });
    });
    expect(faults, category).toEqual([]);
  }
});

test('each level passes the accessibility checks', async ({ page }) => {
  for (const query of ['', '?category=security', '?kind=core/Pod&namespace=shop']) {
    await page.goto(`/hierarchy${query}`);
    await expect(page.locator('[data-kind], [data-object-id]').first()).toBeVisible();
    expect((await axe(page).include('main').analyze()).violations).toEqual([]);
  }
});

test('a long table scrolls, sorts and filters from the keyboard', async ({ page, serve }, testInfo) => {
  const items = Array.from({ length: 5000 }, (_, index) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `item-${String(index).padStart(4, '0')}`, namespace: 'bulk' },
  }));
  const file = testInfo.outputPath('bulk.json');
  await writeFile(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const { url } = await serve(['--from', file]);
  await page.goto(`${url}/hierarchy`);
  await expect(kind(page, 'core/Secret')).toContainText('unseen');
  await kind(page, 'core/ConfigMap').click();
  await expect(row(page, 'item-0000')).toBeVisible();
  expect(await rows(page).count()).toBeLessThan(60);

  await page.getByRole('grid').press('End');
  await expect(row(page, 'item-4999')).toBeInViewport();
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await expect(inspector(page)).toContainText('item-4998');
  await page.reload();
  await expect(row(page, 'item-4975')).toBeInViewport();

  await page.getByRole('link', { name: 'namespace' }).click();
  await expect(rows(page).first()).toContainText('item-4999');
  await page.keyboard.press('f');
  await page.keyboard.type('item-123');
  await expect(page.getByText('10 of 5,000 objects')).toBeVisible();
  await page.goBack();
  await expect(page.getByRole('textbox', { name: 'Filter' })).toHaveValue('');
  await expect(row(page, 'item-4975')).toBeInViewport();
});
