// Signs of failure that may be left over from an earlier attempt. They outweigh hints of health, but not Ready=True.
import type { Field } from '@/lib/k8s/field';
import { specGap } from '@/lib/kinds/conditions';
import type { Evidence } from './evidence';
import { toneOf } from './vocabulary';

const FAILURE_TALLY = /^(failed|failing|unhealthy|degraded)([A-Z]|$)|[a-z](Failed|Unhealthy)$/;
/** Cumulative counters, limits and timestamps, which do not describe the current state. */
const NOT_A_PRESENT_TALLY = /Attempts|Retries|History|Limit|Time|At$|Generation/;
const LAST_TRY = /^last(Error|Errors|Failure)$/;
const LAST_OUTCOME = /^last(Operation|Reconcil\w*|Sync\w*|Result)$/;

export function fromFailures(status: Field): Evidence[] {
  return status.keys.flatMap((key) => {
    const field = status.get(key);
    const reason = failureIn(key, field);
    if (reason === undefined) return [];
    const gaps = [specGap('no failure', field.path, reason)];
    return [{ weight: 'doubt', health: { state: 'degraded', reason, gaps } }];
  });
}

function failureIn(key: string, field: Field): string | undefined {
  const size = field.number ?? (field.items().length || field.keys.length);
  if (FAILURE_TALLY.test(key) && !NOT_A_PRESENT_TALLY.test(key)) return size > 0 ? `${size} in ${key}` : undefined;
  if (LAST_TRY.test(key)) return size > 0 || field.string !== undefined ? `Reports ${key}` : undefined;
  const words = LAST_OUTCOME.test(key)
    ? [field, ...['state', 'status', 'phase', 'result'].map((name) => field.get(name))]
    : key === 'reason' || key === 'message'
      ? [field]
      : [];
  // "0 failed" and "if it fails" are not failures, so a message counts only if its first word means failure.
  return words.map(({ string }) => string).find((text) => toneOf(text?.split(/[\s:]/)[0]) === 'failure');
}
