import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Figures } from '@/bench/figures';
import { cpuMs } from '@/bench/process-usage';
import type { Stage } from '@/bench/stage';
import { startDashboard, type Dashboard } from '@/e2e/support/dashboard';
import { startPostgres, type Postgres } from '@/lab/postgres/postgres';
import { waitUntil } from '@/lab/wait';

const RATE = 500;
const POLL_MS = 500;
/** History has settled when it has had no new change for this long. */
const QUIET_MS = 3000;

/** `watched` is the time up to which all is committed, and `lastAt` that at which the latest change arrived. */
type Progress = { watched: number; seq: number; lastAt: number; gaps: number; stale: number };

/** 500 changes a second into PostgreSQL, with `fsync` on. The stage's own dashboard is off meanwhile. */
export async function measurePostgres(stage: Stage, minutes: number): Promise<Figures> {
  await stage.dashboard.kill();
  const postgres = await startPostgres({ isDurable: true });
  let dashboard: Dashboard | undefined;
  try {
    const start = performance.now();
    dashboard = await startDashboard(['--kubeconfig', stage.lab.kubeconfig, '--history-url', postgres.url], {
      command: stage.command,
    });
    while (!(await progressIn(postgres))) await sleep(POLL_MS);
    const postgresWritten = (performance.now() - start) / 1000;
    return { postgresWritten, ...(await underChurn(stage, dashboard, postgres, minutes)) };
  } finally {
    await dashboard?.stop();
    await postgres.stop();
    await stage.dashboard.start();
  }
}

async function underChurn(
  { lab, shape }: Stage,
  dashboard: Dashboard,
  postgres: Postgres,
  minutes: number,
): Promise<Figures> {
  const progress = async (): Promise<Progress> => (await progressIn(postgres)) as Progress;
  const before = await progress();
  const writer = fork(join(import.meta.dirname, '..', 'churn-process.ts'), [lab.etcd, shape, String(RATE)]);
  try {
    await once(writer, 'message');
    const [start, cpuBefore, lags] = [Date.now(), cpuMs(dashboard), [] as number[]];
    while (Date.now() - start < minutes * 60_000) {
      await sleep(POLL_MS);
      const { watched } = await progress();
      lags.push(Date.now() - watched);
    }
    writer.send('stop');
    const [written] = (await once(writer, 'message')) as [number];
    const end = Date.now();
    let [last, storedAt] = [await progress(), Date.now()];
    await waitUntil('history to settle', async () => {
      const now = await progress();
      if (now.seq !== last.seq) storedAt = Date.now();
      last = now;
      return last.watched > Math.max(end, last.lastAt) + QUIET_MS;
    });
    const figures = {
      postgresRate: (written * 1000) / (end - start),
      postgresStored: (100 * (last.seq - before.seq)) / written,
      postgresLag: Math.max(...lags),
      postgresBacklog: storedAt - end,
      postgresGaps: last.gaps,
      postgresStale: last.stale,
      postgresWork: (cpuMs(dashboard) - cpuBefore) / written,
    };
    if (writer.send('undo') && (await once(writer, 'exit'))[0] !== 0) throw new Error('The churn was not undone.');
    return figures;
  } finally {
    writer.kill();
  }
}

/** Undefined until the first list has been written. */
async function progressIn(postgres: Postgres): Promise<Progress | undefined> {
  const [table] = await postgres.query<{ schema: string }>(
    "SELECT schemaname AS schema FROM pg_tables WHERE tablename = 'marks'",
  );
  if (table === undefined) return undefined;
  const { schema } = table;
  const [progress] = await postgres.query<Progress>(
    `SELECT value::float AS watched, seq::float, at::float AS "lastAt", (SELECT count(*)::float FROM ${schema}.gaps WHERE reason = 'unwritten') AS gaps,
       (SELECT count(*)::float FROM ${schema}.gaps WHERE reason = 'stale') AS stale
     FROM ${schema}.marks, (SELECT seq, at FROM ${schema}.changes ORDER BY seq DESC LIMIT 1) AS latest WHERE name = 'watched'`,
  );
  return progress;
}
