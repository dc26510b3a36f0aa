import { describe, expect, it } from 'vitest';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { Scope } from '@/lib/k8s/scope';
import { NOW } from '@/lib/testing/cluster';
import { changesQuerySchema, compareQuerySchema, timelineQuerySchema } from '@/lib/views/timeline/query';
import type { ChangePage, Comparison, ObjectChange, Timeline } from '@/lib/views/timeline/timeline';
import { folderWith } from '@/server/sources/files/testing/folder';
import { DigestKey } from '@/server/sources/redaction/digest-key';
import { compare } from './compare';
import { configMap, coverage, iso, watched } from './testing/watched';
import { changes, timeline } from './timeline';

const lines = ({ entries }: ChangePage) =>
  entries.map(({ type, object, foundLater }) => `${type} ${object.split('/').at(-1)!}${foundLater ? ' later' : ''}`);
const wrote = (manager: string, second: number, fieldsV1: JsonObject) => ({
  managedFields: [{ manager, operation: 'Update', time: iso(NOW + second * 1000), fieldsV1 }],
});
const make = (apiVersion: string, kind: string, name: string, body: JsonObject, metadata = {}): KubeObject => ({
  ...{ apiVersion, kind, ...body },
  metadata: { name, namespace: 'shop', uid: name, ...metadata },
});
const ownedBy = (kind: string, name: string) => ({
  ownerReferences: [{ apiVersion: 'apps/v1', kind, name, uid: name }],
});
const deployment = (image: string, generation: number, observedGeneration: number, replicas = 1) =>
  make(
    'apps/v1',
    'Deployment',
    'web',
    {
      spec: { replicas, template: { spec: { containers: [{ name: 'app', image }] } } },
      status: { observedGeneration, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 },
    },
    { generation },
  );
const warning = (pod: string, count: number) =>
  make('v1', 'Event', `${pod}.1`, {
    involvedObject: { apiVersion: 'v1', kind: 'Pod', namespace: 'shop', name: pod },
    ...{ type: 'Warning', reason: 'BackOff', message: 'Pulling failed', count },
  });

describe('the change list', () => {
  it('tells a change by its fields and managers, and no first list or heartbeat', async () => {
    const live = watched();
    const lease = (renewTime: string, holderIdentity: string) =>
      make('coordination.k8s.io/v1', 'Lease', 'l', { spec: { renewTime, holderIdentity } });
    const owned = { 'f:data': { 'f:app.yaml': {} } };
    await live.list([configMap('a', { 'app.yaml': '1', gone: 'x' }, wrote('helm', 0, owned)), lease('1', 'p')]);
    const edited = wrote('kubectl-edit', 1, owned);
    live.after(1000, lease('2', 'p'), configMap('a', { 'app.yaml': '2' }, edited));
    live.after(1000, configMap('a', { 'app.yaml': '2' }, { ...edited, resourceVersion: '9' }), lease('3', 'q'));
    const { entries } = await live.ask<ChangePage>('changes');
    expect(entries).toMatchObject([
      { at: NOW + 2000, fields: [{ field: 'spec.holderIdentity', before: 'p', after: 'q' }] },
      {
        ...{ at: NOW + 1000, object: 'core/ConfigMap/shop/a', category: 'configuration', managers: ['kubectl-edit'] },
        fields: [
          { field: 'data["app.yaml"]', before: '1', after: '2' },
          { field: 'data.gone', before: 'x', managers: ['kubectl-edit'] },
        ],
      },
    ]);
    expect(lines(await live.ask('changes', 'manager=kubectl-edit'))).toEqual(['changed a']);
    expect(lines(await live.ask('changes', 'category=infrastructure'))).toEqual(['changed l']);
    expect(lines(await live.ask('changes', `to=${iso(NOW + 1000)}`))).toEqual(['changed a']);
    expect(lines(await live.ask('changes', 'namespace=other'))).toEqual([]);
  });

  it('names the keys of a Secret that changed, and does not take a new digest key for a change', async () => {
    const [folder, clock] = [await folderWith({}), { now: NOW }];
    const secret = (password: string) => make('v1', 'Secret', 'db', { stringData: { user: 'u', password } });
    const first = watched({ folder, clock });
    await first.list([secret('marker-one')]);
    first.after(1000, secret('marker-two'));
    await first.close();
    const second = watched({ folder, clock, digestKey: new DigestKey() });
    await second.list([secret('marker-two')]);
    const { entries } = await second.ask<{ entries: ObjectChange[] }>('changes');
    const field = { field: 'stringData.password', before: '(redacted)', after: '(redacted)' };
    expect(entries.map(({ fields }) => fields)).toEqual([[field]]);
  });

  it('pages without loss, and clips a long value unless that entry is asked for', async () => {
    const live = watched();
    await live.list([]);
    const long = (n: number) => `${'x'.repeat(5000)}${n}`;
    for (let n = 0; n < 5; n++) live.after(10, configMap('a', { text: long(n) }));
    const first = await live.ask<ChangePage>('changes', 'limit=3');
    const second = await live.ask<ChangePage>('changes', `limit=3&before=${first.next!}`);
    expect([...first.entries, ...second.entries].map(({ at }) => at - NOW)).toEqual([50, 40, 30, 20, 10]);
    expect(second.next).toBeUndefined();
    expect(first.entries[0]).toMatchObject({ fields: [{ after: `${'x'.repeat(500)}4`, clipped: true }] });
    const whole = await live.ask<ChangePage>('changes', `change=${first.entries[1]!.id}`);
    expect(whole.entries).toMatchObject([{ fields: [{ before: long(2), after: long(3) }] }]);
  });

  it("leaves out an autoscaler's readings, but not what it decides", async () => {
    const live = watched();
    const autoscaler = (averageUtilization: number, desiredReplicas: number) =>
      make('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', {
        status: {
          desiredReplicas,
          currentMetrics: [{ type: 'Resource', resource: { name: 'cpu', current: { averageUtilization } } }],
        },
      });
    await live.list([autoscaler(40, 1)], ['autoscaling/HorizontalPodAutoscaler']);
    live.after(15_000, autoscaler(41, 1));
    const decided = live.after(15_000, autoscaler(90, 2));
    const { entries } = await live.ask<ChangePage>('changes');
    expect(entries).toMatchObject([{ at: decided, fields: [{ after: 2 }, { before: 41, after: 90 }] }]);
  });

  it('folds a rollout into one entry, and follows an object to what it owned', async () => {
    const live = watched();
    await live.list([deployment('v1', 1, 1)]);
    live.after(1000, deployment('v2', 2, 1), make('apps/v1', 'ReplicaSet', 'web-2', {}, ownedBy('Deployment', 'web')));
    live.after(1000, make('v1', 'Pod', 'web-2-a', {}, ownedBy('ReplicaSet', 'web-2')), warning('web-2-a', 1));
    live.after(1000, configMap('other', {}), deployment('v2', 2, 2));
    live.after(1000, deployment('v2', 3, 2, 5));
    live.emit({ type: 'delete', id: 'core/Pod/shop/web-2-a' });

    const page = await live.ask<ChangePage>('changes');
    expect(lines(page)).toEqual(['deleted web-2-a', 'changed web', 'created other', 'changed web']);
    expect(page.entries[3]).toMatchObject({
      fields: [{ field: 'spec.template.spec.containers[name=app].image', before: 'v1', after: 'v2' }],
      state: { before: 'converged', after: 'progressing' },
      rollout: { entries: 4, lastAt: NOW + 3000, state: 'converged' },
    });
    const members = ['changed web', 'event web-2-a', 'created web-2-a', 'created web-2'];
    expect(lines(await live.ask('changes', `rollout=${page.entries[3]!.id}`))).toEqual(members);
    const family = ['deleted web-2-a', ...members.slice(1)];
    expect(lines(await live.ask('changes', 'object=apps/ReplicaSet/shop/web-2'))).toEqual(family);
    expect(lines(await live.ask('changes', 'object=core/Pod/shop/web-2-a&events=none'))).toHaveLength(2);
    expect(lines(await live.ask('changes', 'object=apps/Deployment/other/web'))).toEqual([]);
  });
});

describe('gaps', () => {
  it('shows the time between two runs, and what changed in it as found later', async () => {
    const [folder, clock] = [await folderWith({}), { now: NOW }];
    const first = watched({ folder, clock });
    await first.list([configMap('same', {}), configMap('edited', { n: '1' }), configMap('gone', {})]);
    const from = first.after(5000);
    await first.close();
    clock.now += 60_000;
    const second = watched({ folder, clock });
    await second.list([configMap('same', {}), configMap('edited', { n: '2' }), configMap('new', {})]);
    second.after(1000, configMap('same', { n: '1' }));
    const found = ['changed same', 'deleted gone later', 'created new later', 'changed edited later'];
    expect(lines(await second.ask('changes'))).toEqual(found);
    expect((await second.ask<Timeline>('timeline')).gaps).toEqual([{ from, to: from + 60_000, reason: 'stopped' }]);
  });

  it('folds the rest of a rollout that began in one', async () => {
    const [folder, clock] = [await folderWith({}), { now: NOW }];
    const first = watched({ folder, clock });
    await first.list([deployment('v1', 1, 1)], ['apps/Deployment']);
    await first.close();
    clock.now += 60_000;
    const second = watched({ folder, clock });
    await second.list([deployment('v2', 2, 1)], ['apps/Deployment']);
    second.after(1000, deployment('v2', 2, 2));
    const { entries } = await second.ask<ChangePage>('changes');
    expect(entries).toMatchObject([{ foundLater: true, rollout: { entries: 1, state: 'converged' } }]);
  });

  it('shows broken watches as one gap, and takes no lost permission for a deletion', async () => {
    const live = watched();
    const kinds = ['core/ConfigMap', 'core/Pod'];
    await live.list([configMap('a', {}), make('v1', 'Pod', 'p', {})], kinds);
    live.after(9000);
    for (const kind of kinds) live.emit(coverage('stale', kind, { staleSince: NOW + 4000 }));
    live.after(1000, configMap('a', { n: '1' }));
    live.emit({ type: 'delete', id: 'core/Pod/shop/p' });
    live.emit(coverage('synced', 'core/ConfigMap'));
    live.emit(coverage('forbidden', 'core/Pod'));
    expect(lines(await live.ask('changes'))).toEqual(['changed a later']);
    const gap = { from: NOW + 4000, to: NOW + 10_000, reason: 'stale', kinds };
    expect((await live.ask<Timeline>('timeline')).gaps).toEqual([gap]);
  });
});

describe('the timeline', () => {
  async function story() {
    const live = watched();
    await live.list([configMap('edited', { n: '1' }), configMap('back', { n: '1' }), configMap('gone', {})]);
    live.after(1000, configMap('edited', { n: '2' }), configMap('back', { n: '2' }), configMap('brief', {}));
    live.after(1000, configMap('back', { n: '1' }), configMap('hidden', {}, { namespace: 'vault' }), warning('p', 1));
    for (const name of ['gone', 'brief']) live.emit({ type: 'delete', id: `core/ConfigMap/shop/${name}` });
    return live;
  }

  it('counts activity in buckets', async () => {
    const { window, step, buckets } = await (await story()).ask<Timeline>('timeline');
    expect([window, step]).toEqual([{ from: NOW, to: NOW + 2000 }, 1000]);
    expect(buckets.map(({ changes, warnings }) => [changes, warnings])).toEqual([
      [0, 0],
      [3, 0],
      [4, 1],
    ]);
  });

  it('compares two moments, either way round', async () => {
    const live = await story();
    const { counts, objects } = await live.ask<Comparison>('compare', `from=${iso(NOW)}`);
    expect(counts).toEqual({ added: 1, removed: 1, changed: 1, recreated: 0 });
    expect(objects).toMatchObject([
      { object: 'core/ConfigMap/shop/edited', fields: [{ field: 'data.n', before: '1', after: '2' }] },
      { object: 'core/ConfigMap/shop/gone', type: 'removed', state: { before: 'static' } },
      { object: 'core/ConfigMap/vault/hidden', type: 'added', state: { after: 'static' } },
    ]);
    const back = await live.ask<Comparison>('compare', `from=${iso(NOW + 2000)}&to=${iso(NOW)}&namespace=vault`);
    expect(back.objects).toMatchObject([{ type: 'removed' }]);
  });

  it('shows a viewer nothing outside their scope', async () => {
    const { history } = await story();
    const scope: Scope = { key: 'narrow', allows: (kind, namespace) => namespace === 'shop' && kind !== 'core/Event' };
    const viewing = { history, scope, categoryOf: () => 'configuration' as const };
    const { buckets } = await timeline(viewing, timelineQuerySchema.parse({}));
    expect(buckets.at(-1)).toMatchObject({ changes: 3, events: 0 });
    expect(lines(await changes(viewing, changesQuerySchema.parse({}))).join()).not.toMatch(/hidden|event/);
    expect((await compare(viewing, compareQuerySchema.parse({ from: iso(NOW) }))).counts.added).toBe(0);
    const db = await history.read({ at: NOW + 2000, scope, namespaces: undefined });
    expect(db.presence('core/ConfigMap/vault/hidden')).toBe('unseen');
  });

  it('serves a deleted object at a past time, and nothing outside the window', async () => {
    const live = await story();
    const status = async (at: number) =>
      (await live.respond('object', `id=core/ConfigMap/shop/brief&at=${iso(at)}`)).status;
    expect([await status(NOW + 1000), await status(NOW + 2000), await status(NOW)]).toEqual([200, 404, 404]);
    for (const at of [NOW - 1, NOW + 2001]) {
      await expect(live.ask('graph', `at=${iso(at)}`)).rejects.toThrow(/404.*outside-history.*It runs from/);
    }
    await expect(live.ask('changes', `from=${iso(NOW + 1)}&to=${iso(NOW)}`)).rejects.toThrow(/400.*later than/);
  });

  it('streams a past screen that stands still, and tells a live one of new entries', async () => {
    const live = await story();
    await live.settle();
    const follow = async (query: string) => {
      const reader = (await live.respond('stream', query)).body!.pipeThrough(new TextDecoderStream()).getReader();
      return async () => (await reader.read()).value;
    };
    const selected = 'selected=core/ConfigMap/shop/edited';
    const [past, present] = [await follow(`${selected}&at=${iso(NOW)}`), await follow('view=timeline')];
    expect(await past()).toMatch(/^event: snapshot/);
    expect(await past()).toContain(`"past":{"at":${NOW}}`);
    await present();
    expect(await present()).toContain(`"revision":${NOW + 2000}`);
    live.after(1000, configMap('edited', { n: '3' }));
    expect(await present()).toContain(`"revision":${NOW + 3000}`);
    expect(await past()).toMatch(/^event: coverage/);
  });
});
