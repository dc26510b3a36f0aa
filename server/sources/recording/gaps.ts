import { GAP_MESSAGES } from '@/lib/k8s/changes/gap-messages';
import { keyOf } from '@/lib/k8s/changes/items';
import type { Coverage } from '@/lib/k8s/source-event';
import type { Entry } from './format';

/**
 * Converts each gap to coverage events: every kind turns stale, and is synced again after the changes found later. The
 * timeline then shows the gap, and those changes do not count as steps of a loop.
 */
export function withGapsAsCoverage(entries: readonly Entry[], startedAt: number): Entry[] {
  const latest = new Map<string, Coverage>();
  let isInGap = false;
  return entries.flatMap((entry): Entry[] => {
    const { at } = entry;
    if (entry.type === 'coverage') {
      latest.set(keyOf(entry), entry.coverage);
      return isInGap ? [] : [entry];
    }
    if (entry.type !== 'gap' && entry.type !== 'resume') return [entry];
    isInGap = entry.type === 'gap';
    return [...latest.values()].map((coverage) => ({
      at,
      type: 'coverage',
      coverage:
        entry.type === 'gap' && coverage.status === 'synced'
          ? { ...coverage, status: 'stale', staleSince: startedAt + at, message: GAP_MESSAGES[entry.reason] }
          : coverage,
    }));
  });
}
