import type { Finding } from '@/lib/k8s/wire';
import { runCli } from '@/server/cli/testing/run-cli';
import { expect, test } from './fixtures';
import { deployApi } from './support/application';

test('a baseline saved on the page shows drift live, in the API and in check', async ({ page, lab, dashboard }) => {
  await deployApi(lab, 'based');
  await page.goto('/drift?namespace=based');
  await expect(page.getByText('Compared 3 objects')).toBeVisible();
  const save = async () => {
    await page.getByRole('button', { name: 'Save baseline' }).click();
    await page.getByRole('textbox', { name: 'Name' }).fill('before');
    await page.keyboard.press('Enter');
  };
  await save();
  await expect(page).toHaveURL(/baseline=before/);
  await expect(page.getByText('with baseline before')).toBeVisible();
  await expect(page.getByText('No divergence and no drift')).toBeVisible();

  await lab.kubectl(['patch', '-n', 'based', 'configmap/api-config', '-p', '{"data":{"mode":"slow"}}']);
  // Pods that keep the old value would become a finding of their own.
  await lab.kubectl(['delete', '-n', 'based', 'pods', '--all']);
  await lab.kubectl(['rollout', 'status', '-n', 'based', 'deployment/api']);
  await lab.kubectl(['delete', '-n', 'based', 'service/api']);
  await expect(page.locator('[data-field="data.mode"]')).toContainText(/changed by kubectl-patch.*Baseline.*fast/);
  await expect(page.getByText('It was deleted since the baseline.')).toBeVisible();

  const served = await dashboard.json<{ findings: Finding[] }>('/api/v1/findings?namespace=based&baseline=before');
  const source = ['--kubeconfig', lab.kubeconfigFor('driftmap'), '--data-dir', dashboard.dataDir, '-n', 'based'];
  const checked = await runCli(['check', '--baseline', 'before', '-o', 'json', ...source]);
  const rules = served.findings.filter(({ posture }) => !posture).map(({ rule }) => rule);
  expect([checked.code, rules, JSON.parse(checked.stdout)]).toEqual([1, ['drift', 'drift'], served]);

  await save();
  await page.getByRole('button', { name: 'Replace it' }).click();
  await expect(page.getByText('No divergence and no drift')).toBeVisible();

  await page.getByRole('button', { name: 'Baseline: From before' }).click();
  await page.getByRole('option', { name: 'From declarations' }).click();
  await expect(page.locator('[data-field="data.mode"]')).toContainText('Declared');
  await page.goBack();
  await page.getByRole('button', { name: 'Delete this baseline' }).click();
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await expect(page).not.toHaveURL(/baseline=/);
  expect(await dashboard.json('/api/v1/baselines')).toEqual({ baselines: [] });
  await lab.kubectl(['delete', 'namespace', 'based', '--wait=false']);
});

test('only the page itself, or a script that sends JSON, may change baselines', async ({ dashboard }) => {
  const status = async (method: string, path: string, headers: Record<string, string>, name = 'scripted') =>
    (await fetch(`${dashboard.url}/api/v1/${path}`, { method, headers, body: JSON.stringify({ name }) })).status;
  const json = { 'content-type': 'application/json' };
  expect(await status('POST', 'baselines', { 'content-type': 'text/plain' })).toBe(403);
  expect(await status('POST', 'baselines', { ...json, origin: 'http://localhost:1' })).toBe(403);
  expect(await status('PUT', 'baselines', json)).toBe(405);
  expect(await status('POST', 'findings', json)).toBe(405);
  expect(await status('POST', 'baselines', json, '../up')).toBe(400);
  expect(await status('POST', 'baselines', json, 'long'.repeat(2000))).toBe(413);
  expect(await status('POST', 'baselines', json)).toBe(201);
  expect(await status('POST', 'baselines', json)).toBe(409);
  expect(await status('DELETE', 'baselines?name=scripted', {})).toBe(403);
  expect(await status('DELETE', 'baselines?name=scripted', json)).toBe(200);
  expect(await status('DELETE', 'baselines?name=scripted', json)).toBe(404);
});
