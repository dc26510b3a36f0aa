import { CRON_JOB, JOB } from '@/lib/k8s/kind-keys';
import { compareText } from '@/lib/k8s/text';
import type { RuleContext, Summary } from '@/lib/kinds/definition';

/** Timestamps are whole seconds; a CronJob's Jobs have their scheduled time in their names. */
export function byCreation(a: Summary, b: Summary): number {
  return (a.createdAt ?? 0) - (b.createdAt ?? 0) || compareText(a.name, b.name);
}

/** Whether the Job's CronJob has run again since. The later Job may already have been cleaned up. */
export function isSuperseded(job: Summary, ctx: RuleContext): boolean {
  const owner = job.owners.find(({ kind }) => kind === CRON_JOB);
  if (owner === undefined) return false;
  const lastSuccess = ctx.owners(job).find(({ kindKey }) => kindKey === CRON_JOB)?.facts.lastSuccess;
  if (lastSuccess !== undefined && lastSuccess > (job.health.since ?? job.createdAt ?? Infinity)) return true;
  const isSibling = ({ owners }: Summary): boolean =>
    owners.some(({ kind, name }) => kind === CRON_JOB && name === owner.name);
  return ctx.list(JOB, job.namespace).some((other) => isSibling(other) && byCreation(other, job) > 0);
}
