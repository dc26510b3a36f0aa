import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 150_000;
const POLL_MS = 150;

export async function waitUntil(
  what: string,
  isDone: () => boolean | Promise<boolean>,
  pollMs = POLL_MS,
): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await isDone())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what} after ${PATIENCE_MS / 1000} s.`);
    await sleep(pollMs);
  }
}
