import { expect, offlineTest as test } from './fixtures';
import { panel } from './support/learn';

test('the demo says that a story is playing, which can be paused and restarted', async ({ page, serve }) => {
  const dashboard = await serve(['--demo']);
  const bar = page.getByRole('region', { name: 'Demo' });
  await page.goto(`${dashboard.url}/learn?tour=incident&step=renamed`);
  await expect(bar.getByRole('status')).toHaveText('A story is playing');
  await expect(panel(page).getByRole('status')).toContainText('no step called “renamed”');

  await bar.getByRole('button', { name: 'Pause' }).click();
  await expect(bar.getByRole('status')).toHaveText('The story is paused');
  await expect(bar.getByRole('button', { name: 'Play' })).toBeVisible();

  await Promise.all([page.waitForEvent('load'), bar.getByRole('button', { name: 'Restart' }).click()]);
  await expect(bar.getByRole('status')).toHaveText('A story is playing');
  await expect(panel(page)).toContainText('Deployment reviews in shop is degraded');
  expect(dashboard.output()).not.toContain('error');
});
