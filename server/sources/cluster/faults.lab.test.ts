import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import type { Call } from '@/lab/fault-proxy/call';
import { apply, type WrittenKind } from '@/lab/fault-proxy/random-writes';
import { startLab } from '@/lab/lab';
import { deepEqual } from '@/lib/k8s/json';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { FaultRig } from './testing/fault-rig';
import { configMap, definition, pod, Viewer } from './testing/lab-viewer';
import { Tab } from './testing/tab';

const WIDGET = 'toys.example.com/Widget';
const CONFIG_MAPS = '/api/v1/namespaces/many/configmaps';
const WIDGETS = '/apis/toys.example.com/v1/namespaces/many/widgets';
const metadata = (name: string, round = 0) => ({ name, namespace: 'many', labels: { round: String(round) } });
const widget = (name: string, round?: number) => ({
  apiVersion: 'toys.example.com/v1',
  kind: 'Widget',
  metadata: metadata(name, round),
});
const WRITTEN: WrittenKind[] = [
  { path: CONFIG_MAPS, body: (name, round) => ({ ...configMap('many', name), metadata: metadata(name, round) }) },
  {
    path: '/api/v1/namespaces/many/pods',
    body: (name, round) => ({ ...pod('many'), metadata: metadata(name, round) }),
  },
  { path: WIDGETS, body: widget },
];
const folder = mkdtempSync(join(tmpdir(), 'driftmap-faults-'));
let rig: FaultRig;
let seed = 20260101;

const kubectl = (command: string) => rig.lab.kubectl(command.split(' '));
const create = (...items: object[]) =>
  rig.lab.kubectl(['create', '--validate=false', '-f', '-'], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  });
const grant = () => kubectl('create clusterrolebinding readers --clusterrole=cluster-admin --user=alice --user=bob');
const isConfigMaps = ({ resource }: Call) => resource === 'configmaps';
const isPaged = (call: Call) => isConfigMaps(call) && call.query.has('continue');
const lights = () => [...new Set(rig.tab.statuses.map(({ light }) => light))];

async function etcd(verb: string, body: object) {
  const response = await fetch(`${rig.lab.etcd}/v3/kv/${verb}`, { method: 'POST', body: JSON.stringify(body) });
  expect(response.status).toBe(200);
  return (await response.json()) as { header: { revision: string } };
}

async function compact() {
  await rig.moreWrites();
  const { revision } = (await etcd('range', { key: btoa('/') })).header;
  await etcd('compaction', { revision, physical: true });
}

/** The tab comes to say that ConfigMaps are stale, and it is so: one made meanwhile is unseen, not missing. */
async function expectConfigMapsStale() {
  const [witness, writtenAt] = [await rig.witness(), rig.clock.now()];
  await rig.until(() => rig.tab.blindSpots.includes('core/ConfigMap stale'));
  expect([rig.tab.light, rig.viewer.reading.presence(witness)]).toEqual(['stale', 'unseen']);
  expect(rig.tab.status?.staleSince).toBeLessThanOrEqual(writtenAt);
  expect(rig.viewer.ids).toContain('core/ConfigMap/many/item-1');
}

beforeAll(async () => {
  // ConfigMaps come straight from etcd, so that a compaction really expires their versions and continue tokens.
  rig = new FaultRig(
    await startLab({ controllers: false, apiServerFlags: ['--watch-cache-sizes=configmaps#0'] }),
    folder,
  );
  await create(
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'many' } },
    definition('Widget', 'toys.example.com'),
  );
  const items = Array.from({ length: 130 }, (_, index) => configMap('many', `item-${index}`));
  await Promise.all([grant(), ...items.map((item) => rig.client.create(CONFIG_MAPS, item, 'lab'))]);
  await kubectl('wait crd/widgets.toys.example.com --for=condition=Established');
  await rig.start('alice', { view: 'hierarchy', namespace: 'many', kind: 'core/Pod' });
});
beforeEach(() => rig.begin(WRITTEN, seed++));
afterEach(async () => {
  rig.mend();
  await rig.expectMended();
});
afterAll(async () => {
  await rig.stop();
  rmSync(folder, { recursive: true });
});

it('a reset in mid-object: resumes with no alarm, and says stale once it keeps happening', async () => {
  rig.proxy.strike(isConfigMaps, { type: 'cut-mid-object' });
  const torn = await rig.witness();
  await rig.until(() => rig.viewer.topology.get(torn) && rig.isWatchingAll);
  expect([rig.viewer.historyOf(torn), lights(), rig.calls(isPaged)]).toEqual([['upsert'], ['live'], []]);

  rig.inject(isConfigMaps, { type: 'cut-mid-object' });
  rig.proxy.strike(isConfigMaps, { type: 'cut-mid-object' });
  await expectConfigMapsStale();
  expect((await rig.callsIn(20_000, isConfigMaps)).length).toBeLessThanOrEqual(6);
});

it('5xx: only the kind that fails is stale, and it is asked ever more rarely', async () => {
  rig.inject(isConfigMaps, { type: 'refuse', status: 500 });
  rig.proxy.strike(isConfigMaps, { type: 'cut' });
  await expectConfigMapsStale();
  await rig.callsIn(20_000);
  expect(rig.tab.status?.blindSpots).toMatchObject([
    { kind: 'core/ConfigMap', message: expect.stringContaining('HTTP 500') },
  ]);
  expect((await rig.callsIn(20_000, isConfigMaps)).length).toBeLessThanOrEqual(2);
});

it('429: nothing is asked before Retry-After, and a throttled heartbeat is no outage', async () => {
  const isThrottled = (call: Call) => isConfigMaps(call) || call.path === '/api';
  rig.inject(isThrottled, { type: 'refuse', status: 429, retryAfterSeconds: 15 });
  rig.proxy.strike(isConfigMaps, { type: 'cut' });
  await rig.until(() => rig.calls(isConfigMaps).some(({ status }) => status === 429));
  expect(await rig.callsIn(14_000, isConfigMaps)).toEqual([]);
  await expectConfigMapsStale();
  expect([rig.tab.blindSpots, rig.tab.status?.problem]).toEqual([['core/ConfigMap stale'], undefined]);
});

it('compaction: a watch that gets 410 is followed by one list, which passes on only the differences', async () => {
  rig.inject(isConfigMaps, { type: 'cut' });
  rig.proxy.strike(isConfigMaps, { type: 'cut' });
  await expectConfigMapsStale();
  await rig.client.delete(`${CONFIG_MAPS}/item-90`);
  await compact();
  rig.mend();
  await rig.until(() => rig.tab.light === 'live');
  expect(rig.tab.statuses.flatMap(({ blindSpots }) => blindSpots.map(({ kind }) => kind))).not.toContain('core/Pod');
  expect(rig.calls(isPaged)).toHaveLength(1);
  expect(rig.viewer.historyOf('core/ConfigMap/many/item-90')).toEqual(['upsert', 'delete']);
  expect(rig.viewer.historyOf('core/ConfigMap/many/item-91')).toEqual(['upsert']);
});

it('an expired continue token: the list starts over, and the half that was read sweeps nothing away', async () => {
  rig.inject(isPaged, { type: 'hold', until: compact });
  rig.inject(isConfigMaps, { type: 'refuse', status: 410 }, 1);
  rig.proxy.strike(isConfigMaps, { type: 'cut' });
  await rig.until(() => rig.calls(isPaged).length > 0 && rig.tab.blindSpots.includes('core/ConfigMap stale'));
  expect((await rig.callsIn(10_000, isPaged)).length).toBeLessThanOrEqual(3);
  expect([rig.calls(isPaged)[0]?.status, rig.tab.light]).toEqual([410, 'stale']);
  rig.mend();
  await rig.until(() => rig.tab.light === 'live');
  expect(rig.viewer.historyOf('core/ConfigMap/many/item-99')).toEqual(['upsert']);
});

it('a silent connection: the heartbeat notices, and one discovery at a time is tried', async () => {
  rig.inject(Boolean, { type: 'silence' });
  rig.proxy.strike(Boolean, { type: 'silence' });
  await expectConfigMapsStale();
  expect(rig.tab.status?.problem?.message).toContain('timed out');
  await rig.landStragglers();
  expect((await rig.callsIn(25_000)).length).toBeLessThanOrEqual(6);
  expect(rig.proxy.open.length).toBeLessThanOrEqual(2);
});

it('one silent watch: it is stale since its last word, and is replaced', async () => {
  const isPods = ({ resource }: Call) => resource === 'pods';
  rig.inject(isPods, { type: 'silence' });
  rig.proxy.strike(isPods, { type: 'silence' });
  const silencedAt = rig.clock.now();
  await rig.until(() => rig.viewer.statusOf('core/Pod') === 'stale');
  rig.mend();
  expect(rig.clock.now() - silencedAt).toBeLessThanOrEqual(30_000);
  await expect.poll(() => rig.tab.blindSpots).toEqual(['core/Pod stale']);
  expect(rig.tab.status?.staleSince).toBeLessThanOrEqual(silencedAt + 1000);
  expect(rig.calls(isPods).length).toBeLessThanOrEqual(1);
});

it('old connections black-holed while new ones work: stale within 30 s, and current soon after', async () => {
  rig.proxy.blackHole();
  const [witness, diedAt] = [await rig.witness(), rig.clock.now()];
  await rig.until(() => rig.viewer.statusOf('core/ConfigMap') === 'stale');
  expect(rig.clock.now() - diedAt).toBeLessThanOrEqual(30_000);
  expect(rig.viewer.topology.coverageOf('core/ConfigMap', null)?.staleSince).toBeLessThanOrEqual(diedAt);
  await rig.until(() => rig.viewer.topology.get(witness) && rig.viewer.light === 'live');
  expect(rig.clock.now() - diedAt).toBeLessThanOrEqual(40_000);
});

it('a sleep that kills every connection: stale at once, and current within 10 s', async () => {
  rig.proxy.blackHole();
  const [witness, asleepAt] = [await rig.witness(), rig.clock.now()];
  rig.clock.jump(40_000);
  rig.clock.advance(0);
  const coverage = rig.viewer.topology.coverage();
  expect(coverage.filter(({ status, staleSince }) => status !== 'stale' || staleSince! > asleepAt)).toEqual([]);
  await rig.until(() => rig.viewer.topology.get(witness) && rig.viewer.light === 'live');
  expect(rig.clock.now() - asleepAt).toBeLessThanOrEqual(40_000 + 10_000);
});

it('an expired exec credential: the plugin is run again, and the tab says when it fails', async () => {
  const expired = rig.tokenOf('alice');
  rig.signIn(undefined);
  rig.proxy.inject(({ token }) => token === expired, { type: 'refuse', status: 401 });
  rig.proxy.strike(Boolean, { type: 'cut' });
  await expectConfigMapsStale();
  await rig.until(() => rig.tab.status?.problem?.message.includes('exit code 1'));
  await rig.landStragglers();
  const runs = rig.pluginRuns;
  expect(await rig.callsIn(15_000)).toEqual([]);
  expect(rig.pluginRuns - runs).toBeLessThanOrEqual(7);

  rig.signIn('bob');
  await rig.until(() => rig.tab.light === 'live');
  const signedIn = rig.pluginRuns;
  await rig.callsIn(15_000);
  expect(rig.pluginRuns).toBe(signedIn);
});

it('permissions withdrawn and restored: the objects leave as unseen, and come back', async () => {
  await kubectl('delete clusterrolebinding readers');
  await rig.until(() => rig.tab.light === 'partial' && rig.viewer.ids.length === 0);
  expect(rig.tab.blindSpots).toEqual(expect.arrayContaining(['core/ConfigMap forbidden', 'core/Pod forbidden']));
  expect(rig.viewer.reading.presence('core/ConfigMap/many/item-1')).toBe('unseen');
  // In the whole cluster, and in the context's namespace.
  expect((await rig.callsIn(20_000, isConfigMaps)).length).toBeLessThanOrEqual(2 * 4);
  await grant();
});

it('a CRD whose version changes, and which is deleted: its objects follow', async () => {
  const id = `${WIDGET}/many/kept`;
  await apply(rig.client, `${WIDGETS}/kept`, widget('kept'));
  const [v1, v2] = definition('Widget', 'toys.example.com', ['v1', 'v2']).spec.versions;
  const spec = { versions: [{ ...v1, served: false }, v2] };
  await kubectl(`patch crd widgets.toys.example.com --type=merge -p ${JSON.stringify({ spec })}`);
  await rig.until(() => rig.viewer.topology.body(id)?.apiVersion === 'toys.example.com/v2');
  expect(rig.viewer.historyOf(id)).not.toContain('delete');

  await kubectl('delete crd widgets.toys.example.com');
  await rig.until(() => rig.viewer.statusOf(WIDGET) === undefined && rig.tab.light === 'live');
  expect(rig.viewer.topology.get(id)).toBeUndefined();
  await rig.landStragglers();
  expect(await rig.callsIn(10_000, ({ resource }) => resource.startsWith('widgets'))).toEqual([]);
  await create(definition('Widget', 'toys.example.com'));
  await rig.until(() => rig.viewer.statusOf(WIDGET) === 'synced');
});

it('a dead aggregated API or conversion webhook: it is named, and stops no other kind', async () => {
  const service = { namespace: 'default', name: 'nobody' };
  await create(definition('Gadget', 'hooked.example.com', ['v1', 'v2']));
  await rig.until(() => rig.viewer.statusOf('hooked.example.com/Gadget') === 'synced');
  await create(
    { apiVersion: 'hooked.example.com/v1', kind: 'Gadget', metadata: { name: 'one' } },
    {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: 'v1.dead.example.com' },
      spec: { group: 'dead.example.com', version: 'v1', service, groupPriorityMinimum: 100, versionPriority: 100 },
    },
  );
  const conversion = { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig: { service } } };
  await kubectl(`patch crd gadgets.hooked.example.com --type=merge -p ${JSON.stringify({ spec: { conversion } })}`);
  await expect
    .poll(() => rig.client.get('/apis/hooked.example.com/v2/gadgets?limit=5').catch(String))
    .toContain('conversion webhook');
  await rig.until(() => rig.tab.blindSpots.includes('dead.example.com/* unavailable'));
  const witness = await rig.witness();
  await rig.until(() => rig.viewer.topology.get(witness));
  expect((await rig.callsIn(10_000, ({ path }) => /^\/apis(\/dead|$)/.test(path))).length).toBeLessThanOrEqual(10);

  const late = await Viewer.start(rig.kubeconfig, [], rig.clock);
  await rig.until(() => late.light === 'partial');
  const blindSpots = late.topology.coverage().filter(({ status }) => status !== 'synced');
  expect(blindSpots.map(({ kind, status }) => `${kind} ${status}`)).toEqual([
    'dead.example.com/* unavailable',
    'hooked.example.com/Gadget unavailable',
  ]);
  expect(late.reading.presence('hooked.example.com/Gadget/default/one')).toBe('unseen');
  await kubectl('delete apiservice v1.dead.example.com');
  await kubectl('patch crd gadgets.hooked.example.com --type=json -p [{"op":"remove","path":"/spec/conversion"}]');
  await rig.until(() => late.light === 'live');
  expect(late.ids).toContain('hooked.example.com/Gadget/default/one');
  await late.stop();
});

it("OpenShift's projectrequests, and a kind whose list is only a Status: the light is live without them", async () => {
  const kinds = [definition('ProjectRequest', 'project.openshift.io'), definition('Call', 'toys.example.com')];
  const names = kinds.map(({ metadata: { name } }) => name);
  rig.inject(({ resource }) => resource === names[0], { type: 'refuse', status: 403 });
  rig.inject(({ resource }) => resource === names[1], { type: 'refuse', status: 200 });
  await create(...kinds);
  await kubectl(`wait crd ${names.join(' ')} --for=condition=Established`);
  await rig.until(() => rig.calls(({ resource }) => resource === names[1]).length > 1);
  expect([rig.viewer.light, rig.viewer.reading.presence('toys.example.com/Call/many/a')]).toEqual(['live', 'unseen']);
  expect(lights()).not.toContain('partial');
  await kubectl(`delete crd ${names.join(' ')}`);
  rig.mend();
  await rig.callsIn(10_000);
});

it('a browser that stops reading: little waits for it, others go on, and it gets a fresh snapshot', async () => {
  const large = (round: number) => ({ ...configMap('many', 'large'), data: { text: `${round}`.repeat(100_000) } });
  const query = screenQuerySchema.parse({ view: 'frame', selected: 'core/ConfigMap/many/large' });
  const [stalled, reading] = [new Tab(rig.views, query), new Tab(rig.views, query).read()];
  const bytesOf = (events: Tab['events']) => events.reduce((sum, { bytes }) => sum + bytes, 0);
  for (let round = 0; round < 10; round++) {
    await apply(rig.client, `${CONFIG_MAPS}/large`, large(round));
    await expect
      .poll(() => JSON.stringify(reading.screen).includes(large(round).data.text), { interval: 10 })
      .toBe(true);
  }
  stalled.read();
  await expect.poll(() => deepEqual(stalled.screen, reading.screen)).toBe(true);
  const queued = stalled.events.slice(
    0,
    stalled.events.findLastIndex(({ name }) => name === 'snapshot'),
  );
  expect(bytesOf(reading.events)).toBeGreaterThan(1_000_000);
  expect(bytesOf(queued)).toBeGreaterThan(0);
  expect(bytesOf(queued.slice(0, -1))).toBeLessThanOrEqual(256 * 1024);
  await rig.client.delete(`${CONFIG_MAPS}/large`);
});

it('an API server restart: every kind is stale, and what changed meanwhile is found', async () => {
  await rig.lab.killApiServer();
  await rig.until(() => rig.tab.status?.problem);
  expect([rig.tab.light, rig.tab.blindSpots.length]).toEqual(['stale', rig.tab.status?.progress.total]);
  expect(rig.viewer.reading.presence('core/ConfigMap/many/absent')).toBe('unseen');
  await rig.landStragglers();
  const attempts = await rig.callsIn(30_000);
  expect(attempts.filter(({ verb }) => verb !== 'get')).toEqual([]);
  expect(attempts.length).toBeLessThanOrEqual(30);

  // Written to etcd while no API server runs, so that no watch can have seen them.
  const key = (name: string) => btoa(`/registry/configmaps/many/${name}`);
  const put = (name: string) =>
    etcd('put', { key: key(name), value: btoa(JSON.stringify(configMap('many', name, 'new'))) });
  const histories = () =>
    ['item-95', 'item-96', 'item-97', 'meanwhile'].map((name) => rig.viewer.historyOf(`core/ConfigMap/many/${name}`));
  const before = histories();
  await Promise.all([etcd('deleterange', { key: key('item-95') }), put('item-96'), put('meanwhile')]);
  await rig.lab.startApiServer();
  await rig.moreWrites();
  await rig.until(() => rig.tab.light === 'live');
  await expect
    .poll(() => histories().map((history, index) => history.slice(before[index]!.length)))
    .toEqual([['delete'], ['delete', 'upsert'], [], ['upsert']]);
});

it('the cluster recreated at the same address: the tab says so, and nothing of the old one stays', async () => {
  await rig.replaceCluster(await startLab({ controllers: false }));
  await kubectl('create namespace many');
  await rig.begin(WRITTEN, seed++);
  await rig.until(() => rig.tab.status?.problem?.fix?.includes('If the cluster was recreated'));
  expect(rig.tab.light).toBe('stale');
  // The new certificate is not trusted, so no attempt gets as far as a request.
  await rig.landStragglers();
  const { connections } = rig.proxy;
  await rig.callsIn(30_000);
  expect(rig.proxy.connections - connections).toBeLessThanOrEqual(30);

  rig.writeKubeconfig();
  rig.signIn('driftmap');
  await rig.until(() => rig.tab.light === 'live');
  expect([rig.viewer.statusOf(WIDGET), rig.viewer.topology.get('core/ConfigMap/many/item-1')]).toEqual([
    undefined,
    undefined,
  ]);
  expect(rig.calls(isConfigMaps).length).toBeLessThanOrEqual(4);
  await rig.moreWrites();
});
