import type { Graph } from '@/lib/store/graph';
import type { Write } from '@/lib/store/plugin';

/** Whether a write is a change that Driftmap saw: by a watch, even one that is behind, or by the list that follows a broken one. */
export function isObserved({ coverage }: Graph, { before, after, isWatched }: Write): boolean {
  const summary = after ?? before;
  if (!summary?.applied) return false;
  return isWatched || coverage.lookup(summary.kindKey, summary.namespace)?.status === 'stale';
}
