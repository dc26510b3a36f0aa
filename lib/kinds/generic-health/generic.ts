import type { Field } from '@/lib/k8s/field';
import { deepEqual } from '@/lib/k8s/json';
import { conditionIs, staleStatus, type Condition } from '@/lib/kinds/conditions';
import type { Health } from '@/lib/kinds/health';
import { byWeight } from './evidence';
import { fromConditions, latestConditions, summaryOf } from './from-conditions';
import { fromCounts } from './from-counts';
import { fromFailures } from './from-failures';
import { fromFields } from './from-fields';
import { fromParts, UNDECIDED } from './from-parts';
import { fromVersions } from './from-versions';
import { NO_STATUS } from './status-promise';
import { onPurpose, suspension } from './suspension';

const MOST_GAPS = 6;
export const RUN_KINDS = /(Run|Job|Workflow|Experiment|Backup|Restore|Migration|Build)$/;
const USUAL_GENERATION = 'observedGeneration';
const OTHER_GENERATION = /(observed|reconciled)Generation$/i;

/** The health of any kind, by the API conventions and the words that operators share. Without evidence it is unknown. */
export function genericHealth(object: Field): Health {
  // A suspended controller does not observe the spec that suspends it, so this comes before staleness.
  const suspended = suspension(object);
  if (suspended) return suspended;
  const status = object.get('status');
  if (status.keys.length === 0 && status.string === undefined) return { state: 'unknown', reason: NO_STATUS };
  const conditions = latestConditions(object, status);
  return (
    staleGeneration(object) ??
    staleConditions(object, conditions) ??
    onPurpose(object, asRun(object, weigh(object, conditions)))
  );
}

function staleGeneration(object: Field): Health | undefined {
  const status = object.get('status');
  const key = [USUAL_GENERATION, ...status.keys.filter((each) => OTHER_GENERATION.test(each))].find(
    (each) => status.get(each).exists,
  );
  return key === undefined ? undefined : staleStatus(object, status.get(key));
}

/**
 * Judges staleness by the summary condition, or else by all conditions, since a controller may leave a minor one
 * untouched.
 */
function staleConditions(object: Field, conditions: readonly Condition[]): Health | undefined {
  const dated = conditions.filter(({ field }) => field.get('observedGeneration').exists);
  const witness = summaryOf(dated) ?? dated.find(({ stale }) => !stale) ?? dated[0];
  return witness && staleStatus(object, witness.field.get('observedGeneration'));
}

/** For kinds that run to completion, "Running" means progressing, with no deadline. */
function asRun(object: Field, health: Health): Health {
  const kind = object.get('kind').string ?? '';
  if (!RUN_KINDS.test(kind) || /^(Cron|Scheduled|Scaled)/.test(kind)) return health;
  if (health.state === 'progressing') return { ...health, openEnded: true };
  const isRunning =
    conditionIs(object, 'Running', 'True')?.reason?.endsWith('Running') ||
    ['phase', 'state'].some((key) => /^running$/i.test(object.get('status', key).string ?? ''));
  return health.state === 'converged' && isRunning
    ? { state: 'progressing', reason: 'Running', openEnded: true }
    : health;
}

function weigh(object: Field, conditions: readonly Condition[]): Health {
  const status = object.get('status');
  const evidence = byWeight([
    ...fromConditions(conditions),
    ...fromFields(status.string === undefined ? status : object),
    ...fromCounts(status, object.get('spec')),
    ...fromVersions(object),
    ...fromFailures(status),
    ...fromParts(object),
    ...(conditions.length > 0 ? [UNDECIDED] : []),
  ]);
  const found = evidence.map(({ health }) => health);
  // A bare "not ready" is a failure unless something else shows work under way.
  const work =
    evidence[0]?.weight === 'unexplained'
      ? found.find(({ state, openEnded }) => state === 'progressing' && !openEnded)
      : undefined;
  const health = work ?? found[0];
  const isAwaited = ['conditions', 'ancestors', 'parents'].some((key) => deepEqual(status.get(key).value, []));
  if (health === undefined && isAwaited)
    return { state: 'progressing', reason: 'No condition is reported yet', openEnded: true };
  if (health === undefined) return { state: 'unknown', reason: 'Its status does not say' };
  if (health === UNDECIDED.health) return health;
  if (health.state === 'converged' || health.state === 'suspended') return { ...health, gaps: undefined };
  const gaps = found.flatMap((each) => each.gaps ?? []).slice(0, MOST_GAPS);
  return {
    ...health,
    gaps,
    since: health.since ?? found.find(({ state, since }) => state === health.state && since)?.since,
  };
}
