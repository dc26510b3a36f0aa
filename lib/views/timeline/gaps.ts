import { unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, type KindKey } from '@/lib/k8s/identity';
import type { Scope } from '@/lib/k8s/scope';
import type { Unwatched } from './timeline';

/** As it is stored. Only a stale or unlisted one, or one from a recording, has a kind. */
export type HistoryGap = Omit<Unwatched, 'kinds'> & { kind?: KindKey; namespace?: string };

/** The gaps that concern a viewer, oldest first. An outage makes every kind stale, and reads as one gap. */
export function visibleGaps(stored: readonly HistoryGap[], scope: Scope, wanted?: string): Unwatched[] {
  const concerns = ({ kind, namespace, except = [] }: HistoryGap): boolean => {
    if (kind === undefined) return true;
    if ((namespace ?? wanted) !== (wanted ?? namespace)) return false;
    // Only a namespaced kind has exceptions.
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

/** A gap in everything says more than a gap in some kinds. */
export function gapAt(gaps: readonly Unwatched[], time: number): Unwatched | undefined {
  const around = gaps.filter(({ from, to = Infinity }) => from < time && time < to);
  return around.find(({ kinds }) => kinds === undefined) ?? around[0];
}
