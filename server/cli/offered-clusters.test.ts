import { join } from 'node:path';
import { expect, it } from 'vitest';
import type { SourceInfo } from '@/lib/k8s/source-info';
import { folderWith } from '@/server/sources/files/testing/folder';
import { offeredContexts, requireReviewer, watchedContexts } from './offered-clusters';

const CLUSTER: SourceInfo = { type: 'cluster', name: 'home' };

it('offers every context to a local user, and only the named ones once it is shared', async () => {
  const contexts = ['home', 'east', 'private'].map((name) => ({ name, context: { cluster: name } }));
  const kubeconfig = join(await folderWith({ config: JSON.stringify({ contexts }) }), 'config');
  expect(await offeredContexts({ kubeconfig }, CLUSTER)).toEqual(['east', 'home', 'private']);
  for (const auth of ['token', 'oidc', 'proxy'] as const) {
    expect(await offeredContexts({ kubeconfig, auth }, CLUSTER)).toEqual([]);
    expect(await offeredContexts({ kubeconfig, auth, alsoContext: ['east'] }, CLUSTER)).toEqual(['east']);
  }
  expect(await offeredContexts({ kubeconfig, historyUrl: 'postgres://db/map' }, CLUSTER)).toEqual([]);
  await expect(offeredContexts({ kubeconfig, alsoContext: ['est'] }, CLUSTER)).rejects.toThrow('no context called est');
  await expect(offeredContexts({ alsoContext: ['east'] }, { type: 'files', name: 'x' })).rejects.toThrow(
    'not to files',
  );
});

it('watches the contexts that were named, and none just because the kubeconfig has it', () => {
  expect(watchedContexts({}, ['home', 'east'])).toEqual([]);
  expect(watchedContexts({ alsoContext: ['east'] }, ['home', 'east'])).toEqual(['home', 'east']);
});

it.each(['files', 'recording'] as const)('refuses views of their own where %s leaves nobody to ask', (type) => {
  for (const auth of ['oidc', 'proxy'] as const) {
    expect(() => requireReviewer({ auth }, { type, name: 'x' })).toThrow('there is no cluster to ask');
    expect(() => requireReviewer({ auth }, CLUSTER)).not.toThrow();
  }
  expect(() => requireReviewer({ auth: 'token' }, { type, name: 'x' })).not.toThrow();
});
