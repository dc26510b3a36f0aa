import type { Graph } from '@/lib/store/graph';
import type { Write } from '@/lib/store/plugin';

/**
 * Whether Driftmap saw the write as a change: through a watch, even a lagging one, or through the relist after a broken
 * watch.
 */
export function isObserved({ coverage }: Graph, { before, after, isWatched }: Write): boolean {
  const summary = after ?? before;
  if (!summary?.applied) return false;
  return isWatched || coverage.lookup(summary.kindKey, summary.namespace)?.status === 'stale';
}
