import { unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, type KindKey } from '@/lib/k8s/identity';
import type { Scope } from '@/lib/k8s/scope';
import type { Unwatched } from './timeline';

/** A gap as it is stored. It has a kind only if it is stale, unlisted or from a recording. */
export type HistoryGap = Omit<Unwatched, 'kinds'> & { kind?: KindKey; namespace?: string };

/** The gaps that concern a viewer, oldest first. The stale gaps of all kinds in one outage are merged. */
export function visibleGaps(stored: readonly HistoryGap[], scope: Scope, wanted?: string): Unwatched[] {
  const concerns = ({ kind, namespace, except = [] }: HistoryGap): boolean => {
    if (kind === undefined) return true;
    if ((namespace ?? wanted) !== (wanted ?? namespace)) return false;
    // A gap with `except` is about a namespaced kind, so it does not concern the cluster scope.
    if (wanted === CLUSTER_SCOPE && except.length > 0) return false;
    const place = namespace ?? wanted;
    return (place === undefined ? [null, ...(scope.namespaces ?? [])] : [place]).some(
      (each) => (each === null || !except.includes(each)) && scope.allows(kind, each),
    );
  };
  const gaps: Unwatched[] = [];
  for (const { from, to, reason, ...place } of stored.filter(concerns).sort((a, b) => a.from - b.from)) {
    const kind = reason === 'stale' || reason === 'unlisted' ? place.kind : undefined;
    const except = place.except?.filter((each) => kind !== undefined && scope.allows(kind, each)) ?? [];
    const last = gaps.findLast((gap) => gap.reason === reason && (gap.except ?? []).join() === except.join());
    if (last === undefined || (last.to ?? Infinity) < from) {
      gaps.push({
        from,
        to,
        reason,
        ...(kind !== undefined && { kinds: [kind] }),
        ...(except.length > 0 && { except }),
      });
      continue;
    }
    last.to = last.to === undefined || to === undefined ? undefined : Math.max(last.to, to);
    if (kind !== undefined) last.kinds = unique([...(last.kinds ?? []), kind]).sort();
  }
  return gaps;
}

/** The gap at a time, preferring one that covers all kinds. */
export function gapAt(gaps: readonly Unwatched[], time: number): Unwatched | undefined {
  const around = gaps.filter(({ from, to = Infinity }) => from < time && time < to);
  return around.find(({ kinds }) => kinds === undefined) ?? around[0];
}
