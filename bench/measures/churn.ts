import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { namespaceName } from '@/bench/cluster/shapes';
import type { Figures } from '@/bench/figures';
import { HOME, onMap, type Probe, type Sample, type Witness } from '@/bench/probe';
import { cpuMs, engineThreadMs, megabytes } from '@/bench/process-usage';
import { snapshotOf } from '@/bench/snapshot';
import { withTab, type Stage } from '@/bench/stage';
import { median, percentile, timed } from '@/bench/statistics';

const RATE = 500;
const POLL_MS = 100;

/** 500 changes a second, with the whole cluster on screen. Then a rewind to the middle of it. */
export async function measureChurn(stage: Stage, probe: Probe, minutes: number): Promise<Figures> {
  const start = Date.now();
  let writer: ChildProcess | undefined;
  try {
    const figures = await withTab(stage.browser, async (page) => {
      const witness = await onMap(stage, page, 'cluster');
      writer = fork(join(import.meta.dirname, '..', 'churn-process.ts'), [stage.lab.etcd, stage.shape, String(RATE)]);
      return underChurn(stage, probe, witness, writer, minutes);
    });
    const at = new Date((start + Date.now()) / 2).toISOString();
    const rewinds: number[] = [];
    for (const namespace of [HOME, namespaceName(1)]) rewinds.push(await timed(() => rewind(stage, namespace, at)));
    const rssPeak = megabytes(stage.dashboard, 'VmHWM');
    if (writer?.send('undo') && (await once(writer, 'exit'))[0] !== 0) throw new Error('The churn was not undone.');
    return { ...figures, rewind: Math.max(...rewinds), rssPeak };
  } finally {
    writer?.kill();
  }
}

async function underChurn(
  { dashboard }: Stage,
  probe: Probe,
  witness: Witness,
  writer: ChildProcess,
  minutes: number,
): Promise<Figures> {
  await once(writer, 'message');
  const [start, cpuBefore, engineBefore] = [performance.now(), cpuMs(dashboard), engineThreadMs(dashboard)];
  const isOn = (): boolean => performance.now() - start < minutes * 60_000;
  const [samples, waits, sizes]: [Sample[], number[], number[]] = [[], [], []];
  const poll = async (): Promise<void> => {
    while (isOn()) {
      waits.push(await timed(async () => (await fetch(`${dashboard.url}/healthz`)).text()));
      sizes.push(megabytes(dashboard));
      await sleep(POLL_MS);
    }
  };
  const write = async (): Promise<void> => {
    while (isOn()) samples.push(...(await probe.pair(witness)));
  };
  await Promise.all([poll(), write()]);
  writer.send('stop');
  const [written] = (await once(writer, 'message')) as [number];
  const seconds = (performance.now() - start) / 1000;
  const engine = engineThreadMs(dashboard);
  const [last] = await probe.pair(witness);
  // Read once the last write shows, or a build that falls behind would seem to need less.
  const cpu = cpuMs(dashboard) - cpuBefore;
  const quarter = (nth: number): number =>
    median(sizes.slice((sizes.length * (nth - 1)) / 4, (sizes.length * nth) / 4));
  const p95 = (of: (sample: Sample) => number): number => percentile(samples.map(of), 95);
  return {
    churnMinutes: minutes,
    churnRate: written / seconds,
    churnFloor: p95(({ floor }) => floor),
    churnLatency: p95(({ seen, floor }) => seen - floor),
    backlog: last && last.seen - last.floor,
    health: Math.max(...waits),
    running: (engine.running - engineBefore.running) / seconds / 10,
    waiting: (engine.waiting - engineBefore.waiting) / seconds / 10,
    work: cpu / (written + samples.length),
    rssLate: quarter(4),
    rssGrowth: 100 * (quarter(4) / quarter(2) - 1),
  };
}

async function rewind({ dashboard }: Stage, namespace: string, at: string): Promise<void> {
  const { map } = await snapshotOf(dashboard, `view=map&namespace=${namespace}&at=${at}`);
  if (!Object.values(map?.cards ?? {}).some(({ pods }) => pods?.total))
    throw new Error(`${namespace} had no pods at ${at}.`);
}
