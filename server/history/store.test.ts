// What a HistoryStore does that no route shows. It is part of the contract suite.
import { randomBytes } from 'node:crypto';
import { expect, it, onTestFinished } from 'vitest';
import type { AuditedWrite } from '@/lib/analysis/audit/write';
import type { KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import { NOW } from '@/lib/testing/cluster';
import type { ChangePage } from '@/lib/views/timeline/timeline';
import { folderWith } from '@/server/sources/files/testing/folder';
import { Redactor } from '@/server/sources/redaction/redactor';
import { storeAt } from './storage';
import { historyUrl, locationFor, storedNumber } from './testing/store';
import { configMap, KEY, watched } from './testing/watched';

function storeIn(folder: string) {
  const store = storeAt(locationFor(folder)!, new Redactor(KEY), historyUrl);
  onTestFinished(() => store.close());
  return store;
}

it('has one writer at a time, whose alerts the next one finds', async () => {
  const folder = await folderWith({});
  const [first, second] = [storeIn(folder), storeIn(folder)];
  expect(await second.openToRead()).toBe(false);
  expect([(await first.open([])).role, (await second.open([])).role]).toEqual(['writer', 'reader']);
  await first.saveAlerts(
    [
      { key: 'a', json: '1' },
      { key: 'b', json: '1' },
    ],
    [],
  );
  await first.saveAlerts([{ key: 'b', json: '2' }], ['a']);
  await expect(second.saveAlerts([], ['b'])).rejects.toThrow('not open for writing');
  await expect(second.write([{ type: 'alive', at: NOW }])).rejects.toThrow('not open for writing');
  await first.close();
  expect((await second.open([])).role).toBe('writer');
  expect(await second.listAlerts()).toEqual([{ key: 'b', json: '2' }]);
});

it('lets any process keep baselines and acceptances', async () => {
  const folder = await folderWith({});
  const [first, second] = [storeIn(folder), storeIn(folder)];
  expect([await first.listBaselines(), await first.listAcceptances()]).toEqual([[], []]);
  const info = { name: 'release', at: NOW, objects: 0 };
  for (const part of ['[]', '[ ]']) await first.addBaselinePart(1, part);
  expect([await first.saveBaseline(1, info, false), await second.saveBaseline(1, info, false)]).toEqual([true, false]);
  expect(await Promise.all([1, 2].map((position) => second.baselinePart('release', position)))).toEqual([
    { info, events: '[ ]' },
    { info },
  ]);
  expect([await second.deleteBaseline('release'), await first.listBaselines()]).toEqual([true, []]);

  const accepted = (finding: string, until?: string) => ({
    finding,
    object: 'core/ConfigMap/shop/a',
    reason: 'Sale',
    at: '',
    digest: 'x',
    until,
  });
  await first.saveAcceptance(accepted('ended', '2020-01-01'), 0);
  await first.saveAcceptance(accepted('withdrawn'), 0);
  await second.saveAcceptance(accepted('kept'), NOW);
  await second.deleteAcceptance('withdrawn');
  expect(await first.listAcceptances()).toEqual([accepted('kept')]);
});

it('keeps names that are very long or hold odd characters, and filters by manager', async () => {
  const live = watched();
  const long = randomBytes(6000).toString('hex');
  const ownedBy = (name: string) => ({ ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name, uid: 'x' }] });
  const by = (manager: string) => ({
    managedFields: [{ manager, operation: 'Update', fieldsV1: { 'f:data': { 'f:n': {} } } }],
  });
  const event: KubeObject = {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: 'e', namespace: 'shop' },
    involvedObject: { apiVersion: 'v1', kind: 'Pod', namespace: long, name: 'a\0b' },
  };
  const odd = [configMap(long, {}, ownedBy(long)), configMap("?1$1'\uffff0", {}, ownedBy('a\0b'))];
  await live.list([]);
  live.after(1000, ...odd, event, configMap('mine', { n: '1' }, by('a"b')));
  const at = live.after(1000, ...odd.map((object) => ({ ...object, data: { n: '2' } })));
  const types = async (query: string) => (await live.ask<ChangePage>('changes', query)).entries.map(({ type }) => type);
  expect(await types('')).toEqual(['changed', 'changed', 'created', 'event', 'created', 'created']);
  expect([await types('manager=a"b'), await types('manager=a')]).toEqual([['created'], []]);
  const { topology } = await live.history.read({ at: at - 1, scope: EVERYTHING, namespaces: undefined });
  expect(odd.map(({ metadata }) => topology.body(`core/ConfigMap/shop/${metadata.name}`))).toEqual(odd);
});

it('stores an audited write once, and names its user in the timeline', async () => {
  const folder = await folderWith({});
  const live = watched({ folder });
  await live.list([configMap('a', {})]);
  live.clock.now += 1000;
  live.emit({ type: 'delete', id: 'core/ConfigMap/shop/a' });
  const { store } = await live.history.open();
  const write: AuditedWrite = {
    auditId: '1',
    action: 'delete',
    user: { name: 'ann' },
    manager: 'kubectl',
    began: NOW + 900,
    ended: NOW + 950,
    loggedSince: 0,
  };
  await store.addWrites([write, write].map((each) => ({ target: 'core/ConfigMap/shop/a', write: each })));
  expect(await storedNumber(folder, 'SELECT count(*) FROM writes')).toBe(1);
  expect(JSON.stringify((await live.ask<ChangePage>('changes')).entries)).toContain('"ann"');
});

it('masks the past and the baselines again for a name that is added later', async () => {
  const [folder, clock] = [await folderWith({}), { now: NOW }];
  const first = watched({ folder, clock });
  await first.list([configMap('a', { cardPin: 'marker-1' })]);
  await first.history.baselines!.save('before', first.engine);
  first.after(1000, configMap('a', { cardPin: 'marker-2' }));
  expect(await (await first.respond('changes')).text()).toContain('marker-1');
  await first.close();

  const second = watched({ folder, clock, masking: { ...first.engine.redactor.settings, names: ['cardPin'] } });
  await second.list([configMap('a', { cardPin: 'marker-2' })]);
  const { store } = await second.history.open();
  const stored = JSON.stringify([
    await store.changeSlice(0, Infinity, undefined),
    await store.baselinePart('before', 0),
  ]);
  expect(stored).toContain('cardPin');
  expect(stored).not.toContain('marker');
});
