import { expect, it, onTestFinished } from 'vitest';
import { sharedLab } from '@/lab/testing/shared-lab';
import { digestKeyOf } from '@/server/cli/storage-options';
import { createEngine } from '@/server/cli/source-options';
import { runCli } from '@/server/cli/testing/run-cli';
import { OpenCluster } from '@/server/engine/open-cluster';
import { answer } from '@/server/http/answer';
import { folderWith } from '@/server/sources/files/testing/folder';

it("asks for Driftmap's own right to patch, and check honours what was accepted", async () => {
  const [lab, dataDir] = await Promise.all([sharedLab('cluster'), folderWith({})]);
  await lab.kubectl(['apply', '-f', '-'], {
    input: 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {mode: a}',
  });
  await lab.kubectl(['patch', 'configmap', 'web', '-p', '{"data":{"mode":"b"}}']);
  await lab.kubectl('create clusterrolebinding reader --clusterrole=view --user=alice'.split(' '));
  const digestKey = await digestKeyOf({ dataDir });
  const acceptWith = async (kubeconfig: string) => {
    const engine = (await createEngine({ kubeconfig, kinds: ['core/ConfigMap'] }, { digestKey }))!;
    const cluster = new OpenCluster(engine, undefined, undefined, dataDir);
    onTestFinished(() => cluster.close());
    await engine.firstSync();
    const body = { finding: 'drift core/ConfigMap/default/web changed data.mode', reason: 'Sale' };
    return (
      await answer(cluster, { name: 'accept', query: '', body, viewer: 'unlimited' }, new AbortController().signal)
    ).status;
  };
  const admin = lab.kubeconfigFor('admin');
  expect(await Promise.all([lab.kubeconfigFor('alice'), admin].map(acceptWith))).toEqual([403, 201]);
  const checked = await runCli([
    'check',
    '--rule',
    'drift',
    '-n',
    'default',
    '--kubeconfig',
    admin,
    '--data-dir',
    dataDir,
  ]);
  expect(checked).toMatchObject({ code: 0, stdout: expect.stringMatching(/Accepted by \S+: Sale/) });
});
