import { setTimeout as sleep } from 'node:timers/promises';
import { SourceError } from '@/server/sources/source-error';

/** Leaves a second of the five that are promised for the process to end. */
export const DEADLINE_MS = 4000;
/** A worker has the same deadline, and gets this long to meet it by itself and clean up. */
const GRACE_MS = 300;

type Closer = () => Promise<unknown>;
/** Notes something to be closed when the process stops. */
export type OnStop = (close: Closer) => void;

/**
 * Runs `start`, waits for a stop signal or a call of `stop`, and closes what was opened. A signal counts while `start` is still at work:
 * the first process of a container ignores those that it has no handler for.
 */
export async function untilSignal(start: (onStop: OnStop, stop: () => void) => Promise<void>): Promise<void> {
  const closers: Closer[] = [];
  // The handlers stay, since npm passes on a Ctrl-C that the terminal has sent here too.
  let stop = (): void => undefined;
  const signalled = new Promise<void>((resolve) => {
    stop = resolve;
    // Workers get no signals, so a hangup must stop them in order too: one may be saving a refreshed token.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  try {
    await Promise.race([signalled, start((close) => closers.push(close), stop).then(() => signalled)]);
  } catch (error) {
    // SQLite aborts the process if its thread is ended in the middle of a call. A slow stop must not hide why the start failed.
    await closeWithin(DEADLINE_MS, closers, GRACE_MS).catch(() => undefined);
    throw error;
  }
  await closeWithin(DEADLINE_MS, closers, GRACE_MS);
}

export async function closeWithin(deadlineMs: number, closers: readonly Closer[], graceMs = 0): Promise<void> {
  // One that fails must not cut short another, which may be writing history.
  const results = await Promise.race([
    Promise.allSettled(closers.map((close) => close())),
    sleep(deadlineMs + graceMs),
  ]);
  if (results === undefined) {
    throw new SourceError({
      message: `Stopping took over ${deadlineMs / 1000} s and was cut short, so history may lack the last changes.`,
    });
  }
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
