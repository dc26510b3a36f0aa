// Two real processes on one PostgreSQL. The cases build on each other.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import { startDashboard, type Dashboard } from '@/e2e/support/dashboard';
import type { Lab } from '@/lab/lab';
import { startPostgres, type Postgres } from '@/lab/postgres/postgres';
import { sharedLab } from '@/lab/testing/shared-lab';
import type { ChangePage } from '@/lib/views/timeline/timeline';
import { runCli } from '@/server/cli/testing/run-cli';

const CLUSTERS = ['one', 'two'];
const COUNTER = 'core/ConfigMap/team/counter';

let lab: Lab;
let postgres: Postgres;
let source: string[];
let flags: string[];
let a: Dashboard;
let b: Dashboard;
/** When each value of the counter was asked for and confirmed. */
const writes: { from: number; to: number }[] = [];

const ask = (replica: Dashboard, path: string, user = 'ann') =>
  fetch(`${replica.url}/api/v1/${path}`, { headers: { 'X-Forwarded-User': user } });
const historyAt = async (replica: Dashboard, cluster: string) =>
  (await (await ask(replica, `changes?cluster=${cluster}&object=${COUNTER}&limit=500`)).json()) as ChangePage;
const valuesIn = ({ entries = [] }: Partial<ChangePage>) =>
  entries.flatMap((entry) => (entry.type === 'changed' ? Number(entry.fields[0]!.after) : [])).reverse();
const lastOf = (replica: Dashboard, cluster: string) =>
  replica
    .output()
    .match(new RegExp(`now watches ${cluster}|hands ${cluster} over`, 'g'))
    ?.at(-1);
const watchedBy = (replica: Dashboard) => CLUSTERS.filter((cluster) => lastOf(replica, cluster)?.startsWith('now'));

async function count() {
  const from = Date.now();
  await lab.client.merge('/api/v1/namespaces/team/configmaps/counter', { data: { n: String(writes.length) } }, 'test');
  writes.push({ from, to: Date.now() });
}

/** Counts on during the work, and until both histories have the last value. Each value must be there once, or in a gap. */
async function countingThrough(reader: Dashboard, work: () => Promise<unknown>) {
  const done = new AbortController();
  const counting = (async () => {
    while (!done.signal.aborted) await count().then(() => sleep(200));
  })();
  await work().finally(() => done.abort());
  await counting;
  for (const cluster of CLUSTERS) {
    await expect.poll(async () => valuesIn(await historyAt(reader, cluster)).at(-1)).toBe(writes.length - 1);
    const page = await historyAt(reader, cluster);
    const values = valuesIn(page);
    expect(values).toEqual([...new Set(values)].sort((x, y) => x - y));
    // A write reaches a watch a moment after it is confirmed.
    const isInGap = ({ from, to }: (typeof writes)[number]) =>
      page.gaps.some((gap) => to + 1000 >= gap.from && from <= (gap.to ?? Infinity));
    expect(writes.filter((write, n) => !values.includes(n) && !isInGap(write))).toEqual([]);
  }
}

async function untilWriting(replica: Dashboard) {
  for (const cluster of CLUSTERS) {
    await expect
      .poll(async () => {
        const { entries, gaps } = (await historyAt(replica, cluster)) as Partial<ChangePage>;
        return entries !== undefined && gaps!.every(({ to }) => to !== undefined);
      })
      .toBe(true);
  }
}

beforeAll(async () => {
  [lab, postgres] = await Promise.all([sharedLab('api-server'), startPostgres()]);
  await lab.apply(`
{ apiVersion: v1, kind: Namespace, metadata: { name: team } }
---
{ apiVersion: v1, kind: ConfigMap, metadata: { name: counter, namespace: team }, data: { "n": none } }`);
  await lab.kubectl('create clusterrolebinding ann --clusterrole=cluster-admin --user=ann'.split(' '));
  // One API server stands in for two clusters. Each user has a history of its own.
  const { clusters, users } = parse(readFileSync(lab.kubeconfig, 'utf8')) as {
    clusters: object[];
    users: [{ user: object }];
  };
  const kubeconfig = join(lab.folder, 'two-contexts.json');
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      clusters,
      users: CLUSTERS.map((name) => ({ name, user: { ...users[0].user, as: name, 'as-groups': ['system:masters'] } })),
      contexts: [
        ...CLUSTERS.map((name) => ({ name, context: { cluster: 'lab', user: name } })),
        { name: 'three', context: { cluster: 'lab', user: 'one' } },
      ],
    }),
  );
  source = ['--kubeconfig', kubeconfig, '--context=one', '--namespace=team'];
  flags = [
    ...source,
    '--history-url',
    postgres.url,
    '--also-context=two',
    '--metrics-port=0',
    '--auth=proxy',
    '--trusted-proxy=127.0.0.1',
  ];
  [a, b] = await Promise.all([startDashboard(flags), startDashboard(flags)]);
});

afterAll(async () => {
  await Promise.all([a.stop(), b.stop()]);
  await postgres.stop();
});

it("gives each replica one cluster, and serves both from either with the viewer's rights", async () => {
  await expect.poll(() => [watchedBy(a), watchedBy(b)].sort()).toEqual([['one'], ['two']]);
  await untilWriting(a);
  await countingThrough(b, () => expect.poll(() => writes.length).toBeGreaterThan(2));
  for (const replica of [a, b]) {
    const metrics = await (await fetch(/Metrics are at (\S+)/.exec(replica.output())![1]!)).text();
    expect(metrics.match(/(?<=^driftmap_cluster_connected\{cluster=")\w+/gm)).toEqual(watchedBy(replica));
    expect(metrics.includes('driftmap_connected')).toBe(watchedBy(replica).includes('one'));
    for (const cluster of CLUSTERS) {
      const reader = (await ask(replica, `stream?view=overview&cluster=${cluster}`)).body!.getReader();
      expect(Buffer.from((await reader.read()).value!).toString()).toContain('event: ');
      await reader.cancel();
      expect((await ask(replica, `graph?cluster=${cluster}`, 'stranger')).status).toBe(403);
    }
  }
});

it('takes no cluster from the others when its own start fails', async () => {
  const port = new URL(a.url).port;
  const failure = await startDashboard([...flags, '--also-context=three', '--port', port]).catch(String);
  expect(failure).toContain(port);
  expect(failure).not.toContain('now watches');
});

it('serves a baseline that a command imported from SQLite', async () => {
  const dataDir = ['--data-dir', join(lab.folder, 'command')];
  await runCli(['baseline', 'save', 'shared', ...source, ...dataDir]);
  const imported = await runCli(['history', 'import', ...source, ...dataDir, '--history-url', postgres.url]);
  expect(imported).toMatchObject({ code: 0, stdout: expect.stringContaining('1 baseline') });
  for (const replica of [a, b]) expect(await (await ask(replica, 'baselines')).text()).toContain('"shared"');
});

it('keeps the live view while the database is down, and shows a gap afterwards', async () => {
  await countingThrough(a, async () => {
    await postgres.kill();
    const value = writes.length + 1;
    for (const [replica, cluster] of [
      [a, watchedBy(b)[0]],
      [b, watchedBy(b)[0]],
    ] as const) {
      const live = async () =>
        /"n":"(\d+)"|n: "(\d+)"|n: \\"(\d+)/
          .exec(await (await ask(replica, `object?id=${COUNTER}&cluster=${cluster}`)).text())
          ?.slice(1)
          .find(Boolean);
      await expect.poll(async () => Number(await live())).toBeGreaterThan(value);
    }
    await postgres.start();
    await untilWriting(a);
  });
  expect((await historyAt(b, 'one')).gaps.map(({ reason }) => reason)).toContain('unwritten');
});

it('takes over from a replica that is frozen, which then writes nothing', async () => {
  await countingThrough(b, async () => {
    const takeovers = b.output().split('now watches').length;
    a.signal('SIGSTOP');
    await expect
      .poll(() => b.output().split('now watches').length)
      .toBeGreaterThan(takeovers)
      .finally(() => a.signal('SIGCONT'));
    await expect.poll(() => watchedBy(b)).toHaveLength(1);
    await untilWriting(a);
  });
});

it('takes over from a replica that is killed', async () => {
  await countingThrough(b, async () => {
    await a.kill('SIGKILL');
    await expect.poll(() => watchedBy(b)).toEqual(CLUSTERS);
    await untilWriting(b);
  });
});

it('stops in order, and has never shown the password', async () => {
  expect(await b.kill()).toBe(0);
  const broken = await runCli(['--history-url', `postgres://user:12/${postgres.password}@host/db`]);
  expect(broken.stderr).toContain('Percent-encode');
  expect(a.output() + b.output() + broken.stderr).not.toContain(postgres.password);
});
