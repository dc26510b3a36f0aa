// Statuses within the status: one for each parent, component, member or cluster.
import type { Field } from '@/lib/k8s/field';
import { STALE, staleStatus } from '@/lib/kinds/conditions';
import { byWeight, type Evidence, type Weight } from './evidence';
import { fromConditions, latestConditions } from './from-conditions';
import { fromCounts } from './from-counts';
import { fromFields, NOT_THE_PRESENT } from './from-fields';

const MAX_DEPTH = 3;
/** An inventory can list thousands of objects, and the work must not grow with it. */
const MOST_PARTS = 100;

/**
 * Lowers the weight of a component's evidence. Only failure or work in progress overrides the top-level status, since
 * the component may be optional.
 */
const AS_A_PART: Record<Weight, Weight | undefined> = {
  paused: undefined,
  failed: 'denied',
  denied: 'denied',
  unexplained: 'doubt',
  doubt: 'doubt',
  working: 'short',
  short: 'pending',
  pending: 'pending',
  veto: undefined,
  proof: 'echo',
  hint: 'echo',
  milestone: undefined,
  undecided: undefined,
  echo: undefined,
};

/** Conditions that do not show health, as those of a parent that has not accepted a route. Healthy parts do not make up for them. */
export const UNDECIDED: Evidence = {
  weight: 'undecided',
  health: { state: 'unknown', reason: 'Its status does not say' },
};

function partsOf(holder: Field, depth: number): Field[] {
  if (depth === MAX_DEPTH) return [];
  return holder.keys
    .filter((key) => key !== 'conditions' && !NOT_THE_PRESENT.test(key))
    .map((key) => holder.get(key))
    .flatMap((child) => (Array.isArray(child.value) ? child.items('name') : [child]))
    .filter((part) => part.keys.length > 0)
    .slice(0, MOST_PARTS)
    .flatMap((part) => [part, ...partsOf(part, depth + 1)]);
}

export function fromParts(object: Field): Evidence[] {
  return partsOf(object.get('status'), 0).flatMap((part) => {
    const conditions = latestConditions(object, part);
    const stale = conditions.flatMap(({ field }) => staleStatus(object, field.get('observedGeneration')) ?? []);
    const [strongest] = byWeight([
      ...stale.map((health): Evidence => ({ weight: 'working', health })),
      ...fromConditions(conditions),
      ...fromFields(part),
      ...fromCounts(part),
    ]);
    if (strongest === undefined) return conditions.length > 0 ? [UNDECIDED] : [];
    // A degraded `health` field keeps a high weight: top-level Ready often means only that the operator has reconciled.
    const isIllHealth =
      strongest.health.state === 'degraded' &&
      /\.health(\.status)?$/.test(strongest.health.gaps?.[0]?.statusField ?? '');
    const weight = isIllHealth ? 'denied' : AS_A_PART[strongest.weight];
    // A component may stay in progress forever, as a standby does.
    const isBusy = strongest.health.state === 'progressing' && strongest.health.reason !== STALE;
    return weight === undefined
      ? []
      : [{ weight, health: { ...strongest.health, ...(isBusy && { openEnded: true }) } }];
  });
}
