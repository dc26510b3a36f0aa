import { jittered } from '@/server/platform/timing';
import type { WatchContext } from './context';
import { RANK } from './resource';

/** A quiet watch and a dead one look alike until the server ends it. This term and its slack stay under 30 seconds. */
const WATCH_SECONDS = { short: 24, longest: 300 };
/** With hundreds of watches, all but those of workloads get a longer term, to keep to about this rate. */
const RENEWALS_PER_SECOND = 4;
/** Verifying costs a small list, so not every renewal does it. */
const VERIFY_MS = { workloads: 60_000, other: 300_000 };

/** How long the next watch of a kind of this rank lasts. */
export function watchSeconds(context: WatchContext, rank: number): number {
  const { short, longest } = WATCH_SECONDS;
  const paced = rank === RANK.workloads ? short : context.watchCount() / RENEWALS_PER_SECOND;
  const term = Math.min(longest, Math.max(short, paced));
  // A little jitter spreads the renewals out. More would only add to their number.
  return Math.round(term * (0.8 + 0.2 * context.clock.random()));
}

/** The time from which a renewal verifies again. */
export function nextVerifyAt({ clock }: WatchContext, rank: number): number {
  return clock.now() + jittered(clock, rank === RANK.workloads ? VERIFY_MS.workloads : VERIFY_MS.other);
}
