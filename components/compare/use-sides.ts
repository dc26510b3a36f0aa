'use client';
import { useSourceStatus } from '@/components/live/live-screen';
import { useLocation } from '@/components/navigation/use-location';
import { formatSide, isSameSide, parseSide, withNamespaces, type Side } from '@/lib/analysis/diff/side';

export type Sides = { left: Side; right: Side };

/** The sides in the URL, with the page's namespace and time as defaults. `fault` says why a side cannot be parsed. */
export function useSides(): Sides & { fault?: string; isSame: boolean; hrefOf(sides: Sides): string } {
  const location = useLocation();
  const cluster = useSourceStatus()?.source.name ?? location.get('cluster');
  const typed = [parseSide(location.get('left') ?? ''), parseSide(location.get('right') ?? '')] as const;
  const at = location.get('at');
  const filled = (side: Side | string): Side => {
    if (typeof side === 'string') return {};
    const context = side.context === cluster ? undefined : side.context;
    return { ...side, context, at: side.baseline === undefined ? (side.at ?? at) : undefined };
  };
  const [left, right] = withNamespaces(filled(typed[0]), filled(typed[1]), location.namespace);
  // Omits values that equal the defaults, so that the namespace picker and the time slider still affect the sides.
  const textOf = (side: Side): string | undefined =>
    formatSide({
      ...side,
      namespace: side.namespace === location.namespace ? undefined : side.namespace,
      at: side.at === (at ?? 'now') ? undefined : side.at,
    }) || undefined;
  return {
    left,
    right,
    fault: typed.find((side) => typeof side === 'string'),
    isSame: isSameSide(left, right),
    hrefOf: (sides) =>
      location.with({
        left: textOf(sides.left),
        right: textOf(sides.right),
        namespace: (sides.left.namespace ?? sides.right.namespace) && location.namespace,
        limit: undefined,
      }),
  };
}
