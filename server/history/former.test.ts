// What a real cluster is too slow to show: a namespace that is deleted and made again within one second.
import { expect, it } from 'vitest';
import { findings } from '@/lib/analysis/incidents/findings';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import { NOW } from '@/lib/testing/cluster';
import { changesQuerySchema } from '@/lib/views/timeline/query';
import { historyLines } from '@/server/history/recording/history-lines';
import { folderWith } from '@/server/sources/files/testing/folder';
import { formerItems, formerTest } from './former';
import { configMap, iso, watched } from './testing/watched';
import { changes } from './timeline';

const KINDS = ['core/ConfigMap', 'core/Namespace'];
const namespace = (uid: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', uid } });
const made = (name: string, uid: string) => configMap(name, { by: uid }, { uid, creationTimestamp: iso(NOW) });
const tenant = (createdAt: number): Scope => ({
  key: 'tenant',
  namespaces: ['shop'],
  incarnations: new Map([['shop', { uid: 'second', createdAt }]]),
  allows: (_, home) => home === 'shop',
});

async function recordingOf({ history, clock }: ReturnType<typeof watched>, scope: Scope) {
  const isFormer = formerTest(await formerItems((await history.open()).store, scope));
  const excerpt = { name: 'x', from: NOW, to: clock.now, scope: { ...scope, isFormer }, namespaces: ['shop'] };
  const lines: string[] = [];
  for await (const line of historyLines(history, excerpt)) lines.push(line);
  return lines.join('');
}

it.each(['watching', 'off'])(
  'tells the tenants apart by uid when their timestamps tie, with Driftmap %s',
  async (setup) => {
    const [folder, clock] = [await folderWith({}), { now: NOW }];
    let live = watched({ folder, clock });
    await live.list([namespace('first'), made('same', 'former-1'), made('former-name', 'former-2')], KINDS);
    const before = live.after(100);
    if (setup === 'off') {
      await live.close();
      clock.now += 100;
      live = watched({ folder, clock });
      await live.list([made('same', 'own-1'), namespace('second')], KINDS);
    } else {
      live.after(100);
      for (const id of ['ConfigMap/shop/same', 'ConfigMap/shop/former-name', 'Namespace/_/shop'])
        live.emit({ type: 'delete', id: `core/${id}` });
      live.upsert(namespace('second'), made('same', 'own-1'));
    }
    const { history } = live;
    const scope = tenant(NOW);
    const namesAt = async (at: number, viewer: Scope) =>
      (await history.read({ at, scope: viewer, namespaces: undefined })).topology
        .everythingIn('shop')
        .map(({ uid }) => uid);
    expect([await namesAt(before, scope), await namesAt(clock.now, scope)]).toEqual([[], ['own-1']]);
    expect(await namesAt(before, EVERYTHING)).toEqual(['former-2', 'former-1']);
    const { entries } = await changes(
      { history, scope, categoryOf: () => 'configuration' },
      changesQuerySchema.parse({}),
    );
    expect(entries).toMatchObject([{ type: 'created', object: 'core/ConfigMap/shop/same', fields: [] }]);
    expect((await recordingOf(live, scope)).match(/"by":"\w+/g)).toEqual(['"by":"own']);
    expect(JSON.stringify(live.engine.read(scope).topology.recentChanges())).not.toContain('former');
  },
);

it('hides what was declared for the earlier namespace', async () => {
  const live = watched();
  const declare = (name: string, removed: string[]) =>
    live.emit({
      type: 'desired',
      changed: [{ object: configMap(name, {}), file: 'a.yaml', lines: 1 }],
      removed,
      problems: [],
    });
  declare('former-name', []);
  await live.list([], KINDS);
  live.after(60_000);
  declare('own-name', ['core/ConfigMap/shop/former-name']);
  const born = live.after(60_000, configMap('first', {}, { creationTimestamp: iso(NOW + 120_000) }));
  const absentAt = async (at: number, scope: Scope) =>
    JSON.stringify(findings(await live.history.read({ at, scope, namespaces: undefined }), [])).match(/\w+-name/)?.[0];
  expect(await absentAt(NOW + 59_000, EVERYTHING)).toBe('former-name');
  expect(await absentAt(NOW + 59_000, tenant(born))).toBeUndefined();
  expect(await absentAt(born, tenant(born))).toBe('own-name');
  expect((await recordingOf(live, tenant(born))).match(/(?<="name":")\w+-name/g)).toEqual(['own-name']);
});
