// Whatever happened, /changes and /compare agree with the rewind, or show a gap.
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { idOf, parseId, type KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { NOW } from '@/lib/testing/cluster';
import { gapAt } from '@/lib/views/timeline/gaps';
import type { ChangePage, Comparison, Timeline } from '@/lib/views/timeline/timeline';
import { folderWith } from '@/server/sources/files/testing/folder';
import { Sqlite } from './sqlite/sqlite';
import { configMap, coverage, historyFile, iso, until, watched } from './testing/watched';

const NAMESPACES = ['a', 'b', 'c'];
const [CONFIG_MAP, WIDGET] = ['core/ConfigMap', 'toys.test/Widget'];

type Dashboard = ReturnType<typeof watched>;
/** No namespaces means the whole cluster. */
type Reach = { namespaces: string[]; forbidden?: string };

/** What a cluster source says from its start to the end of its first sync. */
function firstSync(objects: KubeObject[], { namespaces, forbidden }: Reach, kinds = [CONFIG_MAP]): SourceEvent[] {
  const places = kinds.flatMap((kind) =>
    (namespaces.length > 0 ? namespaces : [null]).map((namespace) => ({ kind, namespace })),
  );
  const listOf = ({ kind, namespace }: (typeof places)[0]): SourceEvent[] => [
    ...objects
      .filter((object) => idOf(object).startsWith(`${kind}/${namespace === null ? '' : `${namespace}/`}`))
      .map((object) => ({ type: 'upsert' as const, object })),
    coverage('synced', kind, { namespace }),
  ];
  return [
    ...places.map(({ kind, namespace }) => coverage('syncing', kind, { namespace })),
    { type: 'connection', connection: { status: 'connected' } },
    ...places.flatMap((place) => (place.kind === forbidden ? coverage('forbidden', place.kind, place) : listOf(place))),
  ];
}

async function start(folder: string, clock: { now: number }, objects: KubeObject[], namespaces: string[] = []) {
  const live = watched({ folder, clock });
  for (const event of firstSync(objects, { namespaces })) live.emit(event);
  await live.settle();
  return live;
}

const sees = ({ namespaces, forbidden }: Reach, id: string) =>
  parseId(id).kindKey !== forbidden && (namespaces.length === 0 || namespaces.includes(parseId(id).namespace!));

const lines = async (live: Dashboard, query = '') =>
  (await live.ask<ChangePage>('changes', query)).entries.map(({ type, object }) => `${type} ${parseId(object).name}`);

describe('random starts, stops, kills and scopes', () => {
  const edits = fc.array(
    fc.record({
      kind: fc.constantFrom(CONFIG_MAP, WIDGET),
      namespace: fc.constantFrom(...NAMESPACES),
      name: fc.constantFrom('x', 'y'),
      action: fc.constantFrom('write', 'write', 'delete', 'recreate'),
    }),
    { minLength: 2, maxLength: 8 },
  );
  const runs = fc.array(
    fc.record({
      whileOff: edits,
      hasCrd: fc.constantFrom(true, true, true, false),
      namespaces: fc.oneof(fc.constant<string[]>([]), fc.subarray(NAMESPACES, { minLength: 1, maxLength: 2 })),
      forbidden: fc.constantFrom(undefined, undefined, undefined, CONFIG_MAP, WIDGET),
      /** The share of the first sync that is done before the end. */
      synced: fc.constantFrom(1, 1, 1, 0.3, 0.6, 0.9),
      whileOn: edits,
      isKilled: fc.boolean(),
      unflushed: edits,
    }),
    { minLength: 4, maxLength: 5 },
  );
  type Edits = typeof edits extends fc.Arbitrary<infer Value> ? Value : never;
  type Moment = { at: number; reach: Reach; objects: Map<string, KubeObject> };

  function differences(before: Moment['objects'], after: Moment['objects'], isAsked: (id: string) => boolean) {
    return [...new Set([...before.keys(), ...after.keys()])]
      .filter((id) => isAsked(id) && before.get(id) !== after.get(id))
      .sort()
      .map((id) => {
        const [old, now] = [before, after].map((objects) => objects.get(id)?.metadata.uid);
        return `${id} ${!old ? 'added' : !now ? 'removed' : old === now ? 'changed' : 'recreated'}`;
      });
  }

  async function check(last: Dashboard, moments: Moment[]) {
    for (const { at, reach, objects } of moments) {
      const { topology } = await last.history.read({ at, scope: EVERYTHING, namespaces: undefined });
      const rewound = new Map(topology.everythingIn(null).map(({ id }) => [id, topology.body(id)]));
      expect(rewound).toEqual(new Map([...objects].filter(([id]) => sees(reach, id))));
      for (const namespace of NAMESPACES) {
        const gap = gapAt((await last.ask<Timeline>('timeline', `namespace=${namespace}`)).gaps, at);
        const isWhole = [CONFIG_MAP, WIDGET].every((kind) => sees(reach, `${kind}/${namespace}/x`));
        expect(gap === undefined, `whether ${namespace} was watched at ${at - NOW}`).toBe(isWhole);
      }
    }
    for (const [from, to] of moments.flatMap((one, index) => moments.slice(index + 1).map((other) => [one, other]))) {
      const range = `from=${iso(from!.at)}&to=${iso(to!.at)}&limit=500`;
      const isAsked = (id: string) => sees(from!.reach, id) && sees(to!.reach, id);
      const expected = differences(from!.objects, to!.objects, isAsked);
      const { objects, gaps } = await last.ask<Comparison>('compare', range);
      expect(objects.filter(({ object }) => isAsked(object)).map((o) => `${o.object} ${o.type}`)).toEqual(expected);
      if (differences(from!.objects, to!.objects, (id) => !isAsked(id)).length > 0) expect(gaps).not.toEqual([]);

      // The entries, played over the first moment, must lead to the second.
      const { entries } = await last.ask<ChangePage>('changes', range);
      const ids = new Set([...from!.objects.keys()].filter(isAsked));
      for (const { type, object } of entries.filter((entry) => isAsked(entry.object)).reverse()) {
        expect(ids.has(object), `${type} ${object}`).toBe(type !== 'created');
        if (type === 'deleted') ids.delete(object);
        else ids.add(object);
      }
      expect(ids).toEqual(new Set([...to!.objects.keys()].filter(isAsked)));
      expect(entries.map(({ object }) => object)).toEqual(expect.arrayContaining(expected.map((e) => e.split(' ')[0])));
    }
  }

  it('leave no change untold', async () => {
    const met = { narrow: 0, forbidden: 0, interrupted: 0, killed: 0 };
    const property = fc.asyncProperty(runs, async (story) => {
      let [folder, writes] = [await folderWith({}), 0];
      const clock = { now: NOW };
      const cluster = new Map<string, KubeObject>();
      const moments: Moment[] = [];
      const edit = (list: Edits, kinds: string[]) =>
        list.flatMap(({ kind, namespace, name, action }): SourceEvent[] => {
          const id = `${kind}/${namespace}/${name}`;
          const deletion: SourceEvent[] = action !== 'write' && cluster.delete(id) ? [{ type: 'delete', id }] : [];
          if (action === 'delete' || !kinds.includes(kind)) return deletion;
          const uid = cluster.get(id)?.metadata.uid ?? `uid-${writes}`;
          const type = kind === WIDGET && { apiVersion: 'toys.test/v1', kind: 'Widget' };
          const object = { ...configMap(name, { n: ++writes }, { namespace, uid }), ...type };
          cluster.set(id, object);
          return [...deletion, { type: 'upsert', object }];
        });
      const tell = (live: Dashboard, events: SourceEvent[]) => {
        for (const event of events) {
          clock.now += 10;
          live.emit(event);
        }
      };
      const note = async (live: Dashboard, reach: Reach) => {
        moments.push({ at: live.after(1000), reach, objects: new Map(cluster) });
        live.after(1000);
        await live.settle();
      };

      for (const { whileOff, hasCrd, synced, whileOn, isKilled, unflushed, ...reach } of story) {
        const kinds = hasCrd ? [CONFIG_MAP, WIDGET] : [CONFIG_MAP];
        if (!hasCrd) for (const id of cluster.keys()) if (id.startsWith(WIDGET)) cluster.delete(id);
        // A kind that is not served cannot be forbidden.
        if (!hasCrd && reach.forbidden === WIDGET) reach.forbidden = undefined;
        const seen = (events: SourceEvent[]) =>
          events.filter((e) => sees(reach, e.type === 'upsert' ? idOf(e.object) : (e as { id: string }).id));
        edit(whileOff, kinds);
        clock.now += 60_000;
        const live = watched({ folder, clock });
        const sync = firstSync([...cluster.values()], reach, kinds);
        const connected = sync.findIndex(({ type }) => type === 'connection') + 1;
        tell(live, sync.slice(0, connected + Math.floor((sync.length - connected) * synced)));
        await until(() => live.history.baselines !== undefined);
        await live.history.open().catch(() => undefined);
        if (synced === 1) {
          await note(live, reach);
          tell(live, seen(edit(whileOn, kinds)));
          await note(live, reach);
          tell(live, seen(edit(unflushed, kinds)));
        }
        if (isKilled) {
          // What is committed at this instant is what kill -9 would leave.
          const db = new Sqlite(historyFile(folder));
          folder = await folderWith({});
          db.run('VACUUM INTO ?', historyFile(folder));
          db.close();
        }
        await live.close();
        met.narrow += Number(reach.namespaces.length > 0);
        met.forbidden += Number(reach.forbidden !== undefined);
        met.interrupted += Number(synced < 1);
        met.killed += Number(isKilled);
      }

      clock.now += 60_000;
      const last = watched({ folder, clock });
      tell(last, firstSync([...cluster.values()], { namespaces: [] }, [CONFIG_MAP, WIDGET]));
      await last.settle();
      await note(last, { namespaces: [] });
      await check(last, moments);
      await last.close();
    });
    await fc.assert(property, { seed: 12, numRuns: 10, endOnFailure: true });
    expect(Math.min(...Object.values(met))).toBeGreaterThan(5);
  });
});

describe('what comes back into sight', () => {
  it('is compared with what was last known, after a permission is given back', async () => {
    const live = watched();
    await live.list([configMap('same', {}), configMap('edited', { n: 1 }), configMap('gone', {})], [CONFIG_MAP]);
    const lost = live.after(1000);
    live.emit(coverage('stale', CONFIG_MAP));
    for (const name of ['same', 'edited', 'gone']) live.emit({ type: 'delete', id: `${CONFIG_MAP}/shop/${name}` });
    live.emit(coverage('forbidden', CONFIG_MAP));
    const back = live.after(60_000);
    await live.list([configMap('same', {}), configMap('edited', { n: 2 }), configMap('new', {})], [CONFIG_MAP]);
    expect(await lines(live)).toEqual(['deleted gone', 'created new', 'changed edited']);
    const { gaps } = await live.ask<ChangePage>('changes');
    expect(gaps).toEqual([{ from: lost, to: back, reason: 'unlisted', kinds: [CONFIG_MAP] }]);
  });

  it('is created if its kind was not served meanwhile, even after a first run that never synced', async () => {
    const [folder, clock] = [await folderWith({}), { now: NOW }];
    const first = watched({ folder, clock });
    for (const event of firstSync([], { namespaces: [] }, [WIDGET]).slice(0, 2)) first.emit(event);
    await until(() => first.history.baselines !== undefined);
    await first.close();
    clock.now += 60_000;
    const live = await start(folder, clock, []);
    live.after(60_000);
    await live.list([{ ...configMap('toy', {}), apiVersion: 'toys.test/v1', kind: 'Widget' }], [WIDGET]);
    expect(await lines(live)).toEqual(['created toy']);
  });

  it('is a first list, with a gap before it, once retention has dropped what was last known', async () => {
    const [folder, clock] = [await folderWith({}), { now: NOW }];
    const objects = [configMap('far', {}, { namespace: 'a' })];
    await (await start(folder, clock, objects)).close();
    clock.now += 1000;
    await (await start(folder, clock, objects, ['b'])).close();
    clock.now += 3_600_000;
    const live = watched({ folder, clock, retention: { maxAgeMs: 60_000, maxBytes: 1e9 } });
    for (const event of firstSync(objects, { namespaces: [] })) live.emit(event);
    await live.settle();
    expect(await live.ask('changes')).toMatchObject({ entries: [], gaps: [{ to: clock.now }] });
  });

  it('makes no gap for a dashboard that always leaves it out', async () => {
    const live = await start(await folderWith({}), { now: NOW }, [], ['a']);
    live.after(1000);
    expect((await live.ask<Timeline>('timeline')).gaps).toEqual([]);
    expect((await live.ask<Timeline>('timeline', 'namespace=b')).gaps).toMatchObject([{ except: ['a'] }]);
  });
});

describe('a second dashboard', () => {
  async function both(firstIn: string[], secondIn: string[]) {
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    onTestFinished(() => stderr.mockRestore());
    const [folder, clock] = [await folderWith({}), { now: NOW }];
    const first = await start(folder, clock, [], firstIn);
    clock.now += 1000;
    return { first, second: await start(folder, clock, [], secondIn) };
  }

  it('takes over the writing when it watches more, and gives it back when it ends', async () => {
    const { first, second } = await both(['a'], []);
    const isClosed = ({ to }: Timeline['gaps'][0]) => to !== undefined;
    await until(async () => (await second.ask<Timeline>('timeline')).gaps.every(isClosed));
    const near = configMap('near', {}, { namespace: 'a' });
    second.after(1000, near, configMap('far', {}, { namespace: 'b' }));
    first.upsert(near);
    expect(await lines(second)).toEqual(['created far', 'created near']);
    await expect.poll(() => lines(first, 'namespace=a')).toEqual(['created near']);

    await second.close();
    first.after(1000, configMap('later', {}, { namespace: 'a' }));
    await expect.poll(() => lines(first, 'namespace=a')).toEqual(['created later', 'created near']);
  });

  it('shows a gap for what only it watches, while the first watches something else', async () => {
    const { first, second } = await both(['a'], ['b']);
    second.after(1000, configMap('far', {}, { namespace: 'b' }));
    const gap = { from: NOW, reason: 'unlisted', kinds: [CONFIG_MAP], except: ['a'] };
    expect(await second.ask('changes')).toEqual({ entries: [], gaps: [gap] });
    expect((await first.ask<Timeline>('timeline')).gaps).toEqual([]);
  });
});
