import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { FaultProxy } from '@/lab/fault-proxy/fault-proxy';
import type { Lab } from '@/lab/lab';
import { SCENARIOS } from '@/lab/scenarios';
import { sharedLab } from '@/lab/testing/shared-lab';
import { chart } from '@/server/sources/desired/testing/tools';
import { runCli } from './testing/run-cli';

const scenario = SCENARIOS.find(({ name }) => name === 'missing-config')!;

let lab: Lab;
beforeAll(async () => {
  lab = await sharedLab('cluster');
});

const check = (user: 'admin' | 'alice', ...flags: string[]) =>
  runCli(['check', '--kubeconfig', lab.kubeconfigFor(user), ...flags]);
const kubectl = (command: string) => lab.kubectl(command.split(' '));

it('passes a healthy cluster', async () => {
  expect(await check('admin')).toMatchObject({ code: 0, stdout: expect.stringMatching(/no findings in \d+ objects/i) });
});

it('fails straight after an apply that names what is missing, and then tells the cause', async () => {
  await scenario.run(lab);
  expect(await check('admin')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('web-config, which does not exist'),
  });
  await expect.poll(async () => (await check('admin', '-n', scenario.name)).stdout).toContain(scenario.says);
});

it('exits 2 where it can see nothing', async () => {
  const results = await Promise.all([
    check('alice'),
    check('alice', '-n', scenario.name),
    check('admin', '-n', 'typo'),
    runCli(['report', '--kubeconfig', lab.kubeconfigFor('alice')]),
  ]);
  expect(results).toMatchObject([
    { code: 2, stderr: expect.stringContaining('Nothing could be listed') },
    { code: 2, stderr: expect.stringContaining(`Nothing could be listed in namespace ${scenario.name}`) },
    { code: 2, stderr: expect.stringContaining('Namespace typo does not exist') },
    { code: 2, stdout: '', stderr: expect.stringContaining('Nothing could be listed') },
  ]);
});

it('only warns of the kinds that it may not list', async () => {
  await kubectl('create role pods --verb=list,watch --resource=pods');
  await kubectl('create rolebinding alice --role=pods --user=alice');
  await expect
    .poll(() => check('alice', '-n', 'default'))
    .toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Not everything could be seen'),
      stderr: expect.stringMatching(/warning: not seen \(forbidden\)[^]*warning: Helm drift is unavailable/),
    });
});

const config = (namespace: string) =>
  `{apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: ${namespace}}}`;

it('exits 2, in every format, when -n leaves nothing of --desired', async () => {
  await kubectl('create namespace prod');
  await kubectl('-n prod create configmap app');
  const [staging, both] = [join(lab.folder, 'staging.yaml'), join(lab.folder, 'both.yaml')];
  await writeFile(staging, `${config('staging')}\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: default}}`);
  await writeFile(both, `${config('staging')}\n---\n${config('prod')}`);
  const [ordinary, ...results] = await Promise.all([
    check('admin', '-n', 'prod', '--desired', both),
    ...['text', 'json', 'sarif'].map((format) => check('admin', '-n', 'prod', '--desired', staging, '-o', format)),
  ]);
  expect(ordinary.code).toBe(0);
  for (const { code, stdout } of results) {
    expect([code, stdout]).toEqual([2, expect.stringContaining('its manifests are for staging')]);
    expect(stdout).not.toContain('All is well');
  }
});

it('exits 2 for a Helm release whose record it may not read, or that is damaged', async () => {
  await lab.helm([
    'install',
    'app',
    await chart(lab.folder, 'app', config('charted')),
    '-n',
    'charted',
    '--create-namespace',
  ]);
  await kubectl('-n charted create rolebinding alice --clusterrole=view --user=alice');
  await expect
    .poll(() => check('alice', '-n', 'charted'))
    .toMatchObject({ code: 2, stdout: expect.stringMatching(/Helm release app: .* may not list Secrets/) });
  await kubectl('-n charted patch secret sh.helm.release.v1.app.v1 -p {"stringData":{"release":"H4sIAAAA"}}');
  const [damaged, elsewhere] = await Promise.all([
    check('admin', '-n', 'charted', '-o', 'json'),
    check('admin', '-n', 'prod'),
  ]);
  expect([damaged.code, elsewhere.code]).toEqual([2, 0]);
  expect(JSON.parse(damaged.stdout)).toMatchObject({ unchecked: [expect.stringContaining('it is damaged')] });
});

it('exits 2 when the cluster cannot be reached', async () => {
  const proxy = await FaultProxy.start(lab);
  const kubeconfig = proxy.kubeconfigFor('admin');
  await proxy.stop();
  expect(await runCli(['check', '--kubeconfig', kubeconfig, '-o', 'json'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/^error: /),
  });
});
