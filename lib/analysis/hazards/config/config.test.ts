import { describe, expect, it } from 'vitest';
import { restarted, watched, without } from '@/lib/analysis/hazards/testing/hazards';
import { app, condition, make, minutesAgo } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { formatDigest } from '@/lib/k8s/redaction';
import { NOW } from '@/lib/testing/cluster';

const SETTINGS = 'core/ConfigMap/shop/settings';
const settings = (data: JsonObject = {}, metadata?: JsonObject) =>
  make('v1', 'ConfigMap', 'shop/settings', { data: { mode: 'safe', 'app.yaml': 'a', ...data } }, metadata);

const MODE = { env: [{ name: 'MODE', valueFrom: { configMapKeyRef: { name: 'settings', key: 'mode' } } }] };
const ALL = { envFrom: [{ configMapRef: { name: 'settings' } }] };
const mount = (subPath?: string) => ({ volumeMounts: [{ name: 'files', mountPath: '/etc/app', subPath }] });

function web(container: JsonObject, startedAt = minutesAgo(30), items?: JsonObject[]): KubeObject[] {
  const containerStatuses = [{ name: 'app', ready: true, state: { running: { startedAt } } }];
  const status = { phase: 'Running', conditions: [condition('Ready', 'True')], containerStatuses };
  const spec = { volumes: [{ name: 'files', configMap: { name: 'settings', items } }] };
  return app('shop/web', { container, spec }).map((each) => (each.kind === 'Pod' ? { ...each, status } : each));
}

function afterEdit(objects: KubeObject[], data: JsonObject) {
  const shop = watched('stale-config', [settings(), ...objects]);
  shop.found(NOW);
  shop.upsert([settings(data)]);
  return shop;
}

it('warns 30 seconds after a change, with the key as its evidence', () => {
  const shop = afterEdit(web(MODE), { mode: 'fast' });
  expect(shop.found(NOW + 29_000)).toEqual([]);
  expect(shop.found(NOW + 30_000)).toMatchObject([
    {
      object: 'apps/Deployment/shop/web',
      severity: 'warning',
      message: 'Deployment web still runs on an old ConfigMap settings: key mode changed after 2 pods started',
      evidence: [{ object: SETTINGS, fields: ['data.mode'] }],
    },
  ]);
  expect(shop.found(undefined, without('core/ConfigMap'))).toEqual([]);
  expect(shop.found(undefined, without('core/Pod'))).toEqual([]);
});

const masked = (digit: string) => formatDigest('ab', digit.repeat(32));
it.each([
  [['safe', 'fast'], 1],
  [['safe', 'fast', 'faster'], 1],
  [['safe', 'fast', 'safe'], 0],
  [[masked('1'), masked('2')], 1],
  [[masked('1'), masked('2'), masked('1')], 0],
])('remembers the values %j after a restart', (modes, count) => {
  const versions = modes.map((mode) => settings({ mode }));
  const shop = watched('stale-config', [...versions.slice(0, 1), ...web(MODE)]);
  shop.upsert(versions.slice(1));
  const found = restarted('stale-config', shop, [...versions.slice(-1), ...web(MODE)]).found();
  expect(found).toHaveLength(count);
  expect(found).toEqual(shop.found());
});

const ITEMS = [
  { key: 'app.yaml', path: 'conf/app' },
  { key: 'mode', path: 'mode' },
];
it.each<[string, KubeObject[], JsonObject, string[]]>([
  ['another key', web(MODE), { 'app.yaml': 'b' }, []],
  ['a removed key', web(MODE), { mode: undefined }, ['data.mode']],
  ['a key added under envFrom', web(ALL), { level: '1' }, ['data.level']],
  ['a key that a variable overrides', web({ ...ALL, env: [{ name: 'mode', value: 'x' }] }), { mode: 'fast' }, []],
  ['a file that the kubelet refreshes', web(mount()), { mode: 'fast' }, []],
  ['a subPath', web(mount('app.yaml')), { 'app.yaml': 'b', mode: 'fast' }, ['data["app.yaml"]']],
  [
    'a subPath among items',
    web(mount('conf'), undefined, ITEMS),
    { 'app.yaml': 'b', mode: 'fast' },
    ['data["app.yaml"]'],
  ],
])('follows %s', (_, objects, data, fields) => {
  expect(
    afterEdit(objects, data)
      .found()
      .flatMap(({ evidence }) => evidence?.[0]?.fields),
  ).toEqual(fields);
});

it('ends when the containers restart or the value is put back', () => {
  const restarted = afterEdit(web(MODE), { mode: 'fast' });
  expect(restarted.found()).toHaveLength(1);
  restarted.upsert(web(MODE, minutesAgo(0)));
  expect(restarted.found()).toEqual([]);

  const undone = afterEdit(web(MODE), { mode: 'fast' });
  undone.upsert([settings()], NOW + 5000);
  expect(undone.found()).toEqual([]);
});

it('tells the order of a start and a change in the same second by which it saw first', () => {
  const fresh = web(MODE, minutesAgo(0)).map((each) => ({
    ...each,
    metadata: { ...each.metadata, creationTimestamp: minutesAgo(0) },
  }));
  expect(afterEdit(fresh, { mode: 'fast' }).found()).toHaveLength(1);
});

it('is quiet while a rollout replaces the pods', () => {
  const shop = afterEdit(web(MODE), { mode: 'fast' });
  const status = { observedGeneration: 1, replicas: 3, updatedReplicas: 1, readyReplicas: 2, availableReplicas: 2 };
  shop.upsert(
    web(MODE)
      .slice(0, 1)
      .map((each) => ({ ...each, status })),
  );
  expect(shop.found()).toEqual([]);
});

it('compares a Secret that is deleted and made again with what was read, and quotes no value', () => {
  const secret = (value: string) =>
    make('v1', 'Secret', 'shop/login', { data: { password: value } }, { uid: value, creationTimestamp: minutesAgo(0) });
  const shop = watched('stale-config', [secret('aaaa'), ...web({ envFrom: [{ secretRef: { name: 'login' } }] })]);
  const remake = (value: string) => {
    shop.remove('core/Secret/shop/login');
    shop.upsert([secret(value)]);
    return JSON.stringify(shop.found());
  };
  expect(remake('aaaa')).toBe('[]');
  expect(remake('bbbb')).toMatch(/^(?!.*(aaaa|bbbb)).*old Secret login: key password changed/);
});

describe('in a dump', () => {
  const edited = (minutes: number, fieldsV1: JsonObject, container: JsonObject = MODE) => {
    const managedFields = [{ manager: 'kubectl-edit', operation: 'Update', time: minutesAgo(minutes), fieldsV1 }];
    return watched('stale-config', [settings({}, { managedFields }), ...web(container)]).said();
  };
  const [ONE, BOTH] = [{ 'f:data': { 'f:mode': {} } }, { 'f:data': { '.': {}, 'f:mode': {}, 'f:app.yaml': {} } }];

  it('takes managedFields as proof where all that the manager owns is read', () => {
    expect(edited(5, ONE)).toEqual([expect.stringContaining('key mode changed')]);
    const applied = { ...BOTH, 'f:metadata': { 'f:annotations': { '.': {}, [`f:${LAST_APPLIED}`]: {} } } };
    expect(edited(5, applied, ALL)).toEqual([expect.stringContaining('one of the keys app.yaml and mode changed')]);
  });

  it('takes them as no proof otherwise', () => {
    expect(edited(45, ONE)).toEqual([]);
    expect(edited(5, BOTH)).toEqual([]);
    expect(edited(5, { ...ONE, 'f:metadata': { 'f:labels': { 'f:version': {} } } })).toEqual([]);
  });
});
