import type { Field } from '@/lib/k8s/field';
import type { Json } from '@/lib/k8s/json';
import { compareQuantities } from '@/lib/k8s/quantity';
import type { State } from '@/lib/k8s/vocabulary';
import type { StatusGap } from '@/lib/k8s/wire';
import type { Health } from './health';

export type Condition = {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason?: string;
  message?: string;
  /** The last transition, in milliseconds. */
  since?: number;
  /** The condition's `observedGeneration` is behind the spec, so it proves nothing. */
  stale: boolean;
  /** The item in the object, for its path and its other members. */
  field: Field;
};

/** `list` is for kinds that keep conditions elsewhere, as a route does for each parent. */
export function conditionsOf(object: Field, list: Field = object.get('status', 'conditions')): Condition[] {
  return list.items('type').map((item) => readCondition(object, item));
}

export function conditionOf(
  object: Field,
  type: string,
  list: Field = object.get('status', 'conditions'),
): Condition | undefined {
  const item = list.items('type').findLast((candidate) => candidate.get('type').string === type);
  return item && readCondition(object, item);
}

/** The condition, if it has that status and is not stale. */
export function conditionIs(object: Field, type: string, status: Condition['status']): Condition | undefined {
  const condition = conditionOf(object, type);
  return condition?.status === status && !condition.stale ? condition : undefined;
}

export function readCondition(object: Field, item: Field, typeIfUnstated = ''): Condition {
  const status = item.get('status');
  // An unquoted True in YAML is a boolean.
  const word = (typeof status.value === 'boolean' ? String(status.value) : status.string)?.toLowerCase();
  return {
    type: item.get('type').string ?? typeIfUnstated,
    status: word === 'true' ? 'True' : word === 'false' ? 'False' : 'Unknown',
    reason: item.get('reason').string,
    message: item.get('message').string,
    since: item.get('lastTransitionTime').time,
    stale: generationGap(object, item.get('observedGeneration')) !== undefined,
    field: item,
  };
}

/** A gap that no single spec field asks for, such as a phase or a condition. */
export function specGap(wanted: Json, statusField: string, observed: Json): StatusGap {
  return { specField: 'spec', wanted, statusField, observed };
}

export function conditionGap({ field, status }: Condition, wanted: 'True' | 'False' = 'True'): StatusGap {
  return specGap(wanted, field.get('status').path, status);
}

/** A state that rests on one condition. Unless it is converged, it carries the condition's words and its gap. */
export function conditionHealth(state: State, condition: Condition, wanted: 'True' | 'False' = 'True'): Health {
  const { type, status, reason, message, since } = condition;
  if (state === 'converged') return { state, since };
  const gaps = status === wanted ? [] : [conditionGap(condition, wanted)];
  return { state, reason: reason ?? `${type} is ${status}`, detail: message, gaps, since };
}

/**
 * A generation may be a number or a numeric string. A hash, even one of digits only, cannot be ordered and is ignored.
 */
function generationOf(field: Field): number | undefined {
  return field.number ?? (/^(0|[1-9]\d{0,8})$/.test(field.string ?? '') ? Number(field.string) : undefined);
}

/** The gap when the controller has not yet seen the latest spec. One that reports no generation has none. */
function generationGap(
  object: Field,
  observedField: Field = object.get('status', 'observedGeneration'),
): StatusGap | undefined {
  const observed = generationOf(observedField);
  if (!observed) return undefined;
  const wanted = generationOf(object.get('metadata', 'generation'));
  if (wanted === undefined || observed >= wanted) return undefined;
  return { specField: 'metadata.generation', wanted, statusField: observedField.path, observed };
}

export const STALE = 'Status is stale';

/** The health of an object whose `observedGeneration` lags, so that its status describes an earlier spec. */
export function staleStatus(object: Field, observedField?: Field): Health | undefined {
  const gap = generationGap(object, observedField);
  if (gap === undefined) return undefined;
  const [observed, wanted] = [gap.observed, gap.wanted].map(Number);
  return {
    state: 'progressing',
    reason: STALE,
    detail: `The status is of generation ${observed ?? 0}; its controller has not yet seen generation ${wanted ?? 0}.`,
    gaps: [gap],
    since: lastSpecWrite(object),
  };
}

/** When the spec was last written, if every writer of it left a time: `kubectl scale` and autoscalers leave none. */
export function lastSpecWrite(object: Field): number | undefined {
  const metadata = object.get('metadata');
  if (metadata.get('generation').number === 1) return metadata.get('creationTimestamp').time;
  const writers = metadata.itemsAt('managedFields').filter((entry) => entry.get('fieldsV1', 'f:spec').exists);
  const times = writers.flatMap((entry) => entry.get('time').time ?? []);
  return times.length > 0 && times.length === writers.length ? Math.max(...times) : undefined;
}

export const UNOBSERVED = 'No controller has observed it';

/** The health of an applied object whose controller has written nothing yet. */
export function awaitingController(object: Field): Health {
  return pendingHealth(object, UNOBSERVED);
}

/** Progressing ever since the object was created. */
export function pendingHealth(object: Field, reason: string, gaps?: StatusGap[]): Health {
  return { state: 'progressing', reason, gaps, since: object.get('metadata', 'creationTimestamp').time };
}

/** The gap between a wanted count and a status count, which the API leaves out when it is zero. */
export function countGap(specField: string, wanted: number, observed: Field): StatusGap[] {
  const count = observed.number ?? 0;
  return count === wanted ? [] : [{ specField, wanted, statusField: observed.path, observed: count }];
}

/** The gap between two quantities, which are compared by value. */
export function quantityGap(wanted: Field, observed: Field): StatusGap[] {
  return !wanted.exists || compareQuantities(wanted.value, observed.value) === 0 ? [] : [fieldGap(wanted, observed)];
}

export function fieldGap(wanted: Field, observed: Field, read: 'value' | 'string' = 'value'): StatusGap {
  const [specField, statusField] = [wanted.path, observed.path];
  return { specField, wanted: wanted[read] ?? null, statusField, observed: observed[read] ?? null };
}
