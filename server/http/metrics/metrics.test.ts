import { get } from 'node:http';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { startDashboard, type Dashboard } from '@/e2e/support/dashboard';
import { groupBy } from '@/lib/k8s/collections';
import { parseId } from '@/lib/k8s/identity';
import type { Coverage } from '@/lib/k8s/source-event';
import { SEVERITIES, STATES } from '@/lib/k8s/vocabulary';
import type { Finding, Node } from '@/lib/k8s/wire';
import { objects } from '@/lib/testing/cluster';
import { runCli } from '@/server/cli/testing/run-cli';
import { Engine } from '@/server/engine/engine';
import { OpenCluster } from '@/server/engine/open-cluster';
import { manualSource } from '@/server/engine/testing/manual-source';
import { listen, type HttpServer } from '@/server/http/http-server';
import { totalsOf } from './cluster-totals';
import { findingSeries, MOST_SERIES } from './finding-series';
import { Metrics } from './metrics';

async function scrape(url: string): Promise<Record<string, number>> {
  const lines = (await (await fetch(url)).text()).split('\n').filter((line) => /^\w/.test(line));
  return Object.fromEntries(lines.map((line) => [line.replace(/ \S+$/, ''), Number(line.split(' ').at(-1))]));
}

describe('the dashboard, on the demo', () => {
  let dashboard: Dashboard;
  const metrics = () => scrape(`${dashboard.url}/metrics`);
  beforeAll(async () => void (dashboard = await startDashboard(['--demo'])), 120_000);
  afterAll(() => dashboard.stop());

  it('tells of the process, and keeps history', async () => {
    const values = await metrics();
    expect(values.process_cpu_seconds_total).toBeGreaterThan(0);
    expect(values.process_resident_memory_bytes).toBeGreaterThan(1e7);
    expect(values.nodejs_eventloop_lag_max_seconds).toBeGreaterThan(0);
    await expect.poll(metrics).toMatchObject({ 'driftmap_history_state{state="kept"}': 1 });
  });

  it('counts requests and open streams', async () => {
    const leaving = new AbortController();
    const stream = await fetch(`${dashboard.url}/api/v1/stream?view=overview`, { signal: leaving.signal });
    await dashboard.json('/api/v1/object?id=core/Pod/shop/absent');
    await fetch(`${dashboard.url}/api/v1/graph`, { method: 'PUT' });
    await expect.poll(metrics).toMatchObject({
      driftmap_open_streams: 1,
      'driftmap_http_requests_total{route="/api/v1/object",status="404"}': 1,
      'driftmap_http_requests_total{route="/api/v1/graph",status="405"}': 1,
      'driftmap_http_request_duration_seconds_count{route="/api/v1/object"}': 1,
    });
    expect(stream.status).toBe(200);
    leaving.abort();
    await expect.poll(metrics).toMatchObject({
      driftmap_open_streams: 0,
      'driftmap_http_requests_total{route="/api/v1/stream",status="200"}': 1,
    });
  });

  it('takes no label from a request, nor from the cluster but for its findings', async () => {
    for (const path of ['/shop', '/api/v1/shop', '/api/v1/constructor', '/shop.js', '/map?namespace=shop'])
      await (await fetch(dashboard.url + path)).text();
    const series = Object.keys(await metrics()).filter((name) => /^driftmap_(?!findings)/.test(name));
    const labels = new Set(series.flatMap((name) => [...name.matchAll(/(?<!\ble)="(.*?)"/g)].map((match) => match[1])));
    const words =
      'upsert delete stale syncing unavailable forbidden synced off starting kept impaired page asset other demo';
    const paths = '/readyz /metrics /api/v1/stream /api/v1/object /api/v1/graph';
    const allowed = [...STATES, ...SEVERITIES, ...`${words} ${paths}`.split(' ')];
    expect([...labels].filter((label) => !allowed.includes(label!) && !/^\d{3}$/.test(label!))).toEqual([]);
    expect([...labels]).toEqual(expect.arrayContaining(['page', 'asset', 'other']));
    const text = await (await fetch(`${dashboard.url}/metrics`)).text();
    expect(text.replace(/^driftmap_findings.*/gm, '')).not.toContain('shop');
  });

  it('says which flag names a port that is taken', async () => {
    const flags = ['--demo', '--no-open', '--port=0', `--data-dir=${dashboard.dataDir}`];
    const { code, stderr } = await runCli([...flags, '--metrics-port', new URL(dashboard.url).port]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Choose another with --metrics-port')]);
  });
});

it('moves to its own port, with the totals that the API gives', async () => {
  const dashboard = await startDashboard(['--demo', '--metrics-port', '0']);
  try {
    const url = /Metrics are at (\S+)/.exec(dashboard.output())![1]!;
    expect((await fetch(`${dashboard.url}/metrics`)).status).toBe(404);
    expect((await fetch(new URL('/api/v1/graph', url))).status).toBe(404);
    // The demo plays on, so the three answers may be of different moments.
    const differences = async () => {
      const { nodes } = await dashboard.json<{ nodes: Node[] }>('/api/v1/graph');
      const { findings } = await dashboard.json<{ findings: Finding[] }>('/api/v1/findings?posture=false');
      const values = await scrape(url);
      const present = nodes.filter(({ presence }) => presence === 'present');
      const wanted = [
        ...STATES.map((state) => [`driftmap_objects{state="${state}"}`, present.filter((n) => n.state === state)]),
        ...groupBy(findings, ({ severity, rule, object }) => {
          const namespace = parseId(object).namespace ?? '_';
          return `driftmap_findings{cluster="demo",severity="${severity}",rule="${rule}",namespace="${namespace}"}`;
        }),
      ] as [string, unknown[]][];
      const extra = Object.keys(values).filter(
        (name) => name.startsWith('driftmap_findings') && values[name] !== 0 && !wanted.some(([each]) => each === name),
      );
      return [...extra, ...wanted.filter(([name, { length }]) => values[name] !== length).map(([name]) => name)];
    };
    await expect.poll(differences).toEqual([]);
  } finally {
    await dashboard.stop();
  }
});

it('bounds the series of findings, keeps their sums, and folds the mildest first', () => {
  const many = (severity: Finding['severity'], rule: string, count: number) =>
    Array.from({ length: count }, (_, index) => ({ severity, rule, object: `core/Pod/team-${index}/a` }));
  const series = findingSeries([...many('warning', 'drift', 2000), ...many('error', 'degraded', 300)]);
  const total = (rule: string) => series.reduce((sum, each) => sum + (each.rule === rule ? each.count : 0), 0);
  expect(series.length).toBeLessThanOrEqual(MOST_SERIES);
  expect([total('drift'), total('degraded')]).toEqual([2000, 300]);
  expect(series.filter(({ namespace }) => namespace === '_other')).toMatchObject([{ rule: 'drift' }]);
});

describe('the totals of a cluster', () => {
  const { source, emit } = manualSource();
  const cluster = new OpenCluster(new Engine(source));
  const newMetrics = () => new Metrics('manual', async () => new Map([['manual', await totalsOf(cluster)]]));
  let server: HttpServer;
  beforeAll(async () => void (server = await newMetrics().listen('127.0.0.1', 0)));
  afterAll(() => Promise.all([server.close(), cluster.close()]));

  it('follow its changes and its coverage', async () => {
    expect(await scrape(server.url)).toMatchObject({ driftmap_ready: 0, driftmap_connected: 0 });
    const cover = (kind: string, namespace: string, status: Coverage['status']) =>
      emit({ type: 'coverage', coverage: { kind, namespace, status } });
    const input = objects(`
{ apiVersion: v1, kind: ConfigMap, metadata: { name: a, namespace: one } }
---
{ apiVersion: v1, kind: ConfigMap, metadata: { name: b, namespace: two } }
---
{ apiVersion: v1, kind: Pod, metadata: { name: c, namespace: two }, status: { phase: Failed } }`);
    for (const object of input) emit({ type: 'upsert', object });
    emit({ type: 'delete', id: 'core/ConfigMap/two/b' });
    cover('core/ConfigMap', 'one', 'synced');
    cover('core/ConfigMap', 'two', 'stale');
    cover('core/Pod', 'two', 'synced');
    cover('core/Secret', 'one', 'forbidden');
    emit({ type: 'connection', connection: { status: 'connected' } });
    await scrape(server.url);
    expect(await scrape(server.url)).toMatchObject({
      driftmap_ready: 1,
      driftmap_connected: 1,
      'driftmap_objects{state="static"}': 1,
      'driftmap_objects{state="degraded"}': 1,
      'driftmap_findings{cluster="manual",severity="error",rule="degraded",namespace="two"}': 1,
      'driftmap_findings{cluster="manual",severity="warning",rule="",namespace=""}': 0,
      'driftmap_cluster_connected{cluster="manual"}': 1,
      'driftmap_changes_total{type="upsert"}': 3,
      'driftmap_changes_total{type="delete"}': 1,
      'driftmap_kinds{coverage="synced"}': 1,
      'driftmap_kinds{coverage="stale"}': 1,
      'driftmap_kinds{coverage="forbidden"}': 1,
      'driftmap_history_state{state="off"}': 1,
    });
  });

  it.each([
    { isPerViewer: false, status: 200, text: 'driftmap_objects' },
    { isPerViewer: true, status: 403, text: 'Serve them with --metrics-port' },
  ])('give $status on the main port when isPerViewer is $isPerViewer', async ({ isPerViewer, status, text }) => {
    const handle = newMetrics().before(() => Promise.reject(new Error('page')), isPerViewer);
    const main = await listen({ host: '127.0.0.1', port: 0, dev: false, isReady: () => true, handle });
    onTestFinished(() => main.close());
    for (const path of ['/metrics', '/metrics?a=b']) {
      const response = await fetch(main.url + path);
      expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(text)]);
    }
  });

  it('are refused to a foreign Host on loopback', async () => {
    const status = await new Promise((resolve) =>
      get(server.url, { headers: { host: 'example.com' } }, (response) => resolve(response.resume().statusCode)),
    );
    expect(status).toBe(403);
  });
});
