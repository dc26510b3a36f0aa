// `npm run bench`: measures the production build on seeded clusters. docs/performance.md gives the method.
import { chromium, type Browser } from '@playwright/test';
import { Command, InvalidArgumentError, Option } from 'commander';
import { existsSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { startLab, type Lab } from '@/lab/lab';
import { errorMessage } from '@/lib/k8s/text';
import { findBrowser, QUIET_FLAGS } from '@/scripts/browser.js';
import { puts, writeToEtcd } from './cluster/etcd';
import { objectsOf, SHAPES, type ShapeName } from './cluster/shapes';
import { tableOf, titleOf, type Column, type Figures } from './figures';
import { measureChurn } from './measures/churn';
import { measureK9s } from './measures/k9s';
import { measureLatency, measureStreams } from './measures/latency';
import { measureNeighbours } from './measures/neighbours';
import { measureClicks, measureTotals } from './measures/nothing-hidden';
import { measurePages } from './measures/pages';
import { measurePostgres } from './measures/postgres';
import { measurePreview } from './measures/preview';
import { measureRestart } from './measures/restart';
import { measureSlowLink } from './measures/slow-link';
import { measureFloor, measureStart } from './measures/start';
import { Probe } from './probe';
import type { Stage } from './stage';

type Options = { cluster: ShapeName[]; measure: MeasureName[]; churnMinutes?: number; command?: string[] };
type Measure = (stage: Stage, probe: Probe, options: Options) => Promise<Figures>;

/** Memory must stay flat over ten minutes. The other figures settle far sooner. */
const CHURN_MINUTES: Partial<Record<ShapeName, number>> = { 150000: 10 };
const BRIEF_CHURN_MINUTES = 0.5;

const MEASURES = {
  totals: measureTotals,
  pages: (stage) => measurePages(stage, (what, milliseconds) => say(`${what}: ${milliseconds.toFixed(0)} ms`)),
  preview: measurePreview,
  neighbours: measureNeighbours,
  restart: measureRestart,
  k9s: measureK9s,
  'slow-link': measureSlowLink,
  clicks: measureClicks,
  latency: measureLatency,
  streams: measureStreams,
  churn: (stage, probe, { churnMinutes }) =>
    measureChurn(stage, probe, churnMinutes ?? CHURN_MINUTES[stage.shape] ?? BRIEF_CHURN_MINUTES),
  postgres: (stage, _, { churnMinutes }) => measurePostgres(stage, churnMinutes ?? BRIEF_CHURN_MINUTES),
} satisfies Record<string, Measure>;
type MeasureName = keyof typeof MEASURES;

function say(line: string): void {
  process.stderr.write(`${new Date().toTimeString().slice(0, 8)} ${line}\n`);
}

/** The API server is down meanwhile, as it fills its caches far sooner from a list than from a watch. */
async function seed(lab: Lab, shape: ShapeName): Promise<void> {
  await lab.killApiServer();
  say(`${shape}: seeded ${await writeToEtcd(lab.etcd, puts(objectsOf(SHAPES[shape])))} objects`);
  await lab.startApiServer();
}

/** Runs the work, and fails the benchmark at its end if the work throws. */
async function attempt(title: string, work: () => Promise<void>): Promise<void> {
  await work().catch((error: unknown) => {
    say(`${title}: FAILED: ${errorMessage(error)}`);
    process.exitCode = 1;
  });
}

/** Seeds one cluster, and measures each build on it in turn. */
async function measureCluster(shape: ShapeName, browser: Browser, options: Options, columns: Column[]): Promise<void> {
  const lab = await startLab({ controllers: false });
  try {
    await seed(lab, shape);
    const floor = await measureFloor(lab);
    for (const command of options.command ?? [undefined]) {
      const column = { shape, command, figures: {} };
      columns.push(column);
      await attempt(titleOf(column), () => measureBuild({ shape, lab, browser, command }, floor, options, column));
    }
  } finally {
    await lab.stop();
  }
}

async function measureBuild(
  stage: Omit<Stage, 'dashboard'>,
  floor: number,
  options: Options,
  column: Column,
): Promise<void> {
  const note = (name: string, more: Figures): void => {
    Object.assign(column.figures, more);
    const pairs = Object.entries(more).map(([key, value]) => `${key} ${Number(value.toFixed(2))}`);
    say(`${titleOf(column)}: ${name}: ${pairs.join(', ')}`);
  };
  const { dashboard, figures } = await measureStart(stage, floor);
  note('start', figures);
  const probe = await Probe.start(stage.lab.client);
  try {
    for (const name of options.measure) note(name, await MEASURES[name]({ ...stage, dashboard }, probe, options));
  } finally {
    probe.close();
    await dashboard.stop();
    for (const line of dashboard.output().match(/^.*(warning|error).*$/gim) ?? []) say(`${titleOf(column)}: ${line}`);
  }
}

function addCommand(path: string, earlier: string[] = []): string[] {
  if (!existsSync(path)) throw new InvalidArgumentError('There is no such file. Run `npm run build` in that checkout.');
  return [...earlier, resolve(path)];
}

function listOption(flags: string, description: string, table: object): Option {
  return new Option(flags, description).choices(Object.keys(table)).default(Object.keys(table), 'all');
}

const program = new Command('npm run bench --')
  .addOption(listOption('--cluster <names...>', 'the clusters to measure', SHAPES))
  .addOption(listOption('--measure <names...>', 'what to measure after the start', MEASURES))
  .option(
    '--command <path>',
    "a checkout's built dist/cli.js, in place of this one's; repeat it to compare",
    addCommand,
  )
  .option('--churn-minutes <number>', 'how long the churn lasts (default: 10 at the largest size, else 0.5)', Number);
const options = program.parse().opts<Options>();
if (!((options.churnMinutes ?? 1) > 0)) program.error('error: --churn-minutes must be a number above 0.');

const columns: Column[] = [];
const browser = await chromium.launch({ executablePath: findBrowser(), args: QUIET_FLAGS });
try {
  for (const shape of options.cluster) await attempt(shape, () => measureCluster(shape, browser, options, columns));
  for (const { command, figures } of columns) {
    if (figures.restart && figures.floorList) figures.restartRatio = figures.restart / figures.floorList;
    const smallest = columns.find((other) => other.shape === '3000' && other.command === command)?.figures.work;
    if (smallest && figures.work) figures.workRatio = figures.work / smallest;
  }
} finally {
  const machine = `${cpus().length} cores (${cpus()[0]?.model ?? 'unknown'}), ${Math.round(totalmem() / 2 ** 30)} GB`;
  process.stdout.write(`${machine}, Node ${process.version}, Chromium ${browser.version()}\n\n${tableOf(columns)}\n`);
  await browser.close();
}
