import type { Health } from '@/lib/kinds/health';

/**
 * The strength of evidence from one part of a status, strongest first. The strongest evidence decides the health, so
 * weights after `proof` count only if nothing proves the object healthy.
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
