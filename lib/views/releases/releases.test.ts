import { expect, it } from 'vitest';
import { object } from '@/lib/analysis/drift/testing/drifting';
import {
  APP,
  application,
  FLUX_RELEASE,
  fluxRelease,
  KUSTOMIZATION,
  kustomization,
  record,
  RELEASE,
  settings,
  tracked,
} from '@/lib/analysis/releases/testing/releases';
import { clusterOf } from '@/lib/testing/cluster';
import { search } from '@/lib/views/search';
import { releases } from './releases';
import { releasesView } from './releases-view';

const workload = (name: string, metadata = {}) => object('apps/v1/Deployment', '{}', { name, uid: name, ...metadata });

it('counts members and drift, and lists a release where it deploys', () => {
  const db = clusterOf([kustomization(), record(1, 'deployed', [settings()]), settings({}, { mode: 'edited' })]).read();
  expect(releases(db, ['shop']).releases).toMatchObject([
    { node: { id: KUSTOMIZATION }, members: { total: 2, missing: 1, states: { static: 1 } }, drifted: 1 },
    { node: { id: RELEASE }, tool: 'Helm', revision: '1', members: { total: 1, missing: 0 }, drifted: 1 },
  ]);
  expect(releases(db, ['other']).releases).toEqual([]);
});

it('gives a HelmRelease and its Helm release one row, and finds the release in a search', () => {
  const db = clusterOf([fluxRelease(), record(1, 'deployed', [])]).read();
  expect(releasesView(db, {}).order).toEqual([FLUX_RELEASE]);
  expect(search(db, 'release shop').results.map(({ node }) => node.id)).toContain(RELEASE);
});

it('lists the workloads that no release deploys, and not those of an Argo CD in another cluster', () => {
  const pod = object('v1/Pod', '{}', {
    ownerReferences: [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'by-hand' }],
  });
  const marked = workload('marked', { annotations: tracked('gone:apps/Deployment:shop/marked') });
  const names = (...more: ReturnType<typeof object>[]) =>
    releases(clusterOf([workload('web'), workload('by-hand'), pod, marked, ...more]).read(), []).unreleased.map(
      ({ name }) => name,
    );
  expect(names()).toEqual(['by-hand', 'web']);
  expect(names(application())).toEqual(['by-hand', 'marked']);
});

it('names the other cluster of an Application', () => {
  const db = clusterOf([application({ destination: { name: 'prod' } })]).read();
  expect(releases(db, []).releases).toMatchObject([{ node: { id: APP }, cluster: 'prod', members: { total: 0 } }]);
});
