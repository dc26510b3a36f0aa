import type { Controller } from '@/lib/analysis/controllers/types';
import { expect, inspector, offlineTest as test } from './fixtures';

test('a controller opens on its reach, and leads to the chain of control of what it writes', async ({ page, demo }) => {
  await page.goto(`${demo.url}/controllers?namespace=shop`);
  await expect(page.locator('[data-controller="kubelet"]')).toHaveAttribute('data-liveness', 'alive');
  await expect(page.locator('[data-controller^="kubectl"]')).toHaveCount(0);

  const row = page.locator('[data-controller="statefulset-controller"]');
  await row.getByRole('link').press('Enter');
  await expect(page).toHaveURL(/controller=statefulset-controller/);
  await expect(row.getByRole('row').filter({ hasText: 'statefulsets.apps/status' })).toContainText('StatefulSet');
  await expect(row.getByRole('row').filter({ hasText: 'pods/finalizers' })).toContainText('not seen');
  await expect(row.getByRole('region', { name: 'What it writes' })).toContainText('status.readyReplicas');

  await row.getByRole('link', { name: 'postgres-0', exact: true }).click();
  const advice = 'This Pod follows StatefulSet postgres. Change that StatefulSet in the manifest';
  await expect(inspector(page).getByRole('region', { name: 'Chain of control' })).toContainText(advice);
  await page.goto(`${demo.url}/map?focus=core/Pod/shop/postgres-0&lens=ownership`);
  await expect(page.getByRole('region', { name: 'Chain of control on the map' })).toContainText(advice);

  const { controllers } = await demo.json<{ controllers: Controller[] }>('/api/v1/controllers?namespace=shop');
  expect(controllers.find(({ name }) => name === 'statefulset-controller')?.identity?.namespace).toBe('kube-system');
});
