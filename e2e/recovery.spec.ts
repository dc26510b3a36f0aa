import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { FaultProxy } from '@/lab/fault-proxy/fault-proxy';
import { apply } from '@/lab/fault-proxy/random-writes';
import { startLab, type Lab } from '@/lab/lab';
import { connect } from '@/lab/writers/writers';
import type { Timeline } from '@/lib/views/timeline/timeline';
import { card, connection, expect, offlineTest as test } from './fixtures';
import { deployApi } from './support/application';

const ROUNDS = 16;
const FREEZE_MS = 5000;

// These break the cluster, so they have one of their own.
let lab: Lab;
test.beforeAll(async () => {
  lab = await startLab({ nodes: 1 });
  await deployApi(lab, 'team');
});
test.afterAll(() => lab.stop());

test('the page recovers by itself from a restart of Driftmap', async ({ page, serve }) => {
  const dashboard = await serve(['--kubeconfig', lab.kubeconfigFor('driftmap')]);
  await page.goto(`${dashboard.url}/map?namespace=team`);
  const api = card(page, 'apps/Deployment/team/api');
  await expect(api).toContainText('2/2 ready');
  const sameDocument = await page.evaluateHandle(() => ({ alive: true }));

  expect(await dashboard.kill()).toBe(0);
  await expect(connection(page)).toHaveAttribute('data-connection', 'stale');
  await expect(api).toBeVisible();
  await lab.kubectl(['scale', '-n', 'team', 'deployment/api', '--replicas=3']);
  await dashboard.start();
  await expect(connection(page)).toHaveAttribute('data-connection', 'live');
  await expect(api).toContainText('3/3 ready');
  expect(await sameDocument.jsonValue()).toEqual({ alive: true });
});

test('after a restart a namespace is drawn from history, as stale, until it has been listed', async ({
  page,
  serve,
}) => {
  const proxy = await FaultProxy.start(lab);
  await lab.kubectl(['create', 'configmap', '-n', 'team', 'before']);
  const dashboard = await serve(['--kubeconfig', proxy.kubeconfigFor('driftmap')]);
  await dashboard.json('/api/v1/timeline');
  await dashboard.kill();
  await lab.kubectl(['delete', 'configmap', '-n', 'team', 'before']);
  await lab.kubectl(['create', 'configmap', '-n', 'team', 'after']);

  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  proxy.inject(({ resource }) => resource === 'configmaps', { type: 'hold', until: () => released });
  const started = dashboard.start();
  await expect.poll(() => dashboard.output().match(/Driftmap is at/g)?.length).toBe(2);
  await page.goto(`${dashboard.url}/map?namespace=team&lens=configuration`);
  await expect(card(page, 'core/ConfigMap/team/before')).toBeVisible();
  await expect(connection(page)).toHaveAttribute('data-connection', 'stale');
  await expect(page.getByRole('alert').filter({ hasText: 'Stale' })).toContainText(
    /Last current .* what history last held/,
  );

  release();
  await started;
  await expect(connection(page)).toHaveAttribute('data-connection', 'live');
  await expect(card(page, 'core/ConfigMap/team/after')).toBeVisible();
  await expect(card(page, 'core/ConfigMap/team/before')).toHaveCount(0);
  await lab.kubectl(['delete', 'configmap', '-n', 'team', 'after']);
  await expect(card(page, 'core/ConfigMap/team/after')).toHaveCount(0);
  await dashboard.kill();
  await proxy.stop();
});

test('with the API server killed the page says stale, and afterwards is live again', async ({ page, serve }) => {
  await lab.kubectl(['create', 'configmap', '-n', 'team', 'doomed']);
  const dashboard = await serve(['--kubeconfig', lab.kubeconfigFor('driftmap')]);
  await page.goto(`${dashboard.url}/map?namespace=team&lens=configuration`);
  await expect(card(page, 'core/ConfigMap/team/doomed')).toBeVisible();

  await lab.killApiServer();
  await expect(connection(page)).toHaveAttribute('data-connection', 'stale');
  await expect(page.getByRole('alert').filter({ hasText: 'Stale' })).toContainText('Last current');
  await expect(card(page, 'core/ConfigMap/team/doomed')).toBeVisible();

  await lab.startApiServer();
  await lab.kubectl(['delete', 'configmap', '-n', 'team', 'doomed']);
  await expect(connection(page)).toHaveAttribute('data-connection', 'live');
  await expect(card(page, 'core/ConfigMap/team/doomed')).toHaveCount(0);
});

test('after a freeze that killed its connections, what changed is shown, and found later', async ({ page, serve }) => {
  const proxy = await FaultProxy.start(lab);
  const dashboard = await serve(['--kubeconfig', proxy.kubeconfigFor('driftmap'), '-n', 'team']);
  await page.goto(`${dashboard.url}/timeline?namespace=team`);
  await expect(connection(page)).toHaveAttribute('data-connection', 'live');

  dashboard.signal('SIGSTOP');
  const frozenAt = Date.now();
  try {
    proxy.blackHole();
    await lab.kubectl(['create', 'configmap', '-n', 'team', 'meanwhile']);
    // The length of the freeze is the input here.
    await expect.poll(() => Date.now() - frozenAt, { intervals: [100] }).toBeGreaterThan(FREEZE_MS);
    await page.clock.setSystemTime(Date.now() + 40_000);
    await expect(connection(page)).toHaveAttribute('data-connection', 'stale');
  } finally {
    dashboard.signal('SIGCONT');
  }
  await expect(page.locator('[data-entry=created]').filter({ hasText: 'meanwhile' })).toContainText('found later');
  await expect(connection(page)).toHaveAttribute('data-connection', 'live');
  const { gaps } = await dashboard.json<Timeline>('/api/v1/timeline');
  expect(gaps).toMatchObject([{ reason: 'stale', kinds: expect.arrayContaining(['core/ConfigMap']) }]);
  expect(gaps[0]?.from).toBeLessThanOrEqual(frozenAt);
  expect(gaps[0]?.to).toBeGreaterThan(frozenAt + FREEZE_MS);
  await dashboard.kill();
  await proxy.stop();
});

// The other faults are in faults.lab.test.ts. This one shows that a full socket is felt through Next.js.
test('a client that stops reading is skipped, and then gets a fresh snapshot', async ({ serve }) => {
  const dashboard = await serve(['--kubeconfig', lab.kubeconfigFor('driftmap'), '-n', 'team']);
  const url = `${dashboard.url}/api/v1/stream?view=frame&selected=core/ConfigMap/team/large`;
  const open = async () => ((await once(get(url), 'response')) as [IncomingMessage])[0].on('error', () => undefined);
  const [stalled, db] = [await open(), await open()];
  const told = { stalled: '', db: '' };
  db.on('data', (chunk) => (told.db += String(chunk)));
  const client = connect(lab);
  const path = '/api/v1/namespaces/team/configmaps/large';
  // More than the kernel's buffers hold.
  for (let round = 0; round <= ROUNDS; round++) {
    const data = { text: `round-${round}-${'x'.repeat(900_000)}` };
    await apply(client, path, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'large' }, data });
    await expect.poll(() => told.db.includes(`round-${round}-`), { intervals: [20] }).toBe(true);
  }
  client.close();
  stalled.on('data', (chunk) => (told.stalled += String(chunk)));
  await expect.poll(() => told.stalled.includes(`round-${ROUNDS}-`)).toBe(true);
  expect(told.stalled.match(/^event: snapshot/gm)?.length).toBeGreaterThan(1);
  expect(told.stalled.includes(`round-${ROUNDS - 1}-`)).toBe(false);
});
