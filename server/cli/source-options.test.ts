import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Declarations } from '@/lib/analysis/drift/declarations';
import { folderWith } from '@/server/sources/files/testing/folder';
import { createEngine } from './source-options';

it.each(['prod', 'in-cluster'])('aims the commands that it shows at the context %s', async (name) => {
  const config = JSON.stringify({
    'current-context': name,
    contexts: [{ name, context: { cluster: 'one' } }],
    clusters: [{ name: 'one', cluster: { server: 'http://127.0.0.1:1' } }],
  });
  const kubeconfig = join(await folderWith({ config }), 'config');
  const engine = await createEngine({ kubeconfig });
  expect(engine?.emptyGraph().index(Declarations).policy.kubectlFlags).toEqual([
    `--kubeconfig=${kubeconfig}`,
    `--context=${name}`,
  ]);
});

it('refuses --values and --release without a chart', async () => {
  const desired = [await folderWith({ 'app.yaml': '' })];
  await expect(createEngine({ demo: true, desired, values: ['a.yaml'] })).rejects.toThrow(
    '--values is for a Helm chart',
  );
  await expect(createEngine({ demo: true, desired, release: 'web' })).rejects.toThrow('--release is for a Helm chart');
});
