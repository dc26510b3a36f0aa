import { readFile } from 'node:fs/promises';
import { runCli } from '@/server/cli/testing/run-cli';
import { expect, inspector, test } from './fixtures';
import { deployApi } from './support/application';

test('a preview foretells a fault, and its incident names the change, whose undo mends it', async ({ page, lab }) => {
  const kubectl = (command: string) => lab.kubectl(['-n', 'caused', ...command.split(' ')]);
  await deployApi(lab, 'caused', 1);
  await kubectl('set env deployment/api --from=configmap/api-config --keys=mode');
  await kubectl('rollout status deployment/api');
  const manifests =
    '{apiVersion: v1, kind: ConfigMap, metadata: {name: api-config}, data: {mode: null, mood: <b>fast}}';

  await page.goto('/preview?namespace=caused');
  await page.getByRole('textbox', { name: 'Manifests' }).fill(manifests);
  await page.getByRole('button', { name: 'Preview' }).click();
  await expect(page.locator('[data-rule]')).toHaveText([
    /Deployment api needs key mode in ConfigMap api-config/,
    /would not see the change to mood/,
  ]);
  await expect(page.locator('[data-object-id="core/ConfigMap/caused/api-config"] [data-change]')).toHaveText('changed');
  await expect(page.locator('[data-field="data.mood"]')).toContainText('<b>fast');
  const cli = await runCli(['preview', '--kubeconfig', lab.kubeconfig, '-n', 'caused', '-f', '-', '-o', 'json'], {
    input: manifests,
  });
  expect([cli.code, JSON.parse(cli.stdout)]).toMatchObject([
    1,
    { introduced: [{ rule: 'missing-reference' }, { rule: 'stale-config' }] },
  ]);

  await page.goto('/?namespace=caused');
  await kubectl('patch configmap/api-config -p {"data":{"mode":null,"mood":"fast"}}');
  await kubectl('rollout restart deployment/api');
  const incident = page.locator('[data-incident]').filter({ hasText: 'cannot finish its rollout' });
  await expect(incident).toContainText(
    /since kubectl-patch removed key mode from ConfigMap api-config, and 1 more field, \d+s ago/,
  );
  await incident.getByRole('link').first().click();
  await expect(inspector(page).locator('[data-suspect]').first()).toContainText(
    /data\.mode\s*fast → removed.*kubectl-rollout restarted/,
  );
  const undo = await inspector(page).locator('[data-undo]').first().innerText();

  await page.goto('/timeline?namespace=caused');
  const opened = page.locator('[data-entry=incident-opened]').filter({ hasText: 'key mode' });
  await expect(page.locator('[data-entry=rollout]').first()).toContainText('rollout failed');
  await expect(opened).toContainText('still open');
  // A person runs it. Under the dashboard's credentials the audit log would show a write by Driftmap.
  await lab.run('sh', ['-c', undo.replace(lab.kubeconfigFor('driftmap'), lab.kubeconfig)]);
  await expect(page.locator('[data-entry=incident-closed]').filter({ hasText: 'key mode' })).toBeVisible();
  await opened.getByRole('button', { name: 'Suspects and post-mortem' }).click();
  const download = page.waitForEvent('download');
  await opened.getByRole('link', { name: 'Export post-mortem' }).click();
  expect(await readFile(await (await download).path(), 'utf8')).toMatch(
    /the suspect[^]*incident opened[^]*incident closed/,
  );

  await page.goto('/map?focus=core/Node/_/node-1&selected=core/Node/_/node-1&tab=impact');
  await page.getByRole('link', { name: 'Preview drain' }).click();
  await expect(page.getByRole('region', { name: 'Changes' })).toContainText('spec.unschedulable');
});
