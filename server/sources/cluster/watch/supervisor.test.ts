import { describe, expect, it } from 'vitest';
import { type Call, POD, refuse } from '../testing/fake-api';
import { Simulation } from '../testing/simulation';

const WIDGET = { group: 'toys.example.com', kind: 'Widget' };
const WIDGETS = 'toys.example.com/Widget';
const DEPLOYMENT = { group: 'apps', kind: 'Deployment' };
const hang = () => undefined;
const customKinds = (group: string, count: number) =>
  Array.from({ length: count }, (_, index) => ({ group, kind: `Custom${index}` }));

describe('discovery', () => {
  it('announces every kind before it is connected, and lists workloads first', async () => {
    const sim = new Simulation([...customKinds('a.example.com', 10), { group: '', kind: 'Secret' }, DEPLOYMENT, POD]);
    sim.api.fault(({ verb }) => verb === 'list', hang);
    await sim.start();
    expect(sim.events.map(({ type }) => type)).toEqual([...Array<string>(13).fill('coverage'), 'connection']);
    const asked = sim.callsTo('list').map(({ plural }) => plural);
    expect(asked.sort()).toEqual(['custom0s', 'custom1s', 'custom2s', 'deployments', 'pods', 'secrets']);
  });

  it('watches Events in one group, and leaves out metrics and what cannot be listed', async () => {
    const sim = await new Simulation([
      { group: '', kind: 'Event' },
      { group: 'events.k8s.io', kind: 'Event' },
      { group: 'metrics.k8s.io', kind: 'Pod' },
      { group: '', kind: 'Binding', verbs: ['create'] },
    ]).start();
    expect(sim.callsTo('watch').map(({ path }) => path)).toEqual(['/api/v1/events']);
    expect(sim.coverage.all().map(({ kind }) => kind)).toEqual(['core/Event']);
  });

  const succeed = ({ response }: Call) => response.end('{"kind":"Status","apiVersion":"v1","status":"Success"}');
  const refusing = (code: number) => (call: Call) => refuse(call, code);
  const QUERY = { ...WIDGET, verbs: ['get', 'list'] };

  it("never asks for OpenShift's ProjectRequests", async () => {
    const requests = { group: 'project.openshift.io', kind: 'ProjectRequest', verbs: ['create', 'list'] };
    const sim = await new Simulation([POD, requests]).start();
    expect(sim.callsTo('list').map(({ plural }) => plural)).toEqual(['pods']);
    expect(sim.coverage.all()).toMatchObject([{ kind: 'core/Pod', status: 'synced' }]);
  });

  it.each([
    ['a Status', WIDGET, succeed],
    ['405', WIDGET, refusing(405)],
    ['501', WIDGET, refusing(501)],
    ['400, and cannot be watched', QUERY, refusing(400)],
    ['404, and cannot be watched', QUERY, refusing(404)],
  ])('leaves out a kind that answers a list with %s, until it gives one', async (_, kind, answer) => {
    const sim = new Simulation([POD, kind]);
    const mend = sim.api.fault(({ plural }) => plural === 'widgets', answer);
    await sim.start();
    await sim.pass(300_000);
    expect(sim.statusesOf(WIDGETS)).toEqual(['syncing', 'removed']);
    expect(sim.api.calls.filter(({ plural }) => plural === 'widgets').length).toBeLessThan(10);
    mend();
    sim.api.put('widgets', 'one');
    await sim.until(() => sim.statusOf(WIDGETS) === 'synced');
    expect(sim.names).toEqual(['one']);
  });

  it.each([
    ['core/Pod', POD, 405],
    [WIDGETS, WIDGET, 400],
    [WIDGETS, QUERY, 503],
  ])('still calls %s unavailable when its list fails otherwise (%j, %i)', async (key, kind, code) => {
    const sim = new Simulation([kind]);
    sim.api.fault(({ verb }) => verb === 'list', refusing(code));
    await sim.start();
    await sim.pass(10_000);
    expect(sim.statusesOf(key)).toEqual(['syncing', 'unavailable']);
  });

  it.each([
    ['fails', (call: Call) => refuse(call, 503)],
    ['hangs', hang],
  ])('goes on without a group that %s, and takes it up later', async (_, answer) => {
    const sim = new Simulation([POD, WIDGET]);
    const mend = sim.api.fault(({ path }) => path.includes('toys'), answer);
    await sim.start();
    expect(await sim.until(() => sim.statusOf() === 'synced')).toBeLessThanOrEqual(10_000);
    expect(sim.statusOf('toys.example.com/*')).toBe('unavailable');
    mend();
    await sim.until(() => sim.statusOf(WIDGETS) === 'synced');
    expect(sim.statusOf('toys.example.com/*')).toBeUndefined();
  });

  it('lets no crowd of hanging kinds starve another, or hold up the first sync for long', async () => {
    const sim = new Simulation([POD, ...customKinds('hooked.example.com', 20), WIDGET]);
    sim.api.fault(({ plural }) => plural.startsWith('custom'), hang);
    await sim.start();
    expect(sim.statusOf()).toBe('synced');
    expect(await sim.until(() => sim.statusOf(WIDGETS) === 'synced')).toBeLessThanOrEqual(15_000);
    const isOver = () => sim.coverage.all().every(({ status }) => status !== 'syncing');
    expect(await sim.until(isOver)).toBeLessThanOrEqual(30_000);
  });

  it('follows a kind to its new version, and drops it with its objects when it is gone', async () => {
    const sim = new Simulation([POD, WIDGET]);
    sim.api.put('widgets', 'one');
    await sim.start();
    sim.api.kinds = [POD, { ...WIDGET, version: 'v2' }];
    await sim.until(() => sim.objects.get(`${WIDGETS}/default/one`)?.apiVersion === 'toys.example.com/v2');
    sim.api.kinds = [POD];
    await sim.until(() => sim.statusOf(WIDGETS) === undefined);
    expect(sim.takeChanges()).toEqual(['upsert uid-one', 'upsert uid-one', 'delete uid-one']);
  });

  it('keeps a kind that discovery omits while its URL still answers', async () => {
    const sim = await new Simulation([POD, WIDGET]).start();
    sim.api.fault(
      ({ path }) => path === '/apis',
      ({ response }) => response.end('{"groups":[]}'),
    );
    await sim.pass(120_000);
    expect(sim.statusesOf(WIDGETS)).toEqual(['syncing', 'synced']);
  });
});

describe('permissions', () => {
  const isClusterWide = ({ plural, namespace }: Call) => plural === 'pods' && namespace === undefined;

  it("narrow to the context's namespace when they are withdrawn, and widen when they are back", async () => {
    const sim = new Simulation();
    sim.api.put('pods', 'mine');
    sim.api.put('pods', 'theirs', { namespace: 'other' });
    await sim.start();
    sim.takeChanges();
    const grant = sim.api.fault(isClusterWide, (call) => refuse(call, 403));
    await sim.until(() => sim.statusOf() === 'forbidden');
    expect([sim.takeChanges(), sim.statusOf('core/Pod', 'default')]).toEqual([['delete uid-theirs'], 'synced']);
    grant();
    await sim.until(() => sim.statusOf() === 'synced');
    expect([sim.takeChanges(), sim.coverage.all().length, sim.api.watches.size]).toEqual([['upsert uid-theirs'], 1, 1]);
  });

  it('never let a withdrawn object pass for a deleted one', async () => {
    const sim = new Simulation();
    sim.api.put('pods', 'theirs', { namespace: 'other' });
    await sim.start();
    sim.api.fault(isClusterWide, (call) => refuse(call, 403));
    await sim.until(() => sim.objects.size === 0);
    const before = sim.events.slice(0, sim.events.map(({ type }) => type).indexOf('delete'));
    const told = before.flatMap((event) => (event.type === 'coverage' && !event.coverage.namespace ? event : []));
    expect(told.at(-1)?.coverage.status).toBe('stale');
  });

  it('to list but not to watch are used by polling', async () => {
    const sim = new Simulation();
    sim.api.fault(
      ({ verb }) => verb === 'watch',
      (call) => refuse(call, 403),
    );
    await sim.start();
    sim.api.put('pods', 'late');
    expect(await sim.until(() => sim.objects.size === 1)).toBe(30_000);
    expect(sim.statusesOf()).toEqual(['syncing', 'synced']);
  });

  it('are asked for in the namespaces of -n alone', async () => {
    const sim = await new Simulation().start(['a', 'b', 'a']);
    expect(sim.callsTo('watch').map(({ namespace }) => namespace)).toEqual(['a', 'b']);
    expect(sim.statusOf('core/Pod', 'c')).toBeUndefined();
  });
});

describe('an outage', () => {
  it('makes every kind stale, keeps the objects, and costs no request per kind', async () => {
    const sim = new Simulation([POD, DEPLOYMENT, WIDGET]);
    sim.api.put('pods', 'kept');
    await sim.start();
    const mend = sim.api.fault(Boolean, ({ response }) => response.destroy());
    sim.api.cutWatches();
    expect(await sim.until(() => sim.connection.status === 'failed')).toBeLessThan(1000);
    expect(sim.coverage.all().map(({ status }) => status)).toEqual(['stale', 'stale', 'stale']);
    expect(sim.names).toEqual(['kept']);

    sim.api.calls.length = 0;
    await sim.pass(30_000);
    expect(new Set(sim.api.calls.map(({ verb }) => verb))).toEqual(new Set(['discover']));
    expect(sim.api.calls.length).toBeLessThan(30);
    sim.api.put('widgets', 'meanwhile');
    mend();
    expect(await sim.until(() => sim.coverage.all().every(({ status }) => status === 'synced'))).toBeLessThan(4000);
    expect([sim.connection.status, sim.names]).toEqual(['connected', ['kept', 'meanwhile']]);
  });

  it('in which nothing answers is noticed by the heartbeat', async () => {
    const sim = await new Simulation().start();
    const lastWord = sim.clock.now();
    sim.api.fault(Boolean, hang);
    sim.api.silence();
    expect(await sim.until(() => sim.statusOf() === 'stale')).toBeLessThanOrEqual(21_000);
    expect(sim.coverage.all()[0]?.staleSince).toBe(lastWord);
    expect(sim.connection.problem?.message).toContain('timed out');
  });

  it.each([503, 429])('is not what one heartbeat with a %i is', async (code) => {
    const sim = await new Simulation().start();
    await sim.pass(9000);
    sim.api.fault(
      ({ path }) => path === '/api',
      (call) => refuse(call, code),
      1,
    );
    await sim.pass(30_000);
    expect([sim.api.faultsLeft, sim.statusesOf()]).toEqual([0, ['syncing', 'synced']]);
  });
});

describe('connections that die in silence', () => {
  const isAll = (sim: Simulation, wanted: string) => sim.coverage.all().every(({ status }) => status === wanted);
  const widgetsStaleSince = ({ events }: Simulation) =>
    events
      .flatMap((event) => (event.type === 'coverage' ? event.coverage : []))
      .find(({ kind, status }) => kind === WIDGETS && status === 'stale')?.staleSince;

  it.each([0, 7000, 19_000, 23_000])('are noticed within 30 s while new ones work (%i ms in)', async (phase) => {
    const sim = await new Simulation([POD, DEPLOYMENT, WIDGET]).start();
    await sim.pass(phase);
    const diedAt = sim.clock.now();
    sim.api.blackHole();
    sim.api.put('widgets', 'unheard');
    expect(await sim.until(() => sim.statusOf(WIDGETS) === 'stale')).toBeLessThan(30_000);
    await sim.until(() => isAll(sim, 'synced'));
    expect(sim.clock.now() - diedAt).toBeLessThan(30_000);
    expect(sim.names).toEqual(['unheard']);
    expect(widgetsStaleSince(sim)).toBeLessThanOrEqual(diedAt);
  });

  it('are noticed within 30 s when only the watch of a custom kind dies', async () => {
    const sim = await new Simulation([POD, WIDGET]).start();
    for (const watch of sim.api.watches) watch.isSilent = watch.call.plural === 'widgets';
    expect(await sim.until(() => sim.statusOf(WIDGETS) === 'stale')).toBeLessThan(30_000);
    await sim.until(() => isAll(sim, 'synced'));
    expect(sim.statusesOf()).toEqual(['syncing', 'synced']);
  });

  it('are noticed among hundreds of long watches, though a replaced one is busy', async () => {
    const sim = await new Simulation([POD, ...customKinds('a.example.com', 199), WIDGET]).start();
    await sim.pass(22_000);
    const lastTerm = sim.callsTo('watch').at(-1)?.query.get('timeoutSeconds');
    expect(201 / Number(lastTerm)).toBeCloseTo(4, 0);
    const diedAt = sim.clock.now();
    sim.api.blackHole();
    for (let second = 0; second < 29 && !sim.statusesOf(WIDGETS).includes('stale'); second++) {
      sim.api.put('pods', `busy-${second}`);
      await sim.pass(1000);
    }
    expect(sim.statusesOf(WIDGETS)).toContain('stale');
    expect(widgetsStaleSince(sim)).toBeLessThanOrEqual(diedAt);
  });

  it('are not what a heartbeat behind a congested link is', async () => {
    const sim = await new Simulation().start();
    sim.api.fault(({ path }) => path === '/api', hang);
    for (let second = 0; second < 60; second++) {
      sim.api.put('pods', `busy-${second}`);
      await sim.pass(1000);
    }
    expect(sim.statusesOf()).toEqual(['syncing', 'synced']);
  });

  it('are all replaced after a jump of the clock, with no failure told', async () => {
    const sim = await new Simulation([POD, DEPLOYMENT, WIDGET]).start();
    await sim.pass(15_000);
    const asleepAt = sim.clock.now();
    sim.api.blackHole();
    sim.api.put('widgets', 'meanwhile');
    sim.clock.jump(40_000);
    sim.clock.advance(0);
    expect(isAll(sim, 'stale')).toBe(true);
    expect(await sim.until(() => isAll(sim, 'synced'))).toBeLessThan(2000);
    expect(sim.names).toEqual(['meanwhile']);
    expect(widgetsStaleSince(sim)).toBe(asleepAt - 5000);
    expect(sim.events.filter(({ type }) => type === 'connection')).toHaveLength(1);
  });
});

it('tells that a kind is stale before a change that waited in a socket during a sleep', async () => {
  const sim = await new Simulation().start();
  const [told, asleepAt] = [sim.events.length, sim.clock.now()];
  sim.clock.jump(40_000);
  sim.api.put('pods', 'meanwhile');
  await sim.settle();
  expect(sim.events.slice(told)).toMatchObject([
    { coverage: { status: 'stale', staleSince: asleepAt } },
    { type: 'upsert' },
  ]);
});

it('leaves no timer, watch or event behind when it stops', async () => {
  const sim = new Simulation([POD, DEPLOYMENT, WIDGET]);
  sim.api.fault(({ plural }) => plural === 'widgets', hang);
  await sim.start();
  const told = sim.events.length;
  await sim.stop();
  await sim.settle();
  expect([sim.clock.pending, sim.api.watches.size, sim.events.length]).toEqual([[], 0, told]);
});
