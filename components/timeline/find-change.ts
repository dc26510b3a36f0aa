import { formatTime } from '@/lib/k8s/text';
import type { Timeline } from '@/lib/views/timeline/timeline';

const SECOND = 1000;

export type Ask = (range: { from?: string; to?: string }) => Promise<Timeline>;

/**
 * Finds the end of the nearest second with a change, before or after a time. It searches the activity buckets, because
 * the change list folds rollouts and pages only backwards.
 */
export async function findChange(ask: Ask, at: number, direction: 'previous' | 'next'): Promise<number | undefined> {
  let [from, to] = direction === 'next' ? [at + 1, Infinity] : [0, Math.ceil(at / SECOND) * SECOND - SECOND - 1];
  for (;;) {
    const { step, buckets } = await ask({ from: formatTime(from), to: to === Infinity ? undefined : formatTime(to) });
    const bucket = buckets.filter(({ changes }) => changes > 0).at(direction === 'next' ? 0 : -1);
    if (bucket === undefined) return undefined;
    if (step <= SECOND) return bucket.from + step;
    [from, to] = [Math.max(from, bucket.from), Math.min(to, bucket.from + step - 1)];
  }
}
