import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '@/lib/config/schema';
import type { Problem } from '@/lib/k8s/source-event';
import type { Engine } from '@/server/engine/engine';
import { log, logProblem } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';
import { DEFAULT_PATH, loadConfig } from './load-config';

/** Polling also sees the swapped symlink by which a mounted ConfigMap changes. */
const POLL_MS = 500;

/** These settings decide what is stored of each object, so a change to them needs a restart. */
const READ_AT_START = ['kinds', 'masking'] as const;

/** Applies `driftmap.yaml` to a running engine whenever it changes, until the signal aborts. */
export async function watchConfig(
  path: string | undefined,
  engine: Engine,
  signal: AbortSignal,
  pollMs = POLL_MS,
): Promise<void> {
  const file = path ?? DEFAULT_PATH;
  let [seen, applied] = ['', ''];
  while (!signal.aborted) {
    const [before, isFirst] = [seen, applied === ''];
    seen = await versionOf(file);
    // An editor may truncate the file before writing it, so a version is applied only once two polls have seen it.
    if (seen === before && seen !== applied) {
      applied = seen;
      const problem = await reload(path, engine);
      engine.settings.showProblem(problem);
      if (problem) logProblem('warning', problem);
      else if (!isFirst) log(`Reloaded ${file}.`);
    }
    await sleep(pollMs, undefined, { signal, ref: false }).catch(() => undefined);
  }
}

/** A pipe, as from `--config <(…)`, can be read only once, so it never gets a version. */
function versionOf(file: string): Promise<string> {
  return stat(file).then(
    (stats) => (stats.isFile() ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : ''),
    () => 'absent',
  );
}

async function reload(path: string | undefined, engine: Engine): Promise<Problem | undefined> {
  let config: Config;
  try {
    config = await loadConfig(path);
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    const message = `The last good settings stay in force. ${error.problem.message}`;
    return { ...error.problem, title: 'The settings were not reloaded', message };
  }
  engine.settings.reconfigure(config);
  const waiting = READ_AT_START.filter((key) => textOf(config[key]) !== textOf(engine.settings.initial[key]));
  if (waiting.length === 0) return undefined;
  const message = `The change to ${waiting.join(' and ')} in ${path ?? DEFAULT_PATH} takes effect at the next start.`;
  return { title: 'A restart is needed', message, fix: 'Restart Driftmap.' };
}

function textOf(settings: object): string {
  // JSON writes Infinity as null, which would make the deadline "never" look like no setting.
  return JSON.stringify(settings, (_, value: unknown) => (value === Infinity ? 'never' : value));
}
