import { readdirSync, readFileSync } from 'node:fs';
import type { Dashboard } from '@/e2e/support/dashboard';

/** Linux reports CPU time in hundredths of a second. */
const TICK_MS = 10;

function procFile(dashboard: Pick<Dashboard, 'pid'>, name: string): string {
  return readFileSync(`/proc/${String(dashboard.pid())}/${name}`, 'utf8');
}

/** Of all its threads, the history worker's and the garbage collector's too. */
export function cpuMs(dashboard: Dashboard): number {
  const fields = procFile(dashboard, 'stat')
    .replace(/^.*\) /, '')
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) * TICK_MS;
}

/** `VmRSS` is the present size, and `VmHWM` the largest so far. */
export function megabytes(dashboard: Pick<Dashboard, 'pid'>, field: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  return (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(procFile(dashboard, 'status'))?.[1]) * 1024) / 1e6;
}

/** How long the engine's thread has run, and how long it has waited for a core. It is the one that has run longest. */
export function engineThreadMs(dashboard: Dashboard): { running: number; waiting: number } {
  const threads = readdirSync(`/proc/${String(dashboard.pid())}/task`).map((id) => {
    const [running, waiting] = procFile(dashboard, `task/${id}/schedstat`).split(' ');
    return { running: Number(running) / 1e6, waiting: Number(waiting) / 1e6 };
  });
  return threads.reduce((busiest, each) => (each.running > busiest.running ? each : busiest));
}
