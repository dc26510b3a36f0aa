import type { Difference } from './compare/difference';

/**
 * A failed upgrade leaves each object at the old revision or the new one, so only what differs from both is drift.
 * Restoring the rest would ship the failed revision, perhaps without the migration hook that stopped it.
 */
export function exceptUnapplied(fromFailed: Difference[], fromDeployed: readonly Difference[]): Difference[] {
  const trails = fromDeployed.filter(({ excuse }) => excuse === undefined).map(({ place }) => place.trail);
  const isWithin = (inner: string, outer: string): boolean =>
    inner.startsWith(outer) && !/^[\w-]/.test(inner.slice(outer.length));
  return fromFailed.map((difference) => {
    const { trail } = difference.place;
    const isDrift = trails.some((other) => isWithin(trail, other) || isWithin(other, trail));
    return isDrift || difference.excuse ? difference : { ...difference, excuse: 'unapplied' };
  });
}
