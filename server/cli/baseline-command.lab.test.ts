import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import type { Lab } from '@/lab/lab';
import { sharedLab } from '@/lab/testing/shared-lab';
import type { Finding } from '@/lib/k8s/wire';
import { folderWith } from '@/server/sources/files/testing/folder';
import { runCli } from './testing/run-cli';

let lab: Lab;
beforeAll(async () => {
  lab = await sharedLab('cluster');
});

const kubectl = (command: string, input?: string) => lab.kubectl(command.split(' '), { input });
const apply = async (image: string) => {
  const template = { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image }] } };
  const spec = { selector: { matchLabels: { app: 'web' } }, template };
  await kubectl(
    'apply -f -',
    JSON.stringify({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec }),
  );
  await kubectl('rollout status deployment/web');
};

it('is quiet about what a cluster does by itself, and tells what people did', async () => {
  const dataDir = await folderWith({});
  const run = (command: string) =>
    runCli([...command.split(' '), '--kubeconfig', lab.kubeconfigFor('admin'), '--data-dir', dataDir]);
  const check = async () => {
    const { code, stdout, stderr } = await run('check --baseline v1 -o json');
    const { findings } = JSON.parse(stdout) as { findings: Finding[] };
    const drift = findings.filter(({ rule }) => rule === 'drift');
    return { code, stderr, drift: drift.map(({ object, field }) => `${object} ${field ?? ''}`.trim()).sort() };
  };
  await apply('example.com/web:1');
  await kubectl('expose deployment web --port=80');
  await kubectl('create cronjob tick --image=example.com/tick --schedule=@yearly');
  await kubectl('create secret generic db --from-literal=password=one');
  await kubectl('create configmap doomed');

  expect(await run('baseline save v1')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Saved baseline v1'),
  });
  await kubectl('create job now --from=cronjob/tick');
  await kubectl('rollout restart deployment/web');
  await kubectl('rollout status deployment/web');
  expect(await check()).toMatchObject({ code: 0, drift: [] });

  await apply('example.com/web:2');
  await kubectl('patch secret db -p {"stringData":{"password":"two"}}');
  await kubectl('delete configmap doomed');
  await kubectl('create namespace fresh');
  expect(await check()).toMatchObject({
    code: 1,
    drift: [
      'apps/Deployment/default/web spec.template.spec.containers[name=web].image',
      'core/ConfigMap/default/doomed',
      'core/Namespace/_/fresh',
      'core/Secret/default/db data.password',
    ],
  });

  rmSync(join(dataDir, 'digest.key'));
  const rekeyed = await check();
  expect([rekeyed.drift.length, rekeyed.stderr]).toEqual([
    3,
    expect.stringMatching(/^error: Secret default\/db .* under different keys/),
  ]);
});
