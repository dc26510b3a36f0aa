import type { Field } from '@/lib/k8s/field';
import { compareStates } from '@/lib/k8s/state-counts';
import { awaitingController, conditionsOf, conditionHealth, staleStatus, type Condition } from '@/lib/kinds/conditions';
import { toneOf } from '@/lib/kinds/generic-health/vocabulary';
import type { Health } from '@/lib/kinds/health';

const GOOD_WHEN_TRUE = ['Accepted', 'ResolvedRefs', 'Programmed'];
const BAD_WHEN_TRUE = ['Conflicted', 'PartiallyInvalid'];
/** The reasons by which the API says "not yet" rather than "no". Implementations add their own. */
const WAITING = ['Pending', 'Waiting', 'NotReconciled', 'AddressNotAssigned'];

function faultIn(object: Field, condition: Condition): Health | undefined {
  const { type, status, reason } = condition;
  const wanted = GOOD_WHEN_TRUE.includes(type) ? 'True' : BAD_WHEN_TRUE.includes(type) ? 'False' : undefined;
  if (wanted === undefined) return undefined;
  if (condition.stale) return staleStatus(object, condition.field.get('observedGeneration'));
  if (status === wanted) return undefined;
  const isWaiting =
    status === 'Unknown' || WAITING.includes(reason ?? '') || (wanted === 'True' && toneOf(reason) === 'work');
  const health = conditionHealth(isWaiting ? 'progressing' : 'degraded', condition, wanted);
  // The CRDs fill in a first condition that is dated 1970.
  return condition.since ? health : { ...health, since: object.get('metadata', 'creationTimestamp').time };
}

function worstFault(object: Field, conditions: Condition[]): Health | undefined {
  return worst(conditions.flatMap((condition) => faultIn(object, condition) ?? []));
}

/**
 * The health of one list of conditions: converged only if the `proof` condition is present and none reports a fault.
 */
function healthOfConditions(object: Field, holder: Field, proof: string): Health {
  const conditions = conditionsOf(object, holder.get('conditions'));
  const fault = worstFault(object, conditions);
  if (fault) return fault;
  const proven = conditions.find(({ type }) => type === proof);
  if (proven) return conditionHealth('converged', proven);
  if (conditions.length === 0) return awaitingController(object);
  return { state: 'progressing', reason: `Not yet ${proof.toLowerCase()}` };
}

function worst(healths: Health[]): Health | undefined {
  return healths.toSorted((a, b) => compareStates(a.state, b.state))[0];
}

function about(place: string, health: Health): Health {
  return health.state === 'converged' ? health : { ...health, reason: `${health.reason ?? ''} (${place})` };
}

export function healthOfGatewayClass(object: Field): Health {
  return healthOfConditions(object, object.get('status'), 'Accepted');
}

export function healthOfListener(object: Field, status: Field): Health | undefined {
  const conditions = conditionsOf(object, status.get('conditions'));
  return worstFault(object, conditions) ?? (conditions.length > 0 ? { state: 'converged' } : undefined);
}

export function healthOfGateway(object: Field): Health {
  const own = healthOfConditions(object, object.get('status'), 'Programmed');
  const listeners = object
    .get('status', 'listeners')
    .items('name')
    .flatMap((status) => {
      const health = healthOfListener(object, status);
      return health ? [about(`listener ${status.get('name').string ?? '?'}`, health)] : [];
    });
  return worst([own, ...listeners]) ?? own;
}

/**
 * Each parent has its own status. Parents that are no longer in the spec are ignored, and one without a status is
 * pending.
 */
export function healthOfRoute(object: Field): Health {
  const home = object.get('metadata', 'namespace').string;
  const identify = (parent: Field): string =>
    [parent.get('namespace').string ?? home, parent.get('name').string].join('/');
  const reports = object.itemsAt('status', 'parents');
  const healths = object.itemsAt('spec', 'parentRefs').flatMap((parent) => {
    const section = parent.get('sectionName').string;
    const own = reports.filter(
      (report) =>
        identify(report.get('parentRef')) === identify(parent) &&
        (section === undefined || (report.get('parentRef', 'sectionName').string ?? section) === section),
    );
    const found = own.map((report) => healthOfConditions(object, report, 'Accepted'));
    const place = `parent ${parent.get('name').string ?? '?'}`;
    return (found.length > 0 ? found : [awaitingController(object)]).map((health) => about(place, health));
  });
  return worst(healths) ?? healthOfReports(object, reports) ?? { state: 'static', detail: 'It names no parent.' };
}

function healthOfReports(object: Field, reports: Field[]): Health | undefined {
  return worst(reports.map((report) => healthOfConditions(object, report, 'Accepted')));
}

/** A policy has a report from each Gateway that it affects, and none while no route leads to its target. */
export function healthOfPolicy(object: Field): Health {
  const reports = object.itemsAt('status', 'ancestors');
  return healthOfReports(object, reports) ?? { state: 'unknown', reason: 'No Gateway has reported on it' };
}
