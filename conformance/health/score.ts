import type { State } from '@/lib/k8s/vocabulary';
import type { KindCatalog } from '@/lib/kinds/catalog';
import { scoredState, verdictOn, type Case } from './cases';

const MOST_MISSED = 0.03;
const MOST_FALSE_ALARMS = 0.05;

type Outcome = { expected: State; found: State };
type Score = { agreement: number; isWithinLimits: boolean; text: string };
type Share = { value: number; text: string };

function share(outcomes: readonly Outcome[], counts: (outcome: Outcome) => boolean): Share {
  const count = outcomes.filter(counts).length;
  const value = count / outcomes.length;
  return { value, text: `${(value * 100).toFixed(1)}% (${count}/${outcomes.length})` };
}

/** Agreement with the labels, and the two mistakes that matter most. */
export function score(cases: readonly Case[], catalog: KindCatalog): Score {
  const outcomes = cases.map((each) => ({ expected: each.expected, found: scoredState(verdictOn(each, catalog)) }));
  const labelled = (...states: State[]): Outcome[] => outcomes.filter(({ expected }) => states.includes(expected));
  const agreed = share(outcomes, ({ expected, found }) => expected === found);
  const missed = share(labelled('progressing', 'degraded'), ({ found }) => found === 'converged');
  const alarms = share(labelled('converged'), ({ found }) => found === 'degraded');
  return {
    agreement: agreed.value,
    isWithinLimits: missed.value <= MOST_MISSED && alarms.value <= MOST_FALSE_ALARMS,
    text: `agree ${agreed.text}, unwell called converged ${missed.text}, converged called degraded ${alarms.text}`,
  };
}
