import type { Page } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { patch } from '@/server/sources/desired/testing/tools';
import { card, expect, inspector, test } from './fixtures';
import { deployApi } from './support/application';

async function expectPasted(page: Page, text: string) {
  await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible();
  await page.getByLabel('Filter').press('ControlOrMeta+v');
  await expect(page.getByLabel('Filter')).toHaveValue(text);
  await page.getByLabel('Filter').clear();
}

test('a hand edit shows live with both values and its writer, and the command on the page restores it', async ({
  page,
  lab,
}) => {
  await deployApi(lab, 'edited');
  await page.context().grantPermissions(['clipboard-write', 'clipboard-read']);
  await page.goto('/drift?namespace=edited');
  await expect(page.getByText('No divergence and no drift')).toBeVisible();
  await expect(page.getByText('Compared 3 objects')).toBeVisible();

  await lab.kubectl(['patch', '-n', 'edited', 'configmap/api-config', '-p', '{"data":{"mode":"it\'s <slow>"}}']);
  const field = page.locator('[data-field="data.mode"]');
  await expect(field).toContainText('changed by kubectl-patch');
  await expect(field.getByText('fast', { exact: true })).toBeVisible();
  await expect(field.getByText("it's <slow>", { exact: true })).toBeVisible();
  const command = await field.locator('[data-restore]').innerText();
  await field.getByRole('button', { name: 'Copy the command' }).click();
  await expectPasted(page, command);
  // As over plain HTTP from another machine.
  await page.evaluate(async () => {
    await navigator.clipboard.writeText('something else');
    Object.defineProperty(window, 'isSecureContext', { value: false });
    Object.defineProperty(navigator, 'clipboard', { value: undefined });
  });
  await field.getByRole('button', { name: 'Copy the command' }).click();
  await expectPasted(page, command);

  await page.getByLabel('Filter').fill('helm');
  await expect(page.getByText('Nothing matches the filter')).toBeVisible();
  await page.getByLabel('Filter').fill('kubectl-patch');
  await page.getByRole('link', { name: 'ConfigMap api-config' }).click();
  await expect(inspector(page)).toContainText('Not as declared');
  await inspector(page).getByRole('tab', { name: 'YAML' }).click();
  await expect(inspector(page).locator('[data-manager=kubectl-patch]')).toContainText('mode:');

  await page.goto('/map?namespace=edited');
  const mark = card(page, 'apps/Deployment/edited/api').locator('[data-drift]');
  await expect(mark).toBeVisible();
  // It is a person who runs it. Under the dashboard's own credentials the audit log would put the write down to Driftmap.
  expect(command).toContain(lab.kubeconfigFor('driftmap'));
  execFileSync('sh', ['-c', command.replace(lab.kubeconfigFor('driftmap'), lab.kubeconfig)], { env: lab.env });
  await expect(mark).toHaveCount(0);
});

test('edits that depend on each other get one command, and a Secret gets a sentence', async ({ page, lab }) => {
  await lab.kubectl(['create', 'namespace', 'ported']);
  await lab.apply(`
{ apiVersion: v1, kind: Service, metadata: { name: web, namespace: ported }, spec: { ports: [{ name: http, port: 80 }] } }
---
{ apiVersion: v1, kind: Secret, metadata: { name: keys, namespace: ported }, stringData: { key: one } }`);
  await lab.kubectl([
    '-n',
    'ported',
    ...patch('service/web', [{ op: 'replace', path: '/spec/ports/0/port', value: 8000 }]),
  ]);
  await lab.kubectl(['-n', 'ported', ...patch('secret/keys', { stringData: { key: 'two' } })]);
  await page.goto('/drift?namespace=ported&selected=core/Service/ported/web&tab=drift');
  const entry = (name: string) => page.getByRole('article').filter({ has: page.getByRole('link', { name }) });
  await expect(entry('Secret keys')).toContainText('Run kubectl apply on its manifest again.');
  await expect(entry('Secret keys').locator('[data-restore]')).toHaveCount(0);
  await expect(entry('Service web').locator('[data-field]')).toHaveCount(2);
  const command = await entry('Service web').locator('[data-restore]').innerText();
  await expect(inspector(page).locator('[data-restore]')).toHaveText(command);
  execFileSync('sh', ['-c', command.replaceAll(lab.kubeconfigFor('driftmap'), lab.kubeconfig)], { env: lab.env });
  await expect(inspector(page)).toContainText('No drift found');
  await lab.kubectl(['delete', 'namespace', 'ported', '--wait=false']);
});

test('--desired shows file and line, what is absent or undeclared, and what rules hide', async ({
  page,
  lab,
  serve,
}, info) => {
  await lab.kubectl(['create', 'namespace', 'wanted']);
  await lab.kubectl([
    'create',
    'configmap',
    '-n',
    'wanted',
    'limits',
    '--from-literal=most=9',
    '--from-literal=note=live',
  ]);
  await lab.kubectl(['create', 'configmap', '-n', 'wanted', 'stray']);
  const manifest = (name: string) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name}, namespace: wanted }\ndata:\n  most: '5'\n  note: declared\n`;
  const [desired, config] = [info.outputPath('wanted.yaml'), info.outputPath('driftmap.yaml')];
  writeFileSync(desired, [manifest('limits'), manifest('forgotten')].join('---\n'));
  writeFileSync(config, 'drift: { ignore: [{ field: data.note }] }');
  const { url } = await serve([
    '--kubeconfig',
    lab.kubeconfigFor('driftmap'),
    '-n',
    'wanted',
    '--desired',
    desired,
    '--config',
    config,
  ]);

  await page.goto(`${url}/drift?namespace=wanted`);
  const entries = page.getByRole('article');
  await expect(entries).toHaveCount(2);
  await expect(entries.filter({ hasText: 'limits' })).toContainText(/wanted\.yaml:1.*In .*wanted\.yaml:5/);
  await expect(entries.filter({ hasText: 'forgotten' })).toContainText('does not exist in the cluster');
  await page.getByRole('link', { name: 'Ignore rules hide 1 field' }).click();
  await expect(entries).toHaveText([/data\.note/]);
  await page.getByRole('link', { name: /^undeclared/i }).click();
  await expect(entries).toHaveText([/stray/]);
});
