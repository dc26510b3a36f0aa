// `npm run bench:fleet`: many contexts on one seeded API server. docs/fleet.md gives the method.
import { chromium, type Browser } from '@playwright/test';
import { Command, InvalidArgumentError } from 'commander';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse, stringify } from 'yaml';
import { startDashboard, type Dashboard } from '@/e2e/support/dashboard';
import { startLab, type Lab } from '@/lab/lab';
import { startPostgres } from '@/lab/postgres/postgres';
import type { Fleet } from '@/lib/views/fleet/fleet';
import { findBrowser, QUIET_FLAGS } from '@/scripts/browser.js';
import { puts, writeToEtcd } from './cluster/etcd';
import { objectsOf, SHAPES } from './cluster/shapes';
import { cpuMs, megabytes } from './process-usage';
import { whenShown, withTab } from './stage';
import { median, timed } from './statistics';

type Options = { clusters: number; idleSeconds: number; postgres?: true };
type Stage = { kubeconfig: string; browser: Browser; idleSeconds: number };
type Setup = { title: string; replicas: number; flags: string[] };

const ROUNDS = 5;
const PATIENCE_MS = 15 * 60_000;

/** A fleet runs from the image, so it is measured with the image's settings for malloc. */
const ALLOCATOR = Object.fromEntries(
  [...readFileSync(new URL('../deploy/Dockerfile', import.meta.url), 'utf8').matchAll(/(MALLOC_\w+)=(\d+)/g)].map(
    ([, name = '', value = '']) => [name, value] as const,
  ),
);

const nameOf = (index: number): string => `cluster-${String(index + 1).padStart(2, '0')}`;
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function say(line: string): void {
  process.stderr.write(`${new Date().toTimeString().slice(0, 8)} ${line}\n`);
}

/** Each context is another user, since contexts of one user on one server would share a history. */
function writeKubeconfig(lab: Lab, count: number): string {
  const admin = parse(readFileSync(lab.kubeconfig, 'utf8')) as { users: [{ user: object }] };
  const names = Array.from({ length: count }, (_, index) => nameOf(index));
  const users = names.map((name) => ({
    name,
    user: { ...admin.users[0].user, as: name, 'as-groups': ['system:masters'] },
  }));
  const contexts = names.map((name) => ({ name, context: { cluster: 'lab', user: name } }));
  const path = join(lab.folder, 'fleet.kubeconfig');
  writeFileSync(path, stringify({ ...admin, users, contexts, 'current-context': names[0] }), { mode: 0o600 });
  return path;
}

async function whenWatched(dashboard: Dashboard, count: number): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const { clusters } = await dashboard.json<Fleet>('/api/v1/fleet?limit=0');
    if (clusters.filter(({ status }) => status === 'live').length === count) return;
    await sleep(5000);
  }
  throw new Error(`Not all clusters became live:\n${dashboard.output()}`);
}

/** The first `count` contexts, watched until they are idle. */
async function withFleet<T>(
  { kubeconfig, idleSeconds }: Stage,
  { replicas, flags }: Setup,
  count: number,
  use: (idle: { dashboards: Dashboard[]; rss: number; cpu: number; syncSeconds: number }) => Promise<T>,
): Promise<T> {
  const named = Array.from({ length: count }, (_, index) => `--also-context=${nameOf(index)}`);
  const dashboards: Dashboard[] = [];
  try {
    const start = Date.now();
    while (dashboards.length < replicas)
      dashboards.push(
        await startDashboard(['--kubeconfig', kubeconfig, ...named, ...flags], { ready: false, env: ALLOCATOR }),
      );
    for (const dashboard of dashboards) await whenWatched(dashboard, count);
    const syncSeconds = (Date.now() - start) / 1000;
    // History is written, and the clusters are spread over the replicas, in the first two thirds.
    await sleep((idleSeconds * 2000) / 3);
    const before = sum(dashboards.map(cpuMs));
    await sleep((idleSeconds * 1000) / 3);
    const cpu = (sum(dashboards.map(cpuMs)) - before) / ((idleSeconds * 10) / 3);
    const rss = sum(dashboards.map((each) => megabytes(each)));
    say(`${count} watched on ${replicas}: ${rss.toFixed(0)} MB, ${cpu.toFixed(1)}% of a core`);
    return await use({ dashboards, rss, cpu, syncSeconds });
  } finally {
    await Promise.all(dashboards.map((each) => each.stop()));
    for (const each of dashboards) for (const line of each.output().match(/^.*(warning|error).*$/gim) ?? []) say(line);
  }
}

/** From navigation, in a tab with an empty cache, until the matrix has a cell for every cluster. */
function openPage(browser: Browser, { url }: Dashboard, count: number): Promise<number> {
  return withTab(browser, async (page) => {
    const start = Date.now();
    await page.goto(`${url}/fleet`, { waitUntil: 'commit' });
    return (await whenShown(page, `[data-matrix-row] > td:nth-of-type(${count})`)) - start;
  });
}

async function measure(stage: Stage, setup: Setup, count: number): Promise<Record<string, number>> {
  const alone = await withFleet(stage, setup, 1, (idle) => Promise.resolve(idle));
  return withFleet(stage, setup, count, async ({ dashboards, rss, cpu, syncSeconds }) => {
    const [pages, answers, searches]: [number[], number[], number[]] = [[], [], []];
    for (const dashboard of dashboards) {
      for (let round = 0; round < ROUNDS; round++) {
        pages.push(await openPage(stage.browser, dashboard, count));
        answers.push(await timed(() => dashboard.json('/api/v1/fleet?wait=30000')));
        searches.push(await timed(() => dashboard.json(`/api/v1/fleet-search?q=checkout-${round}&wait=30000`)));
      }
    }
    say(`/fleet opened in ${pages.join(', ')} ms`);
    return {
      'Start to all live (s)': syncSeconds,
      'RSS with one cluster, all replicas (MB)': alone.rss,
      [`RSS with ${count} clusters, all replicas (MB)`]: rss,
      'RSS of one more idle cluster (MB), at most 80': (rss - alone.rss) / (count - 1),
      'CPU of one more idle cluster (% of a core)': (cpu - alone.cpu) / (count - 1),
      'RSS, the most of any replica at any time (MB)': Math.max(...dashboards.map((each) => megabytes(each, 'VmHWM'))),
      '/fleet, cold, median (ms), at most 1,000': median(pages),
      '/fleet, cold, slowest (ms)': Math.max(...pages),
      '/api/v1/fleet, median (ms)': median(answers),
      'Search in all clusters, median (ms)': median(searches),
    };
  });
}

function atLeast(least: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least) throw new InvalidArgumentError(`It must be ${least} or more.`);
    return Number(text);
  };
}

const { clusters, idleSeconds, postgres } = new Command('npm run bench:fleet --')
  .option('--clusters <number>', 'how many contexts to watch', atLeast(2), 20)
  .option('--idle-seconds <number>', 'how long they rest before their memory is read', atLeast(1), 90)
  .option('--postgres', 'measure two replicas on PostgreSQL, in place of one on SQLite')
  .parse()
  .opts<Options>();

const lab = await startLab({ controllers: false });
const browser = await chromium.launch({ executablePath: findBrowser(), args: QUIET_FLAGS });
const database = postgres && (await startPostgres({ isDurable: true }));
try {
  const setup: Setup = database
    ? { title: 'Two replicas, PostgreSQL', replicas: 2, flags: ['--history-url', database.url] }
    : { title: 'One replica, SQLite', replicas: 1, flags: [] };
  await lab.killApiServer();
  say(`seeded ${await writeToEtcd(lab.etcd, puts(objectsOf(SHAPES['3000'])))} objects`);
  await lab.startApiServer();
  const figures = await measure({ kubeconfig: writeKubeconfig(lab, clusters), browser, idleSeconds }, setup, clusters);
  const rows = Object.entries(figures).map(([title, value]) => `| ${title} | ${value.toFixed(value < 100 ? 1 : 0)} |`);
  process.stdout.write([`| Measure | ${setup.title} |`, '| :-- | --: |', ...rows, ''].join('\n'));
} finally {
  await Promise.all([browser.close(), lab.stop(), database?.stop()]);
}
