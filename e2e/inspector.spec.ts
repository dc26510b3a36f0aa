import type { Lab } from '@/lab/lab';
import { expect, inspector, test } from './fixtures';

async function runPod(lab: Lab, namespace: string, name: string, metadata = '', container = 'image: nginx') {
  await lab.apply(`
{apiVersion: v1, kind: Namespace, metadata: {name: ${namespace}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner, namespace: ${namespace}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: ${name}, namespace: ${namespace}, ${metadata}},
 spec: {serviceAccountName: runner, containers: [{name: app, ${container}}]}}`);
  return `core/Pod/${namespace}/${name}`;
}

const NAMESPACES = ['inspect-impact', 'inspect-logs', 'inspect-faults'];
test.afterAll(({ lab }) => lab.kubectl(['delete', 'namespace', '--ignore-not-found', ...NAMESPACES]));

test('what depends on a Secret follows the cluster, and tells a change from a deletion', async ({ page, lab }) => {
  const db = 'image: nginx, envFrom: [{secretRef: {name: token}}]';
  const first = await runPod(lab, 'inspect-impact', 'first', '', db);
  await lab.kubectl(['-n', 'inspect-impact', 'create', 'secret', 'generic', 'token', '--from-literal=a=b']);
  await page.goto('/?selected=core/Secret/inspect-impact/token&tab=impact');
  const group = (name: string) => inspector(page).getByRole('region', { name });
  await expect(group('Need a restart').locator(`[data-dependent="${first}"]`)).toContainText('envFrom');
  await runPod(lab, 'inspect-impact', 'second', '', db);
  await expect(group('Need a restart').getByRole('listitem')).toHaveCount(2);

  await page.getByRole('button', { name: 'If deleted' }).click();
  await expect(page).toHaveURL(/if=deleted/);
  await page.reload();
  await expect(group('Cannot start again').getByRole('listitem')).toHaveCount(2);
  await page.keyboard.press('Escape');
  await expect(page).toHaveURL(/\/$/);
});

test("a workload's log is followed and searched, and stays put when scrolled", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 400 });
  await page.goto('/?selected=apps/Deployment/shop/web&tab=logs');
  const log = page.getByRole('log');
  const lines = log.getByRole('paragraph');
  const gap = () => log.evaluate((element) => element.scrollHeight - element.scrollTop - element.clientHeight);
  await expect.poll(() => log.evaluate((element) => element.scrollTop)).toBeGreaterThan(50);
  await expect(lines.last()).toBeInViewport();

  await log.hover();
  await page.mouse.wheel(0, -100_000);
  await expect(page.getByRole('button', { name: 'Newest' })).toBeVisible();
  const before = await lines.count();
  await expect.poll(() => lines.count()).toBeGreaterThan(before);
  await expect(lines.first()).toBeInViewport();
  await page.getByRole('button', { name: 'Newest' }).click();
  await expect.poll(gap).toBeLessThan(2);

  await page.getByRole('searchbox').pressSequentially('LOADED');
  await expect(log.locator('mark')).toHaveText(['loaded']);
  await expect(lines).toHaveCount(1);
  const [chosen] = await page.getByRole('combobox', { name: 'Pod' }).selectOption({ index: 1 });
  await expect(page).toHaveURL(new RegExp(`pod=${chosen}.*find=LOADED`));
  await expect(page.getByRole('combobox', { name: 'Pod' })).toHaveValue(chosen!);
});

test('a log carries on after the server restarts, with no line twice', async ({ page, lab, serve }) => {
  const id = await runPod(lab, 'inspect-logs', 'talker');
  const dashboard = await serve(['--kubeconfig', lab.kubeconfig, '-n', 'inspect-logs']);
  await page.goto(`${dashboard.url}/?selected=${id}&tab=logs`);
  const texts = page.getByRole('log').locator('p > span');
  await expect(texts.nth(2)).toBeVisible();
  await dashboard.kill();
  await expect(inspector(page).getByText('Reconnecting…')).toBeVisible();
  const before = await texts.count();
  await dashboard.start();
  await expect.poll(() => texts.count()).toBeGreaterThan(before);
  const shown = await texts.allTextContents();
  expect(shown).toEqual(
    (await lab.kubectl(['-n', 'inspect-logs', 'logs', 'talker'])).split('\n').slice(0, shown.length),
  );
});

test('logs say why there are none, and show the container that crashed', async ({ page, lab }) => {
  const crashing = await runPod(lab, 'inspect-faults', 'crashing', 'annotations: {lab.driftmap/fault: crash}');
  const unpulled = await runPod(lab, 'inspect-faults', 'unpulled', '', 'image: "nginx:nope"');
  await page.goto(`/?selected=${unpulled}&tab=logs`);
  await expect(inspector(page).getByText('The container has not started')).toBeVisible();
  await lab.kubectl(['-n', 'inspect-faults', 'set', 'image', 'pod/unpulled', 'app=nginx']);
  await expect(page.getByRole('log')).toContainText('starting app');
  await inspector(page).getByRole('button', { name: 'Previous' }).click();
  await expect(inspector(page).getByText('There is no previous container')).toBeVisible();
  await page.goto(`/?selected=${crashing}&tab=logs&previous=true`);
  await expect(page.getByRole('log')).toContainText('level=fatal');
});

test('markup in a log stays text', async ({ page }) => {
  // The lab's containers write only their own lines.
  const text = '<img src=x><b>bold</b>';
  await page.route(/\/api\/v1\/logs\?/, (route) =>
    route.fulfill({ body: `event: lines\ndata: ${JSON.stringify([{ text }])}\n\n` }),
  );
  await page.goto('/?selected=apps/Deployment/shop/web&tab=logs&find=<b>');
  await expect(page.getByRole('log')).toHaveText(text);
  await expect(page.getByRole('log').locator('img, b')).toHaveCount(0);
});

test('usage stands against requests or allocatable, and every tab fits at 1280 pixels', async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto('/?selected=core/Node/_/node-1');
  await expect(page.getByRole('group', { name: 'Memory of node-1' })).toContainText(/\d+%allocatable \d+Gi/);
  await page.goto('/?selected=apps/Deployment/shop/web');
  await expect(page.getByRole('region', { name: 'CPU and memory' })).toContainText('summed over 3 pods');
  await expect(page.getByRole('group', { name: 'CPU of web' })).toContainText('request 300m');
  const tops = await inspector(page)
    .getByRole('tab')
    .evaluateAll((tabs) => tabs.map((tab) => tab.getBoundingClientRect().top));
  expect(new Set(tops).size).toBe(1);
});
