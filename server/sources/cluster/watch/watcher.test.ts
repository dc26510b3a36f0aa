import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Call, POD, refuse, status } from '../testing/fake-api';
import { Simulation } from '../testing/simulation';

const isWatch = ({ verb }: Call) => verb === 'watch';
const isList = ({ verb }: Call) => verb === 'list';
const isLaterPage = ({ query }: Call) => query.has('continue');
const gapsBetween = (calls: Call[]) => calls.slice(1).map(({ at }, index) => at - calls[index]!.at);

/** With more than five, a watch is resumed. Fewer are simply listed again. */
function withPods(count = 8) {
  const sim = new Simulation();
  for (let index = 0; index < count; index++) sim.api.put('pods', `pod-${index}`);
  return sim;
}

async function synced(count?: number) {
  const sim = await withPods(count).start();
  expect(sim.statusOf()).toBe('synced');
  sim.takeChanges();
  return sim;
}

const wholeLists = (sim: Simulation) => sim.callsTo('list').filter(({ query }) => query.get('limit') === '100').length;

describe('a list', () => {
  it('is read in pages, and its items get their kind and apiVersion', async () => {
    const sim = await synced(250);
    expect(sim.callsTo('list').map(({ query }) => query.get('continue'))).toEqual([null, '100']);
    expect(sim.objects.size).toBe(250);
    expect(sim.objects.get('core/Pod/default/pod-7')).toMatchObject({ apiVersion: 'v1', kind: 'Pod' });
  });

  it('starts over when its continue token has expired, and sweeps what went meanwhile', async () => {
    const sim = withPods(150);
    sim.api.fault(isLaterPage, (call) => refuse(call, 410), 1);
    await sim.start();
    expect([sim.statusOf(), sim.objects.size]).toEqual(['syncing', 100]);
    sim.api.remove('pods', 'pod-0');
    await sim.until(() => sim.statusOf() === 'synced');
    expect(sim.objects.size).toBe(149);
    expect(sim.takeChanges()).toHaveLength(151);
  });

  it('is given up when the server hands out the same page for ever', async () => {
    const sim = withPods();
    const page = JSON.stringify({ metadata: { continue: 'again' }, items: [] });
    sim.api.fault(isList, ({ response }) => response.end(page), 100);
    await sim.start();
    await sim.until(() => sim.statusOf() !== 'syncing');
    expect(sim.coverage.all()).toMatchObject([{ status: 'unavailable', message: expect.stringContaining('page') }]);
  });

  it.each(['<html>Sign in</html>', '{}'])('answered with %s sweeps nothing away', async (body) => {
    const sim = await synced();
    sim.api.fault(isList, ({ response }) => response.end(body));
    await sim.until(() => sim.statusOf() === 'stale');
    expect(sim.objects.size).toBe(8);
  });

  it('is polled where the kind cannot be watched', async () => {
    const sim = await new Simulation([{ ...POD, verbs: ['list'] }]).start();
    sim.api.put('pods', 'late');
    expect(await sim.until(() => sim.objects.size === 1)).toBe(30_000);
    expect(sim.callsTo('watch')).toEqual([]);
  });
});

describe('a watch', () => {
  it('renews from its last bookmark, with no new list and no alarm', async () => {
    const sim = await synced();
    sim.api.put('others', 'moves-the-version');
    sim.api.send({ type: 'BOOKMARK', object: { metadata: { resourceVersion: '9' } } });
    await sim.until(() => sim.callsTo('watch').length === 3);
    const asked = { watch: 'true', allowWatchBookmarks: 'true', timeoutSeconds: '24' };
    expect(sim.callsTo('watch').map(({ query }) => Object.fromEntries(query))).toEqual(
      ['8', '9', '9'].map((resourceVersion) => ({ ...asked, resourceVersion })),
    );
    expect([wholeLists(sim), sim.statusesOf(), sim.takeChanges()]).toEqual([1, ['syncing', 'synced'], []]);
  });

  it('lists a few objects at only one renewal in several', async () => {
    const sim = await synced();
    await sim.pass(300_000);
    expect([sim.callsTo('watch').length, sim.callsTo('list').length]).toEqual([13, 5]);
  });

  it('takes a new uid for a delete and a create, and an unchanged resourceVersion for nothing', async () => {
    const sim = await synced();
    sim.api.send({ type: 'MODIFIED', object: sim.api.objects('pods')[0] });
    sim.api.put('pods', 'pod-1', { uid: 'second' });
    await sim.settle();
    expect(sim.takeChanges()).toEqual(['delete uid-pod-1', 'upsert second']);
  });

  it('is resumed at once, with no alarm, each time that the server drops it after some changes', async () => {
    const sim = await synced();
    const startedAt = sim.clock.now();
    for (let round = 1; round <= 5; round++) {
      sim.api.put('pods', `new-${round}`);
      for (const { call } of sim.api.watches) call.response.end();
      sim.api.watches.clear();
      await sim.until(() => sim.api.watches.size === 1);
    }
    expect([sim.clock.now(), sim.objects.size, sim.statusesOf()]).toEqual([startedAt, 13, ['syncing', 'synced']]);
  });

  it.each([
    [1, ['syncing', 'synced']],
    [15, ['syncing', 'synced', 'stale', 'synced']],
  ])('after a quiet spell, is stale only while a backlog lasts for seconds (%i ms each)', async (each, statuses) => {
    const sim = await synced();
    await sim.pass(20_000);
    const floodedAt = sim.clock.now();
    sim.upsertMs = each;
    const padding = 'x'.repeat(8000);
    for (let index = 0; index < 500; index++) {
      sim.api.send({ type: 'ADDED', object: { metadata: { name: `flood-${index}` }, padding } });
    }
    await sim.until(() => sim.objects.size === 508 && sim.statusOf() === 'synced');
    expect(sim.statusesOf()).toEqual(statuses);
    for (const event of sim.events) {
      if (event.type !== 'coverage' || event.coverage.status !== 'stale') continue;
      expect(event.coverage.message).toBe('Driftmap is behind: pods change faster than it can take them in.');
      expect(event.coverage.staleSince).toBeGreaterThanOrEqual(floodedAt);
    }
  });

  it('gives up a backlog that does not end, says so, and lists the present state', async () => {
    const sim = await synced();
    const floodedAt = sim.clock.now();
    sim.upsertMs = 200;
    const padding = 'x'.repeat(8000);
    for (let index = 1; index <= 1000; index++) {
      sim.api.send({
        type: 'MODIFIED',
        object: { metadata: { name: 'pod-1', uid: 'uid-pod-1', resourceVersion: `${1000 + index}` }, padding },
      });
    }
    await sim.until(() => wholeLists(sim) === 2 && sim.statusOf() === 'synced');
    // Taking in every change would take 200 seconds.
    expect(sim.clock.now() - floodedAt).toBeLessThan(40_000);
    expect(sim.objects.size).toBe(8);
    const messages = sim.events.flatMap((event) => (event.type === 'coverage' ? (event.coverage.message ?? []) : []));
    expect(messages.at(-1)).toBe('Driftmap is behind: it skips some changes of pods, and reads their present state.');
  });

  describe('in a storm of pods', () => {
    const PODS = 10;
    /** Ten pods change in turn, and every tenth change is of a pod that comes and goes. As the API server writes it. */
    function storm(sim: Simulation, changes: number, version = 1000) {
      const padding = 'x'.repeat(4000);
      const send = (type: string, name: string) => {
        const metadata = { name, namespace: 'default', uid: `uid-${name}`, resourceVersion: String(++version) };
        sim.api.send({ type, object: { kind: 'Pod', apiVersion: 'v1', metadata, padding } });
        return [name, metadata.resourceVersion] as const;
      };
      const latest = new Map<string, string>();
      for (let index = 0; index < changes; index++) {
        latest.set(...send('MODIFIED', `pod-${index % PODS}`));
        if (index % PODS === 0) for (const type of ['ADDED', 'DELETED']) send(type, `brief-${index}`);
      }
      return latest;
    }
    const versionsIn = (sim: Simulation) =>
      new Map([...sim.objects.values()].map(({ metadata }) => [metadata.name, metadata.resourceVersion]));
    const hasAll = (sim: Simulation, latest: Map<string, string>) =>
      [...latest].every(([name, version]) => versionsIn(sim).get(name) === version);

    it('takes in every change while it is not behind', async () => {
      const sim = await synced(PODS);
      sim.upsertMs = 1;
      const latest = storm(sim, 1000);
      await sim.until(() => hasAll(sim, latest));
      expect([sim.takeChanges().length, sim.statusesOf()]).toEqual([1200, ['syncing', 'synced']]);
    });

    it('is current again once it keeps up, though short bursts go on', async () => {
      const sim = await synced(PODS);
      sim.upsertMs = 50;
      const first = storm(sim, 1000);
      await sim.until(() => hasAll(sim, first));
      expect(sim.statusOf()).toBe('stale');
      sim.upsertMs = 1;
      for (let burst = 1; burst <= 4; burst++) {
        const latest = storm(sim, 500, burst * 10_000);
        await sim.until(() => hasAll(sim, latest));
        await sim.pass(2000);
      }
      expect(sim.statusOf()).toBe('synced');
    });

    it('skips to the present state of each once it is behind, says so, and needs no list', async () => {
      const sim = await synced(PODS);
      const stormAt = sim.clock.now();
      sim.upsertMs = 50;
      const latest = storm(sim, 1000);
      await sim.until(() => hasAll(sim, latest) && sim.statusOf() === 'synced');
      // Taking in every change would take 55 seconds.
      expect(sim.clock.now() - stormAt).toBeLessThan(20_000);
      expect([versionsIn(sim), wholeLists(sim)]).toEqual([latest, 1]);
      const messages = sim.events.flatMap((event) => (event.type === 'coverage' ? (event.coverage.message ?? []) : []));
      expect(messages.at(-1)).toBe('Driftmap is behind: it skips some changes of pods, and reads their present state.');
    });
  });

  it('reads an event that arrives in pieces, cut inside a character', async () => {
    const sim = await synced(0);
    const bytes = Buffer.from(`${JSON.stringify({ type: 'ADDED', object: { metadata: { name: 'café' } } })}\n`);
    const cut = bytes.indexOf('é') + 1;
    for (const piece of [bytes.subarray(0, cut), bytes.subarray(cut)]) {
      sim.callsTo('watch')[0]!.response.write(piece);
      await sim.settle();
    }
    expect(sim.names).toEqual(['café']);
  });

  it.each([
    ['an HTTP status', (call: Call) => refuse(call, 410)],
    [
      'an ERROR event',
      (call: Call) => call.response.write(`${JSON.stringify({ type: 'ERROR', object: status(410) })}\n`),
    ],
  ])('lists again after 410 as %s, and tells only what changed', async (_, answer) => {
    const sim = await synced();
    sim.api.fault(isWatch, answer, 1);
    await sim.until(() => sim.callsTo('watch').length === 2);
    sim.api.remove('pods', 'pod-6');
    sim.api.put('pods', 'pod-7', { uid: 'second' });
    await sim.until(() => sim.api.watches.size === 1);
    expect(sim.takeChanges()).toEqual(['delete uid-pod-7', 'upsert second', 'delete uid-pod-6']);
    expect([wholeLists(sim), sim.statusesOf()]).toEqual([2, ['syncing', 'synced']]);
  });

  it.each([500, 429, 400])('resumes after an ERROR event with code %i, and misses nothing', async (code) => {
    const sim = await synced();
    sim.api.send({ type: 'ERROR', object: status(code) });
    await sim.settle();
    sim.api.remove('pods', 'pod-7');
    await sim.pass(5000);
    expect([sim.takeChanges(), wholeLists(sim), sim.statusOf()]).toEqual([['delete uid-pod-7'], 1, 'synced']);
  });

  it('raises no alarm when a load balancer cuts it and it takes a few seconds to mend', async () => {
    const sim = await synced();
    sim.api.fault(isList, (call) => refuse(call, 429, { 'Retry-After': '3' }), 1);
    sim.api.cutWatches();
    await sim.pass(20_000);
    expect([sim.statusesOf(), sim.api.watches.size]).toEqual([['syncing', 'synced'], 1]);
  });

  it('that dies in silence is stale since its last word, and is replaced', async () => {
    const sim = await synced();
    const lastWord = sim.clock.now();
    sim.api.silence();
    sim.api.put('pods', 'unheard');
    expect(await sim.until(() => sim.statusOf() === 'stale')).toBe(28_000);
    expect(sim.coverage.all()[0]?.staleSince).toBe(lastWord);
    await sim.until(() => sim.statusOf() === 'synced');
    expect(sim.takeChanges()).toEqual(['upsert uid-unheard']);
  });

  it('is never resumed from a resourceVersion in the future', async () => {
    const sim = await synced(20);
    sim.api.cutWatches();
    sim.api.rewindTo(12);
    await sim.pass(1000);
    expect(sim.objects.size).toBe(12);
    expect(sim.callsTo('watch').map(({ query }) => query.get('resourceVersion'))).toEqual(['20', '12']);
  });

  it('is not resumed in a recreated cluster whose resourceVersion has passed ours', async () => {
    const sim = await synced();
    sim.api.cutWatches();
    sim.api.rewindTo(0);
    for (let index = 0; index < 12; index++) sim.api.put('pods', `new-${index}`);
    await sim.pass(1000);
    expect(sim.names).toEqual(sim.api.objects('pods').map(({ metadata }) => metadata.name));
  });
});

describe('a failing server', () => {
  it('is asked ever more rarely, and the kind is unavailable until it answers', async () => {
    const sim = withPods();
    sim.api.fault(isList, (call) => refuse(call, 500, {}, 'etcd is down'), 7);
    await sim.start();
    await sim.until(() => sim.statusOf() === 'unavailable');
    expect(sim.coverage.all()[0]?.message).toBe('Could not read pods: HTTP 500: etcd is down.');
    await sim.until(() => sim.statusOf() === 'synced');
    expect(gapsBetween(sim.callsTo('list'))).toEqual([400, 800, 1600, 3200, 6400, 10_000, 10_000]);
  });

  it('that ends every watch at once causes no busy loop, and the kind is stale', async () => {
    const sim = withPods();
    sim.api.fault(isWatch, ({ response }) => response.end());
    await sim.start();
    await sim.pass(60_000);
    expect(sim.callsTo('watch').length).toBeLessThan(12);
    expect(sim.statusOf()).toBe('stale');
  });

  it('is left alone for as long as Retry-After says, and the list goes on from the same page', async () => {
    const sim = withPods(150);
    sim.api.fault(isLaterPage, (call) => refuse(call, 429, { 'Retry-After': '7' }), 2);
    await sim.start();
    await sim.until(() => sim.statusOf() === 'synced');
    expect(gapsBetween(sim.callsTo('list'))).toEqual([0, 7500, 8000]);
    expect([wholeLists(sim), sim.objects.size]).toEqual([1, 150]);
  });

  it('that throttles a kind for ever holds up the first sync for under half a minute', async () => {
    const sim = withPods();
    sim.api.fault(isList, (call) => refuse(call, 429, { 'Retry-After': '1' }));
    await sim.start();
    expect(await sim.until(() => sim.statusOf() === 'unavailable')).toBeLessThan(30_000);
  });

  it('is not quoted about a Secret', async () => {
    const sim = new Simulation([{ group: '', kind: 'Secret' }]);
    sim.api.fault(isList, (call) => refuse(call, 500, {}, 'cannot decode hunter2'));
    await sim.start();
    await sim.until(() => sim.statusOf('core/Secret') === 'unavailable');
    expect(JSON.stringify(sim.events)).not.toContain('hunter2');
  });
});

it('ends up equal to the server after any run of changes and faults', async () => {
  const steps = fc.array(fc.tuple(fc.nat(8), fc.nat(11)), { minLength: 20, maxLength: 40 });
  for (const run of fc.sample(steps, { seed: 2, numRuns: 12 })) {
    const sim = await synced();
    const { api } = sim;
    for (const [index, [action, number]] of run.entries()) {
      const name = `pod-${number}`;
      const actions: (() => unknown)[] = [
        () => api.put('pods', name),
        () => api.put('pods', name, { uid: `uid-${index}` }),
        () => api.remove('pods', name),
        () => api.cutWatches(),
        () => api.silence(),
        () => api.send({ type: 'ERROR', object: status(number % 2 ? 410 : 500) }),
        () => api.fault(Boolean, (call) => refuse(call, [403, 429, 503, 504][number % 4]!), number),
        () => api.fault(Boolean, ({ response }) => response.destroy(), number),
        () => sim.pass(number * 1000),
      ];
      await actions[action]!();
    }
    await sim.until(() => api.faultsLeft === 0);
    await sim.pass(150_000);
    const held = sim.names.map((name) => sim.objects.get(`core/Pod/default/${name}`)!.metadata);
    expect(held).toEqual(api.objects('pods').map(({ metadata }) => metadata));
    expect(sim.coverage.all()).toMatchObject([{ namespace: null, status: 'synced' }]);
    await sim.stop();
    await sim.settle();
  }
});
