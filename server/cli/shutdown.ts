import { setTimeout as sleep } from 'node:timers/promises';
import { SourceError } from '@/server/sources/source-error';

/** The process must end within five seconds, and this leaves one for exiting. */
export const DEADLINE_MS = 4000;
/** A worker has the same deadline, so the main thread waits this much longer for it to clean up. */
const GRACE_MS = 300;

type Closer = () => Promise<unknown>;
/** Registers something to close when the process stops. */
export type OnStop = (close: Closer) => void;

/**
 * Runs `start`, waits for a stop signal or a call of `stop`, and closes what was opened. The handlers are installed
 * before `start`, because PID 1 in a container ignores signals that it has no handler for.
 */
export async function untilSignal(start: (onStop: OnStop, stop: () => void) => Promise<void>): Promise<void> {
  const closers: Closer[] = [];
  // The handlers are never removed: npm forwards Ctrl-C, so the signal arrives twice.
  let stop = (): void => undefined;
  const signalled = new Promise<void>((resolve) => {
    stop = resolve;
    // Worker threads get no signals, so SIGHUP must also stop them cleanly: one may be saving a refreshed token.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  try {
    await Promise.race([signalled, start((close) => closers.push(close), stop).then(() => signalled)]);
  } catch (error) {
    // Close first, since SQLite aborts the process if its thread ends mid-call. A timeout here must not hide the
    // startup error.
    await closeWithin(DEADLINE_MS, closers, GRACE_MS).catch(() => undefined);
    throw error;
  }
  await closeWithin(DEADLINE_MS, closers, GRACE_MS);
}

export async function closeWithin(deadlineMs: number, closers: readonly Closer[], graceMs = 0): Promise<void> {
  // A closer that fails must not interrupt the others, which may be writing history.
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
