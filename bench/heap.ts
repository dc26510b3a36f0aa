import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Dashboard } from '@/e2e/support/dashboard';
import { waitUntil } from '@/lab/wait';

type ThreadHeap = { heapUsed: number; external: number; workers: number[] };

const MAIN_THREAD = 0;

/** The environment in which a dashboard can report its heaps, into an empty folder. */
export function heapReporting(folder: string): Record<string, string> {
  return { NODE_OPTIONS: `--import=${new URL('heap-preload.js', import.meta.url).href}`, DRIFTMAP_BENCH_HEAP: folder };
}

/** In MB, after a full collection, summed over all threads. `external` is what Buffers hold outside the heap. */
export async function measureHeap(
  dashboard: Dashboard,
  folder: string,
): Promise<{ heapUsed: number; external: number; threads: number }> {
  dashboard.signal('SIGUSR2');
  const threads = await threadAndWorkers(folder, MAIN_THREAD);
  const total = (field: 'heapUsed' | 'external'): number => threads.reduce((sum, each) => sum + each[field], 0) / 1e6;
  return { heapUsed: total('heapUsed'), external: total('external'), threads: threads.length };
}

async function threadAndWorkers(folder: string, threadId: number): Promise<ThreadHeap[]> {
  const file = join(folder, String(threadId));
  await waitUntil(`the heap of thread ${threadId}`, () => existsSync(file));
  const thread = JSON.parse(readFileSync(file, 'utf8')) as ThreadHeap;
  return [thread, ...(await Promise.all(thread.workers.map((id) => threadAndWorkers(folder, id)))).flat()];
}
