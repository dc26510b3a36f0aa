import type { Field } from '@/lib/k8s/field';
import type { State } from '@/lib/k8s/vocabulary';
import { conditionsOf, conditionHealth, readCondition, type Condition } from '@/lib/kinds/conditions';
import type { Evidence, Weight } from './evidence';
import { toneOf, tonesIn, type Tone } from './vocabulary';

/** Condition types that summarize the whole object, most authoritative first. */
const SUMMARY_TYPES = ['ready', 'available', 'healthy', 'succeeded', 'successful', 'complete', 'completed', 'valid'];
/** If one of these is False, reconciliation is failing, even if the object is still Ready. */
const RECONCILIATION_TYPES =
  /^(synced|reconciled|accepted|admitted|valid|programmed|resolvedrefs|installed)$|^reconcil|healthy$/;
/** Informational conditions: neither True nor False is a fault. */
const ADVISORY_TYPES = /warning|deprecat|upgradeable|(update|upgrade)s?available|limited|(en|dis)abled$/;

/** Without a domain such as `example.com/`. */
function bareType({ type }: Condition): string {
  return type.slice(type.lastIndexOf('/') + 1);
}

/** Some controllers append to the list, so the last of each type is the present one. */
export function latestConditions(object: Field, holder: Field): Condition[] {
  const list = holder.get('conditions');
  // Some controllers store conditions in a map keyed by type.
  const conditions = [
    ...conditionsOf(object, list),
    ...list.keys.map((type) => readCondition(object, list.get(type), type)),
  ];
  const latest = new Map<string, Condition>();
  for (const condition of conditions) {
    if ((latest.get(condition.type)?.since ?? 0) <= (condition.since ?? Infinity))
      latest.set(condition.type, condition);
  }
  return [...latest.values()];
}

export function summaryOf(conditions: readonly Condition[]): Condition | undefined {
  return SUMMARY_TYPES.flatMap((type) => conditions.filter((each) => bareType(each).toLowerCase() === type))[0];
}

/** What the condition means when it is True. */
function polarityOf(condition: Condition): Tone | undefined {
  const type = bareType(condition);
  if (ADVISORY_TYPES.test(type.toLowerCase())) return undefined;
  const tones = tonesIn(type);
  return tones.find((tone) => tone === 'failure' || tone === 'unready') ?? tones.at(-1);
}

/** `reason` is more reliable than the free-text `message`, so the message is used only if the reason is vague. */
function causeOf({ reason, message, field }: Condition): Tone | undefined {
  const stated = toneOf(reason);
  if (field.get('severity').string === 'Error') return 'failure';
  if (stated !== undefined && stated !== 'unready' && stated !== 'success') return stated;
  if (field.get('severity').string === 'Info') return 'work';
  const told = toneOf(message);
  return told === 'failure' || told === 'work' ? told : stated;
}

function evidence(weight: Weight, state: State, condition: Condition, wanted: 'True' | 'False' = 'True'): Evidence[] {
  return [{ weight, health: conditionHealth(state, condition, wanted) }];
}

export function fromConditions(conditions: readonly Condition[]): Evidence[] {
  const current = conditions.filter(({ stale }) => !stale);
  const summary = summaryOf(current);
  return current
    .toSorted((a, b) => Number(b === summary) - Number(a === summary))
    .flatMap((condition) => {
      const polarity = polarityOf(condition);
      if (polarity === 'success') return fromGoodType(condition, summary);
      if (polarity === 'work') return fromWorkType(condition);
      return polarity === undefined ? fromUnknownType(condition) : fromBadType(condition, polarity, summary);
    });
}

function fromGoodType(condition: Condition, summary: Condition | undefined): Evidence[] {
  const type = bareType(condition).toLowerCase();
  const isSummary = condition === summary;
  if (condition.status === 'True') {
    // "Complete" and "Finished" say only that a run has ended. The reason says whether it failed.
    if (/^(completed?|finished)$/.test(type) && toneOf(condition.reason) === 'failure') {
      return evidence('failed', 'degraded', condition);
    }
    if (isSummary) return evidence('proof', 'converged', condition);
    const isUnderWay = MILESTONES.test(type) || (type === 'running' && /^running$/i.test(condition.reason ?? ''));
    return isUnderWay ? milestone(condition) : evidence('hint', 'converged', condition);
  }
  const isVital = isSummary || RECONCILIATION_TYPES.test(type);
  // Knative and Cluster API use a severity below Error for conditions that do not affect Ready.
  const isMinor =
    !isVital && summary?.status === 'True' && /^(Info|Warning)$/.test(condition.field.get('severity').string ?? '');
  const cause = causeOf(condition);
  if (cause === 'pause') return isVital ? evidence('paused', 'suspended', condition) : [];
  if (condition.status === 'Unknown') {
    if (isVital && toneOf(condition.reason) === 'failure') return evidence('failed', 'degraded', condition);
    return evidence(isSummary ? 'working' : 'pending', 'progressing', condition);
  }
  if (cause === 'failure') return evidence(isMinor ? 'doubt' : 'failed', 'degraded', condition);
  if (cause === 'work') return evidence(isVital ? 'working' : isMinor ? 'pending' : 'short', 'progressing', condition);
  // "StatefulSetNotReady" means waiting for a component, unlike a bare "NotReady". A False with no reason or message is
  // an initial value.
  const awaitsPart = cause === 'unready' && !/^not ?ready$/i.test(condition.reason ?? '');
  const isNotYet = /^(ready|available|synced)$/.test(type) && !condition.reason && !condition.message;
  if (awaitsPart || isNotYet || /^(completed?|finished)$/.test(type)) {
    return isVital
      ? evidence('short', 'progressing', condition)
      : perhapsOff(condition, awaitsPart && !isMinor ? 'short' : 'pending');
  }
  if (isVital) return evidence(cause === 'trouble' ? 'denied' : 'unexplained', 'degraded', condition);
  return cause === 'trouble' ? evidence('doubt', 'degraded', condition) : perhapsOff(condition, 'pending');
}

/** The condition may belong to a disabled feature, so it never counts as stalled. */
function perhapsOff(condition: Condition, weight: Weight): Evidence[] {
  return [{ weight, health: { ...conditionHealth('progressing', condition), openEnded: true } }];
}

/** Intermediate steps, which do not prove that the object is ready. */
const MILESTONES = /^(initiali[sz]ed|launched|registered|scheduled|bootstrapped)$/;

function milestone({ type, since }: Condition): Evidence[] {
  const reason = `${type}, but not reported ready`;
  return [{ weight: 'milestone', health: { state: 'progressing', reason, since, openEnded: true } }];
}

/** As on a Deployment, Progressing may stay True after the work is done, and turn False when it has failed. */
function fromWorkType(condition: Condition): Evidence[] {
  const cause = toneOf(condition.reason);
  if (condition.status === 'False') return cause === 'failure' ? evidence('failed', 'degraded', condition) : [];
  if (cause === 'pause') return evidence('paused', 'suspended', condition, 'False');
  const isDone = cause === 'success' && /available|complete|succe|ready|done|finished/i.test(condition.reason ?? '');
  if (isDone) return evidence('hint', 'converged', condition);
  if (condition.status === 'Unknown')
    return condition.type === 'Progressing' ? evidence('short', 'progressing', condition) : [];
  // A retry implies an earlier failure, so it gets a weaker weight that lets the failure show.
  return evidence(/retry/i.test(condition.reason ?? '') ? 'short' : 'working', 'progressing', condition, 'False');
}

function fromBadType(condition: Condition, polarity: Tone, summary: Condition | undefined): Evidence[] {
  // A negative condition that is not True, such as Degraded=False, does not prove health.
  if (condition.status !== 'True') return [];
  if (polarity === 'pause') return evidence('paused', 'suspended', condition, 'False');
  if (polarity === 'failure') return evidence('failed', 'degraded', condition, 'False');
  if (polarity === 'unready' && causeOf(condition) === 'work') {
    return evidence('working', 'progressing', condition, 'False');
  }
  // Something missing may be optional. So may a component that is not ready while the whole object is.
  const mayBeOptional =
    /Missing|NotFound/.test(condition.type) || (polarity === 'unready' && summary?.status === 'True');
  return evidence(mayBeOptional ? 'doubt' : 'denied', 'degraded', condition, 'False');
}

/** For an unknown type, True may be good or bad, but the reason may still show which. */
function fromUnknownType(condition: Condition): Evidence[] {
  if (ADVISORY_TYPES.test(condition.type.toLowerCase())) return [];
  const cause = toneOf(condition.reason);
  const { reason, message: detail, since } = condition;
  const isBad = cause === 'failure' || (cause === 'trouble' && condition.status === 'True');
  // An explicit failure on a False condition outweighs Ready=True, as when a database's backups fail.
  const weight = cause === 'failure' && condition.status === 'False' ? 'denied' : 'doubt';
  if (isBad) return [{ weight, health: { state: 'degraded', reason, detail, since } }];
  return cause === 'success' && condition.status === 'True' ? evidence('hint', 'converged', condition) : [];
}
