import type { Page } from '@playwright/test';
import { formatDuration } from '@/lib/k8s/text';
import type { ChangePage } from '@/lib/views/timeline/timeline';
import { card, connection, expect, inspector, test } from './fixtures';
import { deployApi } from './support/application';

const scrubber = (page: Page) => page.getByRole('region', { name: 'Time', exact: true });
const atOf = (page: Page) => new URL(page.url()).searchParams.get('at');

test('changes arrive live with their fields and writers, and can be filtered, compared and exported', async ({
  page,
  lab,
}) => {
  await deployApi(lab, 'timed', 1);
  await lab.kubectl(['create', 'configmap', '-n', 'timed', 'doomed']);
  await page.goto('/timeline?namespace=timed');
  await expect(page.locator('[data-entry=created]').filter({ hasText: 'doomed' })).toBeVisible();
  const from = new Date().toISOString();

  await lab.kubectl(['patch', '-n', 'timed', 'configmap/api-config', '-p', '{"data":{"mode":"<slow>"}}']);
  await lab.kubectl(['delete', '-n', 'timed', 'configmap/doomed']);
  await lab.kubectl(['set', 'image', '-n', 'timed', 'deployment/api', 'api=example.com/api:2']);
  const edit = page.locator('[data-entry=changed]').filter({ hasText: 'api-config' });
  await expect(edit).toContainText(/by kubectl-patch.*data\.mode\s*fast → <slow>/);

  const rollout = page.locator('[data-entry=rollout]').filter({ hasText: 'example.com/api:2' });
  await expect(rollout.locator('[data-entry]')).toHaveCount(0);
  await rollout.getByRole('button', { name: 'Steps of the rollout' }).click();
  await expect(rollout.locator('[data-entry=created]').filter({ hasText: 'Pod' })).toBeVisible();

  await page.getByRole('button', { name: 'Manager: All managers' }).click();
  await page.getByRole('option', { name: 'kubectl-patch' }).click();
  await expect(page.locator('[data-entry]')).toHaveText([/api-config/]);

  await page.goto(`/timeline?namespace=timed&show=compare&from=${from}`);
  await expect(page).toHaveURL(/\/compare\?namespace=timed&left=at/);
  await expect(page.locator('[data-difference=only-left]')).toHaveText([/doomed/]);
  await expect(page.locator('[data-workload]')).toContainText(/now: →\s*example\.com\/api:2/);
  await expect(page.locator('[data-difference=changed] [data-field="data.mode"]')).toContainText(/fast.*now: <slow>/);

  await page.goto(`/timeline?namespace=timed&from=${from}`);
  await page.getByRole('button', { name: 'Export recording' }).click();
  await expect(page.getByRole('dialog')).toContainText('still holds ConfigMap data and env values');
  const href = new URL((await page.getByRole('link', { name: 'Download' }).getAttribute('href'))!, page.url());
  expect([href.pathname, Date.parse(href.searchParams.get('from')!)]).toEqual(['/api/v1/recording', Date.parse(from)]);
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download' }).click();
  expect(await (await download).failure()).toBeNull();

  await page.goto('/timeline?namespace=timed');
  await page.locator('[data-entry=deleted]').getByRole('link', { name: 'ConfigMap doomed' }).click();
  await expect(card(page, 'core/ConfigMap/timed/doomed')).toBeVisible();
  await inspector(page).getByRole('tab', { name: 'History' }).click();
  await expect(inspector(page).getByRole('listitem')).toContainText([
    /After the moment/,
    /deleted/,
    /Up to the moment/,
    /created/,
  ]);
});

test('rewinding redraws the map in place, and is one step for Back', async ({ page, lab, dashboard }) => {
  const [api, service] = ['apps/Deployment/rewound/api', 'core/Service/rewound/api'];
  await deployApi(lab, 'rewound', 1);
  await page.goto(`/map?focus=${api}&selected=${api}`);
  await expect(card(page, service)).toBeVisible();
  // Steps go by whole seconds, so the deletion needs a later one than the creation.
  const second = () => Math.floor(Date.now() / 1000);
  await expect.poll(second).toBeGreaterThan(second());
  await lab.kubectl(['delete', '-n', 'rewound', 'service/api']);
  await expect(card(page, service)).toHaveCount(0);
  const deleted = (await dashboard.json<ChangePage>(`/api/v1/changes?object=${service}`)).entries.find(
    ({ type }) => type === 'deleted',
  )!;
  const viewport = await page.locator('.react-flow__viewport').elementHandle();
  const place = () => viewport.evaluate((element) => [element.isConnected, element.getAttribute('style')]);
  const entries = () => page.evaluate(() => history.length);
  const [placeBefore, entriesBefore] = [await place(), await entries()];

  await expect(async () => {
    const before = atOf(page);
    await page.keyboard.press('[');
    await expect.poll(() => atOf(page)).not.toBe(before);
    expect(Date.parse(atOf(page)!)).toBeLessThan(deleted.at);
  }).toPass({ intervals: [0] });
  await expect(card(page, service)).toBeVisible();
  await expect(connection(page)).toHaveText('past');
  expect(await place()).toEqual(placeBefore);
  expect(await entries()).toBe(entriesBefore + 1);

  const { object } = await dashboard.json<{ object: { metadata: { creationTimestamp: string } } }>(
    `/api/v1/object?id=${api}`,
  );
  const age = formatDuration(Date.parse(atOf(page)!) - Date.parse(object.metadata.creationTimestamp));
  await expect(inspector(page)).toContainText(`· ${age} old`);

  await scrubber(page).getByLabel('Speed').selectOption('10');
  await scrubber(page).getByRole('button', { name: 'Play' }).click();
  await expect(card(page, service)).toHaveCount(0);
  await expect(connection(page)).toHaveText('live');
  expect(await place()).toEqual(placeBefore);
  expect(await entries()).toBe(entriesBefore + 1);

  const slider = page.getByRole('slider', { name: 'Moment' });
  await slider.press('Home');
  await expect(page.getByText('Deployment api is not here')).toBeVisible();
  await scrubber(page).getByRole('button', { name: 'Back to live' }).click();
  await expect(card(page, api)).toBeVisible();
  const track = (await slider.boundingBox())!;
  await page.mouse.move(track.x + track.width * 0.8, track.y + 10);
  await page.mouse.down();
  await page.mouse.move(track.x + track.width * 0.3, track.y + 10, { steps: 10 });
  await page.mouse.up();
  await slider.press('ArrowLeft');
  await expect(connection(page)).toHaveText('past');
  // The thumb is at rest once the address has caught up with it.
  await expect
    .poll(async () => (await scrubber(page).locator('time').getAttribute('datetime')) === atOf(page))
    .toBe(true);
  await page.goBack();
  await expect(connection(page)).toHaveText('live');
});

test('a time outside history says so, and leads back to live', async ({ page }) => {
  await page.goto('/drift?namespace=shop&at=2001-01-01T00:00:00Z');
  await expect(page.getByText('No history is kept for 2001-01-01T00:00:00Z')).toBeVisible();
  await page.getByRole('main').getByRole('link', { name: 'Back to live' }).click();
  await expect(page).toHaveURL('/drift?namespace=shop');
  await expect(page.getByRole('heading', { name: 'Drift' })).toBeVisible();
});

test('a time not watched is a gap, and what changed in it is found later', async ({ page, lab, serve }) => {
  await lab.kubectl(['create', 'namespace', 'unwatched']);
  const own = await serve(['--kubeconfig', lab.kubeconfigFor('driftmap'), '-n', 'unwatched']);
  await page.goto(`${own.url}/timeline?namespace=unwatched`);
  await expect(scrubber(page)).toBeVisible();
  await own.kill();
  await lab.kubectl(['create', 'configmap', '-n', 'unwatched', 'meanwhile']);
  await own.start();
  await expect(page.locator('[data-entry=created]').filter({ hasText: 'meanwhile' })).toContainText('found later');
  await expect(page.getByRole('list', { name: 'Changes' })).toContainText('Driftmap was not running');

  const chart = page.getByRole('img', { name: /^Activity/ });
  const { x, y, width } = (await chart.locator('[data-gap=stopped]').boundingBox())!;
  await page.mouse.move(x + width * 0.3, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.6, y + 10);
  await page.mouse.up();
  await expect(page).toHaveURL(/from=.*&to=/);
});
