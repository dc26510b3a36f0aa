import { expect, it } from 'vitest';
import {
  APP,
  application,
  FLUX_RELEASE,
  fluxRelease,
  KUSTOMIZATION,
  kustomization,
  record,
  RELEASE,
  SETTINGS,
  settings,
} from '@/lib/analysis/releases/testing/releases';
import { parseId, type KubeObject } from '@/lib/k8s/identity';
import { clusterOf } from '@/lib/testing/cluster';
import { impact } from './impact';

const CASCADING = application({}, {}, { finalizers: ['resources-finalizer.argocd.argoproj.io/background'] });
const PRUNING = kustomization({ prune: true });
const CHART = record(1, 'deployed', [settings()]);
const LABELS = {
  'kustomize.toolkit.fluxcd.io/name': parseId(KUSTOMIZATION).name,
  'kustomize.toolkit.fluxcd.io/namespace': parseId(KUSTOMIZATION).namespace,
};
const marked = (key: string, value: string) => settings({ annotations: { [key]: value } });

it.each<[string, string, KubeObject[], string | undefined]>([
  ['an Application with the finalizer', APP, [CASCADING, settings()], undefined],
  ['one without', APP, [application(), settings()], 'no resources finalizer'],
  [
    'a member that opts out',
    APP,
    [CASCADING, marked('argocd.argoproj.io/sync-options', 'Prune=false, Delete=false')],
    'Delete=false',
  ],
  ['a Kustomization that prunes', KUSTOMIZATION, [PRUNING, settings({ labels: LABELS })], undefined],
  ['a member that has lost its labels', KUSTOMIZATION, [PRUNING, settings()], "without Flux's labels"],
  ['one that does not', KUSTOMIZATION, [kustomization({ prune: false }), settings()], 'prune: false'],
  [
    'one that deletes all the same',
    KUSTOMIZATION,
    [kustomization({ deletionPolicy: 'Delete' }), settings({ labels: LABELS })],
    undefined,
  ],
  ['one that orphans', KUSTOMIZATION, [kustomization({ prune: true, deletionPolicy: 'Orphan' }), settings()], 'Orphan'],
  ['a suspended one', KUSTOMIZATION, [kustomization({ prune: true, suspend: true }), settings()], 'suspended'],
  [
    'a member that is never pruned',
    KUSTOMIZATION,
    [PRUNING, marked('kustomize.toolkit.fluxcd.io/prune', 'disabled')],
    'prune: disabled',
  ],
  ['a Helm release', RELEASE, [CHART, settings()], undefined],
  ['a HelmRelease', FLUX_RELEASE, [fluxRelease(), CHART, settings()], undefined],
  ['a member that Helm keeps', FLUX_RELEASE, [fluxRelease(), CHART, marked('helm.sh/resource-policy', 'keep')], 'keep'],
])('deleting %s', (_, id, objects, whyKept) => {
  const { deleted, groups } = impact(clusterOf(objects).read(), id, 'cluster').deletion;
  const fates = groups.flatMap(({ effect, entries }) =>
    entries.filter(({ node }) => node.id === SETTINGS).map(({ edges }) => [effect, edges[0]?.note]),
  );
  expect(fates).toEqual([
    whyKept === undefined ? ['pruned', undefined] : ['unpruned', expect.stringContaining(whyKept)],
  ]);
  expect(deleted.some(({ kind }) => kind === 'ConfigMap')).toBe(whyKept === undefined);
});

it('follows an app of apps down, and not a member up', () => {
  const resources = [
    { group: 'argoproj.io', kind: 'Application', namespace: 'argocd', name: 'shop', status: 'Synced' },
  ];
  const root = application({}, { resources }, { name: 'root', finalizers: ['resources-finalizer.argocd.argoproj.io'] });
  const db = clusterOf([root, CASCADING, settings()]).read();
  expect(impact(db, 'argoproj.io/Application/argocd/root', 'cluster').deletion.deleted).toEqual([
    { kind: 'Application', count: 1 },
    { kind: 'ConfigMap', count: 1 },
  ]);
  expect(impact(db, SETTINGS, 'cluster').deletion.groups).toEqual([]);
});
