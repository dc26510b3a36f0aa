import { STATES, type State } from './vocabulary';

/** Objects per state. A state with none is left out. */
export type StateCounts = Partial<Record<State, number>>;

export function countStates(states: Iterable<State>): StateCounts {
  const counts: StateCounts = {};
  for (const state of states) counts[state] = (counts[state] ?? 0) + 1;
  return counts;
}

export function sumCounts(parts: Iterable<StateCounts>): StateCounts {
  const sum: StateCounts = {};
  for (const part of parts) {
    for (const state of STATES) {
      const count = part[state];
      if (count) sum[state] = (sum[state] ?? 0) + count;
    }
  }
  return sum;
}

export function totalOf(counts: StateCounts): number {
  return STATES.reduce((total, state) => total + (counts[state] ?? 0), 0);
}

export function worstOf(counts: StateCounts): State {
  return STATES.find((state) => counts[state]) ?? 'static';
}

/** Sorts worst first. */
export function compareStates(a: State, b: State): number {
  return STATES.indexOf(a) - STATES.indexOf(b);
}

/**
 * The states that a health bar draws. `static` is drawn only if it is the sole state, or a healthy bar would look half
 * full.
 */
export function statesInBar(counts: StateCounts): State[] {
  const present = STATES.filter((state) => counts[state]);
  return present.filter((state) => state !== 'static' || present.length === 1);
}

/** "1 degraded, 6 converged". */
export function countsInWords(counts: StateCounts): string {
  return STATES.flatMap((state) => (counts[state] ? `${counts[state].toLocaleString('en-US')} ${state}` : [])).join(
    ', ',
  );
}
