import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { card, connection, expect, inspector, offlineTest as test } from './fixtures';

test('with no kubeconfig at all, the demo plays and is marked as a recording', async ({ page, serve }) => {
  const dashboard = await serve([]);
  await page.goto(`${dashboard.url}/map?namespace=shop`);
  await expect(connection(page)).toHaveText('recording');
  await expect(card(page, 'apps/Deployment/shop/web')).toBeVisible();
  expect(dashboard.output()).toContain('There is no kubeconfig');
});

test('an unreachable cluster gives the cause and the fix, never the demo', async ({ page, serve }, info) => {
  const placeholder = createServer().listen(0, '127.0.0.1');
  await once(placeholder, 'listening');
  const server = `https://127.0.0.1:${(placeholder.address() as AddressInfo).port}`;
  await once(placeholder.close(), 'close');
  const kubeconfig = info.outputPath('kubeconfig');
  const contexts = ['one', 'two'].map((name) => ({ name, context: { cluster: 'gone', user: 'me' } }));
  const config = {
    'current-context': 'one',
    contexts,
    clusters: [{ name: 'gone', cluster: { server } }],
    users: [{ name: 'me', user: { token: 'x' } }],
  };
  writeFileSync(kubeconfig, JSON.stringify(config));

  const dashboard = await serve([], { env: { KUBECONFIG: kubeconfig }, ready: false });
  await page.goto(dashboard.url);
  await expect(connection(page)).toHaveAttribute('data-connection', 'unreachable');
  await expect(page.getByRole('main')).toContainText('Cannot read one');
  await expect(page.getByRole('main')).toContainText(/refused/i);
  expect((await fetch(`${dashboard.url}/readyz`)).status).toBe(503);
  expect((await fetch(`${dashboard.url}/healthz`)).status).toBe(200);

  await page.keyboard.press('/');
  await page.getByRole('dialog').getByRole('combobox').fill('web');
  await expect(page.getByRole('dialog').getByRole('status')).toContainText(/refused/i);
  await page.keyboard.press('Escape');

  await page.getByRole('button', { name: 'Cluster: one' }).click();
  await page.getByRole('option', { name: 'two' }).click();
  await expect(page.getByRole('main')).toContainText('Cannot read two');
});

test('files open beside a bad one, and what they lack is unseen unless they are complete', async ({
  page,
  serve,
}, info) => {
  const [good, bad] = [info.outputPath('pod.yaml'), info.outputPath('bad.yaml')];
  const pod =
    'apiVersion: v1\nkind: Pod\nmetadata: { name: job }\nspec: { containers: [{ name: c, envFrom: [{ secretRef: { name: keys } }] }] }';
  writeFileSync(good, pod);
  writeFileSync(bad, 'kind: Pod\nmetadata: [\n');
  const secret = card(page, 'core/Secret/default/keys');

  await page.goto(`${(await serve(['--from', good, '--from', bad])).url}/map?focus=core/Pod/default/job`);
  await expect(card(page, 'core/Pod/default/job')).toHaveAttribute('data-state', 'unknown');
  await expect(secret).toContainText('unseen');
  await expect(page.getByRole('alert').filter({ hasText: 'could not be read' })).toContainText(/bad\.yaml:\d/);

  await page.goto(`${(await serve(['--from', good, '--complete'])).url}/map?focus=core/Pod/default/job`);
  await expect(secret).toHaveCSS('border-top-style', 'dashed');
  await secret.click();
  await expect(inspector(page)).toContainText('does not exist');
});
