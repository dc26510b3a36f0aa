import type { Field } from '@/lib/k8s/field';
import { JOB, POD } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import { rowsOf } from '@/lib/kinds/card-text';
import { conditionGap, conditionIs } from '@/lib/kinds/conditions';
import type { KindDefinition, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Facts } from '@/lib/kinds/facts';
import type { Health } from '@/lib/kinds/health';
import { livePods, healthByPods } from './by-pods';
import { byCreation, isSuperseded } from './job-history';
import { isObserved, statusCount } from './replicas';
import { SPEC_TEMPLATE } from './template/template';

export const job: KindDefinition = {
  key: JOB,
  category: 'workloads',
  namespaced: true,
  role: 'workload',
  relationships: SPEC_TEMPLATE.relationships,
  health,
  healthInContext: jobHealth,
  describe: (object) => {
    const pattern = patternOf(object.get('spec'));
    if (!isObserved(object)) return pattern;
    const wanted = completionsOf(object.get('spec'));
    return `${statusCount(object, 'succeeded')}${wanted === undefined ? '' : `/${wanted}`} complete · ${pattern}`;
  },
  facts,
  details: ({ id }, ctx) => {
    const object = ctx.body(id);
    const spec = object.get('spec');
    const rows = rowsOf({
      Pattern: patternOf(spec),
      Completions: String(completionsOf(spec) ?? 'until the queue is empty'),
      Parallelism: String(spec.get('parallelism').number ?? 1),
      Pods: ['active', 'succeeded', 'failed'].map((key) => `${statusCount(object, key)} ${key}`).join(', '),
    });
    return [{ title: 'Job', rows }, ...SPEC_TEMPLATE.sections(object)];
  },
};

/** Undefined for a work queue, which has parallel workers and no fixed count. */
function completionsOf(spec: Field): number | undefined {
  return spec.get('completions').number ?? ((spec.get('parallelism').number ?? 1) > 1 ? undefined : 1);
}

export function patternOf(spec: Field): 'single run' | 'sequential' | 'parallel' | 'work queue' | 'indexed' {
  if (spec.get('completionMode').string === 'Indexed') return 'indexed';
  const completions = completionsOf(spec);
  if (completions === undefined) return 'work queue';
  if (completions <= 1) return 'single run';
  return (spec.get('parallelism').number ?? 1) > 1 ? 'parallel' : 'sequential';
}

function health(object: Field): Health {
  const complete = conditionIs(object, 'Complete', 'True');
  if (complete) return { state: 'converged', reason: 'Completed', since: complete.since };
  const [wanted, observed] = [completionsOf(object.get('spec')) ?? 1, statusCount(object, 'succeeded')];
  const gaps =
    observed < wanted ? [{ specField: 'spec.completions', wanted, statusField: 'status.succeeded', observed }] : [];
  const failed = conditionIs(object, 'Failed', 'True') ?? conditionIs(object, 'FailureTarget', 'True');
  if (failed) {
    const { reason = 'Failed', message, since } = failed;
    return { state: 'degraded', reason, detail: message, gaps: [...gaps, conditionGap(failed, 'False')], since };
  }
  if (isHeld(object))
    return { state: 'suspended', reason: 'Suspended', since: conditionIs(object, 'Suspended', 'True')?.since };
  const failures = statusCount(object, 'failed');
  const running = statusCount(object, 'active') > 0 || observed > 0 ? 'Running' : 'Waiting for its pods';
  return {
    state: 'progressing',
    reason: failures > 0 ? `Retrying after ${counted(failures, 'failure')}` : running,
    gaps,
    ...((running === 'Running' || failures > 0) && { openEnded: true }),
    since: object.get('status', 'startTime').time ?? object.get('metadata', 'creationTimestamp').time,
  };
}

function isHeld(object: Field): boolean {
  const suspend = object.get('spec', 'suspend');
  if (suspend.isTrue || object.get('spec', 'parallelism').number === 0) return true;
  return !suspend.exists && conditionIs(object, 'Suspended', 'True') !== undefined;
}

function facts(object: Field): Facts {
  const result = SPEC_TEMPLATE.facts(object);
  if (conditionIs(object, 'Complete', 'True') ?? conditionIs(object, 'Failed', 'True')) result.dormant = true;
  else if (isHeld(object)) result.wantsNoPods = true;
  else if (statusCount(object, 'active') === 0) result.lacksPods = true;
  return result;
}

/** `ctx` may be that of the Job or of its CronJob. */
export function jobHealth(subject: Summary, ctx: RuleContext): Health {
  const isOwn = ({ kindKey, owners }: Summary): boolean =>
    kindKey === POD && owners.some(({ name }) => name === subject.name);
  const { state, reason = 'Failed', detail, since } = subject.health;
  if (state === 'progressing') return healthByPods(subject, ctx, livePods(ctx).filter(isOwn));
  if (state !== 'degraded') return subject.health;
  if (isSuperseded(subject, ctx))
    return { state: 'static', reason: `${reason}; a later run has followed`, detail, since };
  const last = ctx
    .descendants()
    .filter((pod) => isOwn(pod) && pod.health.fault)
    .sort(byCreation)
    .at(-1);
  if (last?.health.fault === undefined) return subject.health;
  return {
    ...subject.health,
    detail: `${detail ?? reason}. Pod ${last.name}: ${last.health.detail ?? last.health.reason ?? 'failed'}`,
    fault: { ...last.health.fault, via: last.id },
  };
}
