import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { PAGES } from '@/components/navigation/pages';
import { binding, configMap, documents } from '@/server/engine/viewers/testing/tenants';
import { card, connection, expect, test } from './fixtures';

type Kubeconfig = { clusters: { name: string; cluster: object }[]; contexts: object[] };

const BEHIND_PROXY = ['--auth', 'proxy', '--trusted-proxy', '127.0.0.1/32'];

test('a viewer gets the namespace that RBAC gives them, and loses it on the open page', async ({
  page,
  lab,
  serve,
}) => {
  await lab.kubectl(['create', 'namespace', 'walled']);
  await lab.apply(documents(configMap('walled', 'walled-garden'), binding('eve', 'walled', 'view', 'User eve')));
  const { url } = await serve(['--kubeconfig', lab.kubeconfigFor('driftmap'), '--no-history', ...BEHIND_PROXY]);
  const textFor = async (headers: Record<string, string>, path: string) =>
    (await fetch(url + path, { headers })).text();
  const fay = { 'X-Forwarded-User': 'fay', 'X-Forwarded-Groups': 'clerks' };
  await page.setExtraHTTPHeaders(fay);
  await page.goto(`${url}/map?namespace=shop`);
  const notice = page.getByText('You may not see anything in this cluster');
  await expect(notice).toBeVisible();
  await expect(page.getByText('The user fay (in 1 group: clerks)')).toBeVisible();

  await lab.apply(binding('clerks', 'shop', 'view', 'Group clerks'));
  const cart = card(page, 'apps/Deployment/shop/cart');
  try {
    await expect(cart).toBeVisible();
    await expect(connection(page)).toHaveText('live· your view');
    const other = await page.context().newPage();
    await other.setExtraHTTPHeaders(fay);
    await other.goto(`${url}/?namespace=walled`);
    await expect(other.getByText('This namespace is outside your view')).toBeVisible();
    await other.close();
    expect(await textFor({ 'X-Forwarded-User': 'eve' }, '/api/v1/graph')).toContain('walled-garden');
    for (const path of [...PAGES.map((each) => each.path), '/metrics', '/api/v1/graph']) {
      expect(await textFor(fay, path), path).not.toContain('walled');
    }
  } finally {
    await lab.kubectl(['-n', 'shop', 'delete', 'rolebinding', 'clerks']);
  }
  await expect(notice).toBeVisible();
  await expect(cart).toBeHidden();
  await expect(connection(page)).toHaveAttribute('data-connection', 'no access');
  await lab.kubectl(['delete', 'namespace', 'walled', '--wait=false']);
});

test('search results and the answers of the inspector go with the right that they rest on', async ({
  page,
  lab,
  serve,
}) => {
  const rights = [binding('hal', 'shop', 'view', 'User hal'), binding('hal', 'monitoring', 'view', 'User hal')];
  await lab.apply(documents(...rights));
  const { url } = await serve(['--kubeconfig', lab.kubeconfigFor('driftmap'), '--no-history', ...BEHIND_PROXY]);
  await page.setExtraHTTPHeaders({ 'X-Forwarded-User': 'hal' });
  const search = page.getByRole('dialog', { name: 'Search' });
  const withdraw = (namespace: string) =>
    lab.kubectl(['-n', namespace, 'delete', 'rolebinding', 'hal', '--ignore-not-found']);
  try {
    await page.goto(`${url}/?selected=core/ConfigMap/shop/catalog-config&tab=impact`);
    const dependent = page.locator('[data-dependent="apps/Deployment/shop/catalog"]');
    await expect(dependent).toBeVisible();
    await page.keyboard.press('/');
    await search.getByRole('combobox').fill('deploy/');
    await expect(search.getByRole('option', { name: /catalog/ })).toBeVisible();

    await withdraw('shop');
    await expect(search.getByRole('option', { name: /catalog/ })).toHaveCount(0);
    await expect(search.getByRole('option', { name: /metrics-server/ })).toBeVisible();
    await expect(dependent).toHaveCount(0);

    await withdraw('monitoring');
    await expect(search.getByRole('status')).toContainText('may list nothing');
    await expect(search.getByRole('option')).toHaveCount(0);
  } finally {
    await Promise.all(['shop', 'monitoring'].map(withdraw));
  }
});

test('two tabs show two clusters, beside a dead one', async ({ context, lab, serve }) => {
  const config = parse(readFileSync(lab.kubeconfigFor('driftmap'), 'utf8')) as Kubeconfig;
  // The same address under a path that it does not serve stands for a dead cluster.
  config.clusters.push({ name: 'dead', cluster: { ...config.clusters[0]!.cluster, server: `${lab.server}/gone` } });
  for (const [name, cluster] of [
    ['second', 'lab'],
    ['dead', 'dead'],
    ['private', 'lab'],
  ]) {
    config.contexts.push({ name, context: { cluster, user: 'driftmap' } });
  }
  const kubeconfig = join(lab.folder, 'several.kubeconfig');
  writeFileSync(kubeconfig, stringify(config));
  await lab.apply(binding('gil', null, 'view', 'User gil'));
  const more = ['--also-context', 'second', '--also-context', 'dead'];
  const { url } = await serve(['--kubeconfig', kubeconfig, '-n', 'shop', '--no-history', ...more, ...BEHIND_PROXY]);
  await context.setExtraHTTPHeaders({ 'X-Forwarded-User': 'gil' });
  const [first, second] = [await context.newPage(), await context.newPage()];

  await second.goto(`${url}/map?cluster=dead`);
  await expect(second.getByText('dead does not answer when asked what you may see')).toBeVisible();
  await first.goto(`${url}/map?namespace=shop`);
  await expect(card(first, 'apps/Deployment/shop/cart')).toBeVisible();
  await second.getByRole('button', { name: /^Cluster/ }).click();
  await expect(second.getByRole('option')).toHaveText(['lab', 'second', 'dead']);
  await second.getByRole('option', { name: 'second' }).click();
  await expect(card(second, 'core/Namespace/_/shop')).toBeVisible();
  await expect(second.getByRole('button', { name: /^Cluster/ })).toContainText('second');
  await expect(first.getByRole('button', { name: /^Cluster/ })).toContainText('lab');
  expect((await context.request.get(`${url}/api/v1/graph?cluster=private`)).status()).toBe(404);
  await lab.kubectl(['delete', 'clusterrolebinding', 'gil']);
});
