import { Command, InvalidArgumentError } from 'commander';
import { durationOf, LONGEST_WAIT } from '@/lib/k8s/duration';
import { formatDuration } from '@/lib/k8s/text';
import { record } from '@/server/history/recording/recorder';
import { log, logProblem } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';
import { showProgress } from './progress';
import { createEngine, withSourceOptions, type SourceOptions } from './source-options';

type RecordFlags = SourceOptions & { output: string; duration?: number };

const STILL_HELD =
  'Secret values and known credentials are masked. All else is in it: ConfigMap data, env values,\n' +
  'annotations, Events, names and addresses. Share it only with those who may read these.';
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

export function recordCommand(): Command {
  return withSourceOptions(new Command('record'))
    .description('record a cluster to a file that --from opens, with its timeline')
    .requiredOption('-o, --output <file>', 'the file to make; one that exists is never replaced', parseOutput)
    .option('--duration <time>', 'how long after the first sync, such as 90s or 10m (default: until Ctrl-C)', parseTime)
    .addHelpText('after', `\n${STILL_HELD}`)
    .action(recordToFile);
}

async function recordToFile({ output, duration, ...source }: RecordFlags): Promise<void> {
  const engine = await createEngine(source, { isStrict: true });
  if (engine === undefined) {
    throw new SourceError({ message: 'There is no kubeconfig, so nothing to record.', fix: 'Give --kubeconfig FILE.' });
  }
  const stop = new AbortController();
  // Not `once`: npx forwards Ctrl-C, so the signal arrives twice, and the second must not truncate the file.
  for (const name of STOP_SIGNALS) process.on(name, () => stop.abort());
  const hideProgress = showProgress(engine);
  const onReady = (): void => {
    hideProgress();
    const { type, name } = engine.source.info;
    if (type !== 'cluster') {
      stop.abort();
      return;
    }
    if (duration !== undefined) setTimeout(() => stop.abort(), duration).unref();
    log(
      `Recording ${name} to ${output} ${duration === undefined ? 'until Ctrl-C' : `for ${formatDuration(duration)}`}.`,
    );
  };
  const { isFull } = await record(engine, output, { signal: stop.signal, onReady }).finally(hideProgress);
  for (const problem of await engine.unreadable()) logProblem('warning', problem);
  if (isFull) log('warning: it was ended early, since a larger recording would not open whole');
  else if (!engine.isReady) log('warning: it was ended before every kind was listed');
  log(`Wrote ${output}. Open it with --from.\n${STILL_HELD}`);
}

function parseOutput(path: string): string {
  if (path === '' || path === '-') throw new InvalidArgumentError('It must be the name of a file.');
  return path;
}

function parseTime(text: string): number {
  const time = durationOf(text);
  if (time > 0 && time <= durationOf(LONGEST_WAIT)) return time;
  throw new InvalidArgumentError(`It must be a duration from 1s to ${LONGEST_WAIT}, such as 90s, 10m or 1h30m.`);
}
