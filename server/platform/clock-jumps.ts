import { readFileSync } from 'node:fs';

const SAMPLE_MS = 500;
const LEAST_JUMP_MS = 3000;
/** On a loaded machine, work that blocks the event loop can take this many times its CPU time. */
const WALL_TIME_PER_CPU_TIME = 10;

/** Clocks read at one moment, in milliseconds. `runnable` is how long this thread has run or waited for a CPU. */
export type Sample = { wall: number; monotonic: number; cpu: number; runnable?: number };

export type JumpWatch = {
  /** Checks for a jump now. After a sleep, buffered input can arrive before any timer fires. */
  check(): void;
  stop(): void;
};

/**
 * Whether the process was not running between two samples, or the wall clock was set. A suspended machine stops the
 * monotonic clock. SIGSTOP and a paused VM do not, and differ from a busy event loop by using no CPU time.
 * Only Linux tells how long a thread waited for a CPU. The estimate that is used elsewhere can hide a short stop.
 */
export function isJump(before: Sample, after: Sample): boolean {
  const elapsed = after.monotonic - before.monotonic;
  const skew = Math.abs(after.wall - before.wall - elapsed);
  const busy =
    after.runnable && before.runnable
      ? after.runnable - before.runnable
      : WALL_TIME_PER_CPU_TIME * (after.cpu - before.cpu);
  return Math.max(skew, elapsed - busy) > LEAST_JUMP_MS;
}

/** Calls the listener after each jump, with the last time that was read before it. */
export function watchClockJumps(listener: (before: number) => void): JumpWatch {
  let last = sample();
  const compare = (): void => {
    const before = last;
    last = sample();
    if (isJump(before, last)) listener(Math.min(before.wall, last.wall));
  };
  const timer = setInterval(compare, SAMPLE_MS).unref();
  return {
    check() {
      if (Math.abs(Date.now() - last.wall) > LEAST_JUMP_MS) compare();
    },
    stop: () => clearInterval(timer),
  };
}

function sample(): Sample {
  const { user, system } = process.cpuUsage();
  return { wall: Date.now(), monotonic: performance.now(), cpu: (user + system) / 1000, runnable: runnableMs() };
}

function runnableMs(): number | undefined {
  try {
    const [running, waiting] = readFileSync('/proc/thread-self/schedstat', 'utf8').split(' ');
    return (Number(running) + Number(waiting)) / 1e6;
  } catch {
    return undefined;
  }
}
