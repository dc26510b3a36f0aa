import type { Health } from '@/lib/kinds/health';

/**
 * What one part of a status says, strongest first: the strongest piece found gives the health. All that comes after
 * `proof` counts only where nothing shows the object to be well.
 */
const WEIGHTS = [
  'paused',
  'failed',
  'working',
  'denied',
  'short',
  'unexplained',
  'proof',
  'doubt',
  'pending',
  'veto',
  'hint',
  'milestone',
  'undecided',
  'echo',
] as const;

export type Weight = (typeof WEIGHTS)[number];
export type Evidence = { weight: Weight; health: Health };

/** Strongest first; equals keep their order. */
export function byWeight(evidence: readonly Evidence[]): Evidence[] {
  return evidence.toSorted((a, b) => WEIGHTS.indexOf(a.weight) - WEIGHTS.indexOf(b.weight));
}
