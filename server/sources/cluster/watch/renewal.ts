import { jittered } from '@/server/platform/timing';
import type { WatchContext } from './context';
import { RANK } from './resource';

/**
 * A quiet watch looks like a dead one until the server ends it. The short timeout and its slack stay under 30 seconds.
 */
const WATCH_SECONDS = { short: 24, longest: 300 };
/**
 * Above about 100 watches only workloads keep the short timeout. The others get up to 5 minutes, so that about this
 * many watches are renewed each second.
 */
const RENEWALS_PER_SECOND = 4;
/** Verifying the resourceVersion costs a small list, so not every renewal does it. */
const VERIFY_MS = { workloads: 60_000, other: 300_000 };

/** The `timeoutSeconds` for the next watch of a kind of this rank. */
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
