import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { Cluster } from '@/lab/gitops/cluster';
import { installLooseCrds } from '@/lab/gitops/crds';
import { sharedLab } from '@/lab/testing/shared-lab';
import { driftReport, driftSummary } from '@/lib/analysis/drift/report';
import { TRACKING_ID } from '@/lib/analysis/releases/marks';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { apiGroupOf, kindKeyOf } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import { unchecked } from '@/lib/views/unchecked';
import { createEngine, type SourceOptions } from '@/server/cli/source-options';
import { MARKER } from '@/server/sources/desired/testing/manifests';
import {
  application,
  byFlux,
  gitRepository,
  kustomization,
  NOTHING,
  object,
  repository,
  settings,
  toolsPath,
} from '@/server/sources/desired/testing/repository';
import { folderWith } from '@/server/sources/files/testing/folder';

const ignoreDifferences = [{ kind: 'ConfigMap', jsonPointers: ['/data/tuned'] }];
const substituteFrom = [
  { kind: 'Secret', name: 'vars' },
  { kind: 'ConfigMap', name: 'none', optional: true },
];
const FILES = {
  'argo/prod/a.yaml': settings('a', { tuned: 'git', stage: 'prod', edited: 'git' }),
  'argo/staging/a.yaml': settings('a', { stage: 'staging' }),
  'flux/b.yaml': settings('b', { zone: '${ZONE^^}', size: '${SIZE:=small}' }),
  'other/role.yaml': object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'of-another-team'),
};
const RELEASES = [
  gitRepository(),
  application(
    'a',
    { path: 'argo/prod' },
    { ignoreDifferences },
    { resources: [{ kind: 'ConfigMap', namespace: 'shop', name: 'a' }] },
  ),
  application('other', { path: 'other' }, { destination: { name: 'in-cluster', namespace: 'other' } }),
  kustomization('b', { path: 'flux', targetNamespace: 'shop', postBuild: { substituteFrom } }),
];
const LIVE = [
  ...RELEASES,
  object('v1', 'Secret', 'flux-system/vars', { data: { ZONE: btoa(MARKER) } }),
  settings('shop/a', { tuned: 'live', stage: 'prod', edited: 'live' }),
  settings('shop/b', { zone: MARKER.toUpperCase(), size: 'small' }, byFlux('b')),
];

async function inShop(options: SourceOptions) {
  const { folder } = await repository(FILES);
  const engine = (await createEngine({ namespace: ['shop'], desired: [folder], ...options }))!;
  onTestFinished(() => engine.stop());
  await engine.start().firstSync();
  const db = engine.read(EVERYTHING);
  const { failures, omissions } = unchecked(db, ['shop'], 'cluster');
  return {
    drift: driftSummary(db).drifted.flatMap((id) =>
      driftReport(db, id)!.fields.map(({ field }) => `${id} ${field ?? ''}`),
    ),
    outside: ['argocd', 'flux-system'].flatMap((namespace) =>
      db.topology.everythingIn(namespace).map(({ name }) => name),
    ),
    said: { failures, warnings: omissions },
  };
}

const EXPECTED = { drift: ['core/ConfigMap/shop/a data.edited'], outside: ['a', 'b'], said: NOTHING };

beforeAll(async () => void vi.stubEnv('PATH', await toolsPath()));
afterAll(() => void vi.unstubAllEnvs());

it('follows the releases outside -n in a dump', async () => {
  const folder = await folderWith({ 'live.json': JSON.stringify(LIVE) });
  expect(await inShop({ from: [folder], complete: true })).toEqual(EXPECTED);
});

it("honours an Application's ignore rules under -n without --desired", async () => {
  const marks = (data: Record<string, string>) => ({
    annotations: { [TRACKING_ID]: 'a:/ConfigMap:shop/a', [LAST_APPLIED]: JSON.stringify(settings('shop/a', data)) },
  });
  const edited = settings('shop/a', { tuned: 'live', edited: 'live' }, marks({ tuned: 'git', edited: 'git' }));
  const folder = await folderWith({ 'live.json': JSON.stringify([...RELEASES, edited]) });
  expect(await inShop({ from: [folder], desired: undefined })).toEqual(EXPECTED);
});

it('follows them in a cluster, and says when they may not be listed', async () => {
  const lab = await sharedLab('api-server');
  const kinds = RELEASES.map(({ apiVersion, kind }) => ({
    group: apiGroupOf(kindKeyOf(apiVersion, kind)),
    versions: apiVersion.split('/').slice(1),
    kind,
  }));
  await installLooseCrds(lab, kinds);
  const cluster = new Cluster(lab.client, 'lab');
  for (const name of ['shop', 'argocd', 'flux-system']) await cluster.apply(object('v1', 'Namespace', name));
  for (const each of LIVE) await cluster.apply(each);
  expect(await inShop({ kubeconfig: lab.kubeconfig })).toEqual(EXPECTED);

  await lab.kubectl('-n shop create role all --verb=list,watch --resource=configmaps'.split(' '));
  await lab.kubectl('-n shop create rolebinding alice --role=all --user=alice'.split(' '));
  const { said } = await inShop({ kubeconfig: lab.kubeconfigFor('alice') });
  expect(said.warnings).toContainEqual(
    expect.stringContaining('Applications and Kustomizations outside shop could not be listed'),
  );
});
