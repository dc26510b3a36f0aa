import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { configSchema } from '@/lib/config/schema';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { NOW } from '@/lib/testing/cluster';
import { Engine } from '@/server/engine/engine';
import { manualSource } from '@/server/engine/testing/manual-source';
import type { HistoryStore } from '@/server/history/history-store';
import { StoreError } from '@/server/history/protocol';
import { SYSTEM_CLOCK } from '@/server/platform/timing';
import { OUTAGE_MS } from './ledger';
import { Notifier } from './notifier';

const SECRET = 'T0-s3cr3t';
type Told = { status: string; summary: string; link: string; alerts: Record<string, unknown>[] };
type AmAlert = { labels: Record<string, string>; annotations: Record<string, string>; endsAt: string };

async function startReceiver() {
  const got: { path: string; body: never }[] = [];
  const receiver = { got, url: '', status: 200, headers: {}, bodies: <T = Told>() => got.map(({ body }) => body as T) };
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      got.push({ path: request.url!, body: JSON.parse(body) as never });
      response.writeHead(receiver.status, receiver.headers).end(`echo ${request.url!}`);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return receiver;
}

/** A database that several processes share. The real stores are tested with the dashboard. */
function database() {
  const state = { rows: new Map<string, string>(), writer: 'a', isDown: false };
  const historyOf = (name: string) => {
    const unless = <T>(isRefused: boolean, work: () => T) =>
      isRefused ? Promise.reject(new StoreError('failed', 'no')) : Promise.resolve(work());
    const store: Partial<HistoryStore> = {
      listAlerts: () => unless(state.isDown, () => [...state.rows].map(([key, json]) => ({ key, json }))),
      saveAlerts: (saved, deleted) =>
        unless(state.isDown || state.writer !== name, () => {
          for (const key of deleted) state.rows.delete(key);
          for (const { key, json } of saved) state.rows.set(key, json);
        }),
    };
    const history = {
      /** It has lost the lock, and does not know yet. */
      isMisled: false,
      get position() {
        const role = state.writer === name || history.isMisled ? ('writer' as const) : ('reader' as const);
        return { store: store as HistoryStore, seq: 0, role: state.isDown ? undefined : role };
      },
    };
    return history;
  };
  return { state, historyOf };
}

const failed = (name: string, namespace = 'shop', message = 'It broke.'): KubeObject => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace, uid: name },
  status: { phase: 'Failed', reason: message, message },
});

const drifted = (data: Record<string, string>): KubeObject => {
  const declared = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'shop' } };
  const applied = JSON.stringify({ ...declared, data: { a: '1', b: '1' } });
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': applied };
  return { ...declared, metadata: { ...declared.metadata, uid: 'c', annotations }, data };
};

async function setUp(entry: object = {}, path = `/${SECRET}`) {
  const receiver = await startReceiver();
  const settings = (more: object = {}) =>
    configSchema.parse({ notify: [{ url: receiver.url + path, after: '10s', ...entry }], ...more });
  let now = NOW;
  const clock = { ...SYSTEM_CLOCK, now: () => now, random: () => 1 };
  const { source, emit } = manualSource(clock.now);
  const engine = new Engine(source, { config: settings() }).start();
  onTestFinished(() => engine.stop());
  const cover = (status: 'synced' | 'stale') =>
    emit({ type: 'coverage', coverage: { kind: 'core/Pod', namespace: null, status } });
  cover('synced');
  emit({ type: 'connection', connection: { status: 'connected' } });
  const { state, historyOf } = database();
  const start = (name = 'a', history = historyOf(name)) =>
    new Notifier(engine, history, () => Promise.resolve(), clock);
  const first = start();
  const pass = async (seconds: number, notifiers = [first]) => {
    for (let left = seconds; left > 0; left--, now += 1000) {
      for (const notifier of notifiers) await notifier.round('https://map.example.com/').then(() => notifier.idle());
    }
  };
  return {
    ...{ receiver, engine, emit, cover, settings, state, historyOf, start, first, pass },
    put: (...objects: KubeObject[]) => objects.forEach((object) => emit({ type: 'upsert', object })),
    remove: (...objects: KubeObject[]) => objects.forEach((object) => emit({ type: 'delete', id: idOf(object) })),
    statuses: () => receiver.bodies().map(({ status }) => status),
  };
}

describe('an incident', () => {
  it('is sent once it has lasted, and again when it ends', async () => {
    const { receiver, put, remove, pass, statuses, state } = await setUp();
    put(failed('web'));
    await pass(10);
    expect(statuses()).toEqual([]);
    await pass(120);
    expect([...state.rows.values()].join()).not.toMatch(new RegExp(`${SECRET}|127.0.0.1`));
    remove(failed('web'));
    await pass(15);
    const [firing, resolved] = receiver.bodies();
    expect(statuses()).toEqual(['firing', 'resolved']);
    expect(firing).toMatchObject({
      cluster: 'manual',
      link: 'https://map.example.com/map?cluster=manual&focus=core%2FPod%2Fshop%2Fweb&selected=core%2FPod%2Fshop%2Fweb',
      alerts: [{ rule: 'degraded', severity: 'error', namespace: 'shop', startsAt: '2026-01-01T12:00:00Z' }],
    });
    expect(resolved!.alerts).toEqual([{ ...firing!.alerts[0], endsAt: '2026-01-01T12:02:10Z' }]);
    expect(state.rows.size).toBe(0);
  });

  it('is not sent for blips, nor ended by a short absence', async () => {
    const { put, remove, pass, statuses } = await setUp();
    const blink = async (on: number, off: number) => {
      put(failed('web'));
      await pass(on);
      remove(failed('web'));
      await pass(off);
    };
    for (let times = 0; times < 4; times++) await blink(6, 6);
    expect(statuses()).toEqual([]);
    for (let times = 0; times < 4; times++) await blink(15, 6);
    expect(statuses()).toEqual(['firing']);
  });

  it('stays one while its pods are replaced, and so does drift while its fields change', async () => {
    const { put, remove, pass, receiver } = await setUp();
    const owner = { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'db', uid: 'db', controller: true };
    const pod = (name: string): KubeObject => ({
      ...failed(name),
      metadata: { ...failed(name).metadata, ownerReferences: [owner] },
      spec: { nodeName: 'node-1', containers: [{ name: 'db', image: 'db:1' }] },
      status: {
        phase: 'Running',
        containerStatuses: [{ name: 'db', state: { waiting: { reason: 'CrashLoopBackOff' } } }],
      },
    });
    put({ apiVersion: 'apps/v1', kind: 'StatefulSet', metadata: { name: 'db', namespace: 'shop', uid: 'db' } });
    put(pod('db-a'), drifted({ a: '2', b: '1' }));
    await pass(15);
    remove(pod('db-a'));
    put(pod('db-b'), drifted({ a: '1', b: '2' }));
    await pass(40);
    expect(receiver.bodies().map(({ status, alerts }) => [status, alerts[0]!.object])).toEqual([
      ['firing', 'apps/StatefulSet/shop/db'],
      ['firing', 'core/ConfigMap/shop/settings'],
    ]);
  });

  it('has not ended while it cannot be seen', async () => {
    const { put, remove, pass, statuses, cover, emit } = await setUp();
    put(failed('web'));
    await pass(12);
    cover('stale');
    remove(failed('web'));
    await pass(30);
    emit({ type: 'connection', connection: { status: 'failed' } });
    cover('synced');
    await pass(30);
    expect(statuses()).toEqual(['firing']);
    emit({ type: 'connection', connection: { status: 'connected' } });
    await pass(12);
    expect(statuses()).toEqual(['firing', 'resolved']);
  });

  it.each([
    [{ namespace: 'shop-*' }, ['core/Pod/shop-eu/a']],
    [{ rule: 'drift' }, ['core/ConfigMap/shop/settings']],
    [{ severity: 'error', namespace: ['shop', 'other'] }, ['core/Pod/shop/b']],
    [{ severity: 'warning', namespace: 'shop' }, ['core/Pod/shop/b', 'core/ConfigMap/shop/settings']],
    [{ cluster: 'prod-*' }, []],
  ])('must match %j', async (match, wanted) => {
    const { put, pass, receiver } = await setUp({ match });
    put(failed('a', 'shop-eu'), failed('b'), drifted({ a: '2', b: '1' }));
    await pass(15);
    expect(receiver.bodies().map(({ alerts }) => alerts[0]!.object)).toEqual(wanted);
  });

  it('is silent while it is accepted, and sent again when the acceptance ends', async () => {
    const { put, pass, statuses, engine, settings } = await setUp();
    const accepted = settings({ accept: [{ namespace: 'shop', reason: 'Known' }] });
    engine.settings.reconfigure(accepted);
    put(failed('web'));
    for (const [config, wanted] of [
      [accepted, 0],
      [settings(), 1],
      [accepted, 1],
      [settings(), 2],
    ] as const) {
      engine.settings.reconfigure(config);
      await pass(30);
      expect(statuses()).toEqual(Array(wanted).fill('firing'));
    }
  });
});

it('summarizes a storm that builds up, and names each incident once', async () => {
  const { put, remove, pass, receiver } = await setUp();
  const pods = Array.from({ length: 60 }, (_, index) => failed(`web-${index}`));
  for (const pod of pods) {
    put(pod);
    await pass(1);
  }
  await pass(120);
  remove(...pods);
  await pass(30);
  const objectsOf = (wanted: string) =>
    receiver.bodies().flatMap(({ status, alerts }) => (status === wanted ? alerts.map(({ object }) => object) : []));
  expect(receiver.got.length).toBeLessThanOrEqual(11);
  expect(objectsOf('firing').sort()).toEqual(pods.map(idOf).sort());
  expect(receiver.bodies().at(-1)).toMatchObject({ summary: '60 incidents ended in manual', alerts: { length: 60 } });
});

describe('several processes', () => {
  it('send one message across a restart and a takeover, and the writer alone sends it', async () => {
    const { put, remove, pass, statuses, start, first, state } = await setUp();
    const second = start('b');
    put(failed('web'));
    await pass(15, [first, second]);
    await pass(30, [start('a'), second]);
    state.writer = 'b';
    await pass(30, [first, second]);
    remove(failed('web'));
    await pass(30, [first, second]);
    expect(statuses()).toEqual(['firing', 'resolved']);
  });

  it('send nothing on a lock that they have lost', async () => {
    const { put, pass, statuses, start, historyOf, state } = await setUp();
    const history = historyOf('a');
    const former = start('a', history);
    put(failed('web'));
    await pass(9, [former]);
    [state.writer, history.isMisled] = ['b', true];
    await pass(10, [former]);
    expect(statuses()).toEqual([]);
  });

  it('leave it to the last writer while the database is down, which then saves what it sent', async () => {
    const { put, pass, statuses, start, first, state } = await setUp();
    const both = [first, start('b')];
    await pass(2, both);
    state.isDown = true;
    put(failed('web'));
    await pass(OUTAGE_MS / 1000 + 15, both);
    expect(statuses()).toEqual(['firing']);
    state.isDown = false;
    await pass(2, both);
    state.writer = 'b';
    await pass(30, both);
    expect(statuses()).toEqual(['firing']);
  });

  it('send only what is new if they start while it is down, and the rest once it is back', async () => {
    const { put, pass, receiver, state } = await setUp();
    const objects = () => receiver.bodies().map(({ alerts }) => alerts[0]!.object);
    state.isDown = true;
    put(failed('old'));
    await pass(OUTAGE_MS / 1000 + 15);
    put(failed('new'));
    await pass(15);
    expect(objects()).toEqual(['core/Pod/shop/new']);
    state.isDown = false;
    await pass(15);
    expect(objects()).toEqual(['core/Pod/shop/new', 'core/Pod/shop/old']);
  });
});

describe('a failure', () => {
  const quietLog = () => {
    const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    onTestFinished(() => write.mockRestore());
    return () => write.mock.calls.join();
  };

  it('is retried with backoff and told without the URL, and the message outlives its incident', async () => {
    const logged = quietLog();
    const { put, remove, pass, receiver, first, statuses } = await setUp();
    receiver.status = 500;
    put(failed('web'));
    await pass(11 + 2 + 4 + 8 + 16);
    expect(receiver.got).toHaveLength(5);
    expect(first.problems).toMatchObject([{ message: 'The json receiver at notify[0] answers HTTP 500.' }]);
    expect(logged()).toContain('HTTP 500');
    expect(logged()).not.toMatch(new RegExp(`${SECRET}|127.0.0.1`));
    remove(failed('web'));
    receiver.status = 204;
    await pass(40);
    expect(statuses().slice(5)).toEqual(['firing', 'resolved']);
    expect(first.problems).toEqual([]);
  });

  it('waits as long as the receiver asks, and follows no redirect', async () => {
    quietLog();
    const { put, pass, receiver, first } = await setUp();
    const elsewhere = await startReceiver();
    Object.assign(receiver, { status: 307, headers: { Location: elsewhere.url, 'Retry-After': '45' } });
    put(failed('web'));
    await pass(55);
    expect([receiver.got.length, elsewhere.got.length]).toEqual([1, 0]);
    expect(first.problems[0]!.message).toContain('redirects are not followed');
    await pass(1);
    expect(receiver.got).toHaveLength(2);
  });

  it.each([
    [{ urlEnv: 'DRIFTMAP_TEST_UNSET' }, 'names the variable DRIFTMAP_TEST_UNSET, which is not set'],
    [{ urlEnv: 'PATH' }, 'has a urlEnv that holds no http or https URL'],
    [{ urlFile: '/no/such/file' }, 'has a urlFile that cannot be read (ENOENT)'],
  ])('in %j shows before any incident', async (entry, cause) => {
    quietLog();
    const { pass, first } = await setUp({ url: undefined, ...entry });
    await pass(1);
    expect(first.problems[0]!.message).toBe(`The json receiver at notify[0] ${cause}.`);
  });
});

const HOSTILE = '<!channel> @here <https://example.com|click> [a](https://example.com) *b* &lt;';

it('gives Slack text from the cluster only where it is not parsed, and within its limits', async () => {
  const { put, pass, receiver } = await setUp({ format: 'slack' });
  put(failed('web', 'shop', HOSTILE + 'x'.repeat(5000)));
  await pass(12);
  type Text = { type: string; text: string };
  const { blocks, ...rest } = receiver.bodies<{ blocks: { text?: Text; elements?: Text[] }[] }>()[0]!;
  const [link, ...plain] = blocks.flatMap(({ text: own, elements }) => own ?? elements!).reverse();
  expect(link!.text).toMatch(/^<https:\/\/map\.example\.com\/map\?[^<>|]+\|Open in Driftmap>$/);
  expect(plain.map(({ type, text: { length } }) => [type, length <= 3000])).toEqual([['plain_text', true]]);
  expect(rest).toMatchObject({ mrkdwn: false, text: expect.stringContaining('‹!channel›') as string });
  expect(JSON.stringify([plain, rest])).not.toMatch(/[<>]|@here|]\(/);
});

it('sends Alertmanager an active alert each minute with the same labels, and ends an accepted one', async () => {
  const { put, pass, receiver, engine, settings } = await setUp({ format: 'alertmanager' }, '');
  put(failed('web', 'shop', HOSTILE));
  await pass(135);
  engine.settings.reconfigure(settings({ accept: [{ name: 'web', reason: 'Known' }] }));
  await pass(135);
  const alerts = receiver.bodies<AmAlert[]>().flat();
  expect(new Set(receiver.got.map(({ path }) => path))).toEqual(new Set(['/api/v2/alerts']));
  expect(alerts.map(({ endsAt }) => endsAt.slice(11, 19))).toEqual(['12:04:10', '12:05:10', '12:06:10', '12:02:15']);
  expect(new Set(alerts.map(({ labels }) => JSON.stringify(labels))).size).toBe(1);
  expect(alerts[0]!.labels).toMatchObject({ alertname: 'DriftmapIncident', cluster: 'manual', namespace: 'shop' });
  expect(alerts[0]!.annotations.summary).toMatch(/^[^<>]*‹!channel›[^<>]*$/);
});

it.each([
  [{}, 'must have one of'],
  [{ url: `ftp://example.com/${SECRET}` }, 'must be an http or https URL'],
  [{ urlEnv: `https://example.com/${SECRET}` }, 'must be the name of an environment variable'],
  [{ url: 'https://example.com', after: 5 }, 'must be a duration'],
  [{ url: 'https://example.com', match: { rule: 'drfit' } }, 'is no rule'],
])('refuses the setting %j', (entry, fault) => {
  const messages = configSchema.safeParse({ notify: [entry] }).error!.issues.map(({ message }) => message);
  expect(messages).toEqual([expect.stringContaining(fault)]);
  expect(messages.join()).not.toContain(SECRET);
});
