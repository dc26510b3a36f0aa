// `npm run bench`: measures the production build on seeded clusters. docs/performance.md gives the method.
import { chromium, type Browser } from '@playwright/test';
import { Command, Option } from 'commander';
import { cpus, totalmem } from 'node:os';
import { startLab, type Lab } from '@/lab/lab';
import { errorMessage } from '@/lib/k8s/text';
import { findBrowser, QUIET_FLAGS } from '@/scripts/browser.js';
import { puts, writeToEtcd } from './cluster/etcd';
import { objectsOf, SHAPES, type ShapeName } from './cluster/shapes';
import { tableOf, type Figures } from './figures';
import { measureChurn } from './measures/churn';
import { measureLatency, measureStreams } from './measures/latency';
import { measureClicks, measureTotals } from './measures/nothing-hidden';
import { measurePages } from './measures/pages';
import { measureSlowLink } from './measures/slow-link';
import { measureStart } from './measures/start';
import { Probe } from './probe';
import type { Stage } from './stage';

type Options = { cluster: ShapeName[]; measure: MeasureName[]; churnMinutes?: number };
type Measure = (stage: Stage, probe: Probe, options: Options) => Promise<Figures>;

/** Memory must stay flat over ten minutes. The other figures settle far sooner. */
const CHURN_MINUTES: Partial<Record<ShapeName, number>> = { 150000: 10 };
const BRIEF_CHURN_MINUTES = 0.5;

const MEASURES = {
  totals: measureTotals,
  pages: (stage, probe) =>
    measurePages(stage, probe, (what, milliseconds) => say(`${what}: ${milliseconds.toFixed(0)} ms`)),
  'slow-link': measureSlowLink,
  clicks: measureClicks,
  latency: measureLatency,
  streams: measureStreams,
  churn: (stage, probe, { churnMinutes }) =>
    measureChurn(stage, probe, churnMinutes ?? CHURN_MINUTES[stage.shape] ?? BRIEF_CHURN_MINUTES),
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

async function measure(shape: ShapeName, browser: Browser, options: Options, figures: Figures): Promise<void> {
  const note = (name: string, more: Figures): void => {
    Object.assign(figures, more);
    const pairs = Object.entries(more).map(([key, value]) => `${key} ${Number(value.toFixed(2))}`);
    say(`${shape}: ${name}: ${pairs.join(', ')}`);
  };
  const lab = await startLab({ controllers: false });
  try {
    await seed(lab, shape);
    const { dashboard, figures: started } = await measureStart(lab, browser);
    note('start', started);
    const probe = await Probe.start(lab.client);
    try {
      for (const name of options.measure) {
        note(name, await MEASURES[name]({ shape, lab, dashboard, browser }, probe, options));
      }
    } finally {
      probe.close();
      await dashboard.stop();
      for (const line of dashboard.output().match(/^.*(warning|error).*$/gim) ?? []) say(`${shape}: ${line}`);
    }
  } finally {
    await lab.stop();
  }
}

function listOption(flags: string, description: string, table: object): Option {
  return new Option(flags, description).choices(Object.keys(table)).default(Object.keys(table), 'all');
}

const program = new Command('npm run bench --')
  .addOption(listOption('--cluster <names...>', 'the clusters to measure', SHAPES))
  .addOption(listOption('--measure <names...>', 'what to measure after the start', MEASURES))
  .option('--churn-minutes <number>', 'how long the churn lasts (default: 10 at the largest size, else 0.5)', Number);
const options = program.parse().opts<Options>();
if (!((options.churnMinutes ?? 1) > 0)) program.error('error: --churn-minutes must be a number above 0.');

const results = new Map<ShapeName, Figures>();
const browser = await chromium.launch({ executablePath: findBrowser(), args: QUIET_FLAGS });
try {
  for (const shape of options.cluster) {
    const figures: Figures = {};
    results.set(shape, figures);
    await measure(shape, browser, options, figures).catch((error: unknown) => {
      say(`${shape}: FAILED: ${errorMessage(error)}`);
      process.exitCode = 1;
    });
  }
  const smallest = results.get('3000')?.work;
  for (const figures of results.values()) if (smallest && figures.work) figures.workRatio = figures.work / smallest;
} finally {
  const machine = `${cpus().length} cores (${cpus()[0]?.model ?? 'unknown'}), ${Math.round(totalmem() / 2 ** 30)} GB`;
  process.stdout.write(`${machine}, Node ${process.version}, Chromium ${browser.version()}\n\n${tableOf(results)}\n`);
  await browser.close();
}
