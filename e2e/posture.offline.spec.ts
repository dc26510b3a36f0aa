import { writeFileSync } from 'node:fs';
import { runCli } from '@/server/cli/testing/run-cli';
import { expect, inspector, offlineTest as test } from './fixtures';
import { axe } from './support/axe';

function make(apiVersion: string, kind: string, path: string, rest: object, metadata: object = {}) {
  const [name, namespace] = path.split('/').reverse();
  return { apiVersion, kind, metadata: { name, namespace, ...metadata }, ...rest };
}

function app(path: string, replicas = 1, more: object = {}) {
  const name = path.split('/')[1];
  const labels = { app: name };
  const spec = { containers: [{ name: 'app', image: 'app' }], ...more };
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'StatefulSet', name }];
  return [
    make('apps/v1', 'StatefulSet', path, { spec: { replicas, template: { metadata: { labels }, spec } } }),
    ...Array.from({ length: replicas }, (_, index) =>
      make('v1', 'Pod', `${path}-${index}`, { spec }, { labels, ownerReferences }),
    ),
  ];
}

const items = [
  make('v1', 'Namespace', 'shop', {}, { labels: { 'pod-security.kubernetes.io/enforce': 'baseline' } }),
  ...app('shop/web', 6, { hostPID: true }),
  ...app('shop/cart'),
  ...app('kube-system/dns'),
  make('v1', 'Service', 'shop/cart', { spec: { selector: { app: 'cart' }, ports: [{ port: 443 }] } }),
  make('networking.k8s.io/v1', 'NetworkPolicy', 'shop/from-web', {
    spec: {
      podSelector: { matchLabels: { app: 'cart' } },
      ingress: [{ from: [{ podSelector: { matchLabels: { app: 'web' } } }] }],
    },
  }),
];

test('posture has its own section, and answers whether A can reach B', async ({ page, serve }, info) => {
  const file = info.outputPath('cluster.json');
  writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const source = ['--from', file, '--complete'];
  const dashboard = await serve(source);
  const checked = await runCli(['check', '-o', 'json', '--include-system', ...source]);
  expect(await dashboard.json('/api/v1/findings?includeSystem=true')).toEqual(JSON.parse(checked.stdout));

  await page.goto(`${dashboard.url}/controllers?section=posture`);
  const violations = page.getByRole('region', { name: 'Pods that violate their Pod Security level' });
  const uncovered = page.getByRole('region', { name: 'Pods that no NetworkPolicy covers' }).getByRole('listitem');
  await expect(violations).toContainText('spec.template.spec.hostPID must be false');
  await expect(violations).toContainText('T1611');
  await expect(uncovered).toHaveCount(1);
  await page.getByRole('checkbox', { name: "Include Kubernetes' own components" }).click();
  await expect(uncovered).toHaveCount(2);
  await page.getByRole('textbox', { name: 'Filter' }).fill('web-5');
  await expect(uncovered).toHaveCount(1);
  await expect(violations.getByRole('link', { name: 'web-5' })).toBeVisible();

  const form = page.getByRole('region', { name: 'Can A reach B?' });
  const ask = async (sender: string) => {
    await form.getByLabel('From').fill(sender);
    await form.getByRole('combobox', { name: 'To' }).fill('svc/cart');
    await page.keyboard.press('Enter');
  };
  await ask('sts/wbe');
  await expect(form).toContainText('Nothing called "sts/wbe" can be seen');
  await ask('sts/web');
  await expect(form).toContainText('StatefulSet shop/web can reach Service shop/cart on 443/TCP');
  await ask('sts/dns');
  await expect(form.locator('[data-verdict=denied]')).toContainText('from-web isolates the receiver');
  await page.goBack();
  await expect(form.getByLabel('From')).toHaveValue('sts/web');
  await expect(form).toContainText('spec.ingress[0].from[0]');
  expect((await axe(page).include('main').analyze()).violations).toEqual([]);
  await form.getByRole('link', { name: 'NetworkPolicy from-web' }).click();
  await expect(inspector(page)).toContainText('from-web');
});
