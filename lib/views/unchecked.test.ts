import { expect, it } from 'vitest';
import { createGraph } from '@/lib/analysis';
import { against } from '@/lib/analysis/drift/baselines/against';
import { Baseline } from '@/lib/analysis/drift/baselines/baseline';
import { DEFAULT_DRIFT_SETTINGS } from '@/lib/analysis/drift/settings';
import { desire, helmRecord, object } from '@/lib/analysis/drift/testing/drifting';
import { DECODED_RELEASE, LAST_APPLIED } from '@/lib/k8s/declaration';
import type { KubeObject } from '@/lib/k8s/identity';
import { formatDigest } from '@/lib/k8s/redaction';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { unchecked } from './unchecked';

const member = (annotations = {}) =>
  object('v1/ConfigMap', 'data: {a: a}', {
    labels: { 'app.kubernetes.io/managed-by': 'Helm' },
    annotations: { 'meta.helm.sh/release-name': 'shop', 'meta.helm.sh/release-namespace': 'shop', ...annotations },
  });
const record = (status: string, revision = 1) => helmRecord(revision, status, [object('v1/ConfigMap', 'data: {a: a}')]);
const undecoded = (status: string) =>
  object('v1/Secret', '{}', { name: 'sh.helm.release.v1.shop.v2', labels: { owner: 'helm', status } });
const damaged = {
  ...record('deployed'),
  [DECODED_RELEASE]: { release: 'shop', revision: 1, status: 'deployed', objects: [], problem: 'it is damaged' },
};
const elsewhere = object('v1/ConfigMap', '{}', { namespace: 'other' });

it.each<[string, KubeObject[], string | undefined]>([
  ['a deployed release', [member(), record('deployed')], undefined],
  ['a failed release, which is compared', [member(), record('failed')], undefined],
  ['an object that outlived its release', [member({ 'helm.sh/resource-policy': 'keep' })], undefined],
  ['a damaged record', [member(), damaged], 'could not be read in full: it is damaged'],
  ['a pending release', [member(), record('pending-upgrade')], 'is pending-upgrade'],
  [
    'a newest record without data',
    [member(), record('deployed'), undecoded('deployed')],
    'Revision 2 of Helm release shop could not be read',
  ],
  ['a superseded record alone', [member(), undecoded('superseded')], 'its successor is missing'],
  ['no record', [member()], 'its record is not in namespace shop'],
  [
    'a damaged last-applied annotation',
    [object('v1/ConfigMap', '{}', { annotations: { [LAST_APPLIED]: '{"a' } })],
    'it is no JSON object',
  ],
])('tells whether %s is checked, and only where that is asked about', (_, objects, cause) => {
  const db = clusterOf([...objects, elsewhere]).read();
  const failures = cause === undefined ? [] : [expect.stringContaining(cause)];
  for (const asked of [[], ['shop']]) expect(unchecked(db, asked, 'cluster')).toEqual({ failures, omissions: [] });
  expect(unchecked(db, ['other'], 'cluster').failures).toEqual([]);
});

it('does not fail a dump that was made without Secrets', () => {
  const db = clusterOf([member()], { complete: false }).read();
  const told = [expect.stringContaining('the Secrets there were not read')];
  expect(unchecked(db, [], 'files')).toEqual({ failures: [], omissions: told });
  expect(unchecked(db, [], 'cluster')).toEqual({ failures: told, omissions: [] });
});

it('fails --desired that holds only what has run and gone', () => {
  const cluster = clusterOf([elsewhere]);
  cluster.graph.apply(desire(object('batch/v1/Job', 'spec: {ttlSecondsAfterFinished: 0}')), NOW);
  expect(unchecked(cluster.read(), [], 'cluster').failures).toEqual([expect.stringContaining('Nothing was compared')]);
  cluster.graph.apply(desire(elsewhere), NOW);
  expect(unchecked(cluster.read(), [], 'cluster').failures).toEqual([]);
});

it.each([
  [[], ['Secret shop/web could not be compared in full: the digests were made under different keys.']],
  [[{ field: 'data.key' }], []],
])('with the ignore rules %j, says of digests under two keys: %j', (ignore, failures) => {
  const secret = (key: string) => object('v1/Secret', `data: {key: "${formatDigest(key, '11')}"}`);
  const cluster = clusterOf([secret('aa')], { drift: { settings: { ...DEFAULT_DRIFT_SETTINGS, ignore } } });
  cluster.graph.apply(desire(secret('bb')), NOW);
  expect(unchecked(cluster.read(), [], 'cluster').failures).toEqual(failures);
});

it('fails a baseline that does not cover the namespace asked about', () => {
  const baseline = new Baseline({ name: 'v1', at: NOW, objects: 1 }, createGraph());
  baseline.add({ type: 'upsert', object: elsewhere });
  baseline.add({ type: 'coverage', coverage: { kind: '*', namespace: 'other', status: 'synced' } });
  const db = against(clusterOf([elsewhere, object('v1/ConfigMap')]).read(), baseline);
  expect(unchecked(db, ['shop'], 'cluster').failures).toEqual([expect.stringContaining('Nothing in shop was')]);
  expect(unchecked(db, [], 'cluster')).toEqual({
    failures: [],
    omissions: [expect.stringContaining('no full list')],
  });
});
