import { counted } from '@/lib/k8s/text';
import type { Engine } from '@/server/engine/engine';
import { showStatus } from '@/server/platform/log';

/** No progress is shown for a sync that is faster than this. */
const QUIET_MS = 1000;
const EVERY_MS = 200;

/** Undefined if stderr is not a terminal. Call it on the main thread, since a worker's stderr is a pipe. */
export function terminalWidth(): number | undefined {
  return process.stderr.isTTY && process.env.TERM !== 'dumb' ? process.stderr.columns || 80 : undefined;
}

/** Shows how far the first sync has got, on one line of the terminal, until the returned function is called. */
export function showProgress(engine: Engine, width = terminalWidth()): () => void {
  if (width === undefined) return () => undefined;
  const start = performance.now();
  const timer = setInterval(() => {
    const elapsed = performance.now() - start;
    // A line that wraps could not be erased.
    if (elapsed >= QUIET_MS) showStatus(progressOf(engine, elapsed).slice(0, width - 1));
  }, EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    showStatus('');
  };
}

function progressOf({ feed: { coverage }, applied, source: { info } }: Engine, elapsedMs: number): string {
  const time = `${Math.floor(elapsedMs / 1000)}s`;
  if (info.type === 'cluster' && coverage.length === 0) return `${time}: connecting to ${info.name}`;
  const done = coverage.filter(({ status }) => status !== 'syncing').length;
  const lists = info.type === 'cluster' ? `, ${done} of ${coverage.length} lists,` : '';
  return `${time}: read ${counted(applied.upsert, 'object')}${lists} from ${info.name}`;
}
