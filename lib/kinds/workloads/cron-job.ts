import type { Field } from '@/lib/k8s/field';
import { CRON_JOB, JOB } from '@/lib/k8s/kind-keys';
import { dotted } from '@/lib/kinds/card-text';
import type { KindDefinition, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { jobHealth, patternOf } from './job';
import { byCreation } from './job-history';
import { podTemplateAt } from './template/template';

const TEMPLATE = podTemplateAt(['spec', 'jobTemplate', 'spec', 'template']);

const CANNOT_START = /^(FailedCreate|MissSchedule|UnknownTimeZone|UnparseableSchedule|InvalidSchedule)$/;

export const cronJob: KindDefinition = {
  key: CRON_JOB,
  category: 'workloads',
  namespaced: true,
  shortNames: ['cj'],
  role: 'workload',
  relationships: TEMPLATE.relationships,
  health,
  healthInContext,
  describe: (object) => {
    const active = object.itemsAt('status', 'active').length;
    return dotted(object.get('spec', 'schedule').string, active > 0 && `${active} running`);
  },
  facts: (object) => ({ ...TEMPLATE.facts(object), lastSuccess: object.get('status', 'lastSuccessfulTime').time }),
  details: ({ id }, ctx) => {
    const object = ctx.body(id);
    const spec = object.get('spec');
    const rows = Object.entries({
      Schedule: [spec.get('schedule').string, spec.get('timeZone').string].filter(Boolean).join(' '),
      Pattern: patternOf(spec.get('jobTemplate', 'spec')),
      'Overlapping runs': spec.get('concurrencyPolicy').string ?? 'Allow',
      'Last scheduled': object.get('status', 'lastScheduleTime').string ?? 'never',
      'Last success': object.get('status', 'lastSuccessfulTime').string ?? 'none recorded',
    }).map(([label, value]) => ({ label, value }));
    return [{ title: 'Schedule', rows }, ...TEMPLATE.sections(object)];
  },
};

/** Waiting for the next run, and running it, are both what the spec asks for. */
function health(object: Field): Health {
  if (object.get('spec', 'suspend').isTrue) return { state: 'suspended', reason: 'Suspended' };
  const status = object.get('status');
  const [scheduled, succeeded] = [status.get('lastScheduleTime').time, status.get('lastSuccessfulTime').time];
  const hasEnded = scheduled !== undefined && status.itemsAt('active').length === 0;
  if (!hasEnded || (succeeded ?? 0) >= scheduled) return { state: 'converged' };
  return { state: 'unknown', reason: 'No success is recorded for the last run', since: scheduled };
}

/** The controller tells only in Events that it could not start a run. */
function failureToStart(subject: Summary, ctx: RuleContext): Health | undefined {
  const latest = ctx.events(subject).find(({ reason }) => reason === 'SuccessfulCreate' || CANNOT_START.test(reason));
  if (latest === undefined || !CANNOT_START.test(latest.reason) || latest.message.includes('already exists'))
    return undefined;
  if (latest.lastSeen <= (ctx.body(subject.id).get('status', 'lastScheduleTime').time ?? 0)) return undefined;
  return { state: 'degraded', reason: `Cannot start a run: ${latest.reason}`, detail: latest.message };
}

function healthInContext(subject: Summary, ctx: RuleContext): Health | undefined {
  if (subject.health.state === 'suspended') return undefined;
  const refused = failureToStart(subject, ctx);
  if (refused) return refused;
  const jobs = ctx
    .descendants()
    .filter(({ kindKey, health }) => kindKey === JOB && health.state !== 'terminating')
    .sort(byCreation);
  const latest = jobs.at(-1);
  if (latest === undefined) return undefined;
  const { state, reason = 'failed', detail, since, fault } = jobHealth(latest, ctx);
  if (state === 'degraded') {
    return {
      state,
      reason: latest.facts.dormant ? `Last run failed: ${reason}` : reason,
      detail: `Job ${latest.name}: ${detail ?? reason}`,
      since,
      fault: fault && { ...fault, via: latest.id },
    };
  }
  const previous = jobs.at(-2);
  const hasSucceededSince = (subject.facts.lastSuccess ?? 0) > (previous?.createdAt ?? 0);
  // While a new run is in progress, keep reporting the previous run's failure.
  if (state === 'progressing' && previous?.health.state === 'degraded' && !hasSucceededSince) {
    const { reason: why = 'failed', since: failedAt } = previous.health;
    return {
      state: 'degraded',
      reason: `Last run failed: ${why}`,
      detail: `Job ${previous.name} failed, and the next is running.`,
      since: failedAt,
    };
  }
  // A failed Job may have been cleaned up, which leaves an earlier success as the latest.
  const isLastRun = (latest.createdAt ?? 0) >= (subject.health.since ?? 0);
  return isLastRun ? { state: 'converged' } : undefined;
}
