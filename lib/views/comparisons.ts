import type { Field } from '@/lib/k8s/field';
import { deepEqual } from '@/lib/k8s/json';
import type { StatusGap } from '@/lib/k8s/wire';

/** One row of "spec beside status". */
export type StatusComparison = StatusGap & { isGap: boolean };

/** Fields that mean the same on every kind that has both. */
const PAIRS: readonly [wanted: string, observed: string][] = [
  ['spec.replicas', 'status.readyReplicas'],
  ['spec.replicas', 'status.updatedReplicas'],
  ['status.desiredNumberScheduled', 'status.numberReady'],
  ['status.desiredNumberScheduled', 'status.updatedNumberScheduled'],
  ['spec.completions', 'status.succeeded'],
  ['status.desiredReplicas', 'status.currentReplicas'],
  ['spec.resources.requests.storage', 'status.capacity.storage'],
  ['metadata.generation', 'status.observedGeneration'],
];

/**
 * An object's gaps between spec and status, then the pairs that agree. Only the kind's health rule can declare a gap.
 */
export function comparisonsOf(object: Field, gaps: readonly StatusGap[]): StatusComparison[] {
  const agreeing = PAIRS.flatMap(([specField, statusField]): StatusComparison[] => {
    const wanted = object.get(...specField.split('.')).value;
    const observed = object.get(...statusField.split('.')).value;
    if (wanted === undefined || !deepEqual(wanted, observed)) return [];
    if (gaps.some((gap) => gap.statusField === statusField)) return [];
    return [{ specField, wanted, statusField, observed: wanted, isGap: false }];
  });
  return [...gaps.map((gap) => ({ ...gap, isGap: true })), ...agreeing];
}
