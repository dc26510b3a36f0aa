import type { StatusGap } from '@/lib/k8s/wire';
import type { RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { isRunningPod } from '@/lib/kinds/targets';
import { creationFailure } from './creation-failure';
import { podHealth } from './pod/health-in-context';
import { ROLLING_OUT } from './replicas';

/** The workload's pods that are neither finished nor terminating. */
export function livePods(ctx: RuleContext): Summary[] {
  return ctx.descendants().filter((each) => isRunningPod(each) && each.health.state !== 'terminating');
}

/**
 * Refines a workload's health from its pods, since its own status reports failing pods only after ten minutes, or
 * never. `current` holds the pods of the current spec.
 */
export function healthByPods(workload: Summary, ctx: RuleContext, current: Summary[] = livePods(ctx)): Health {
  const own = workload.health;
  const isStale = own.gaps?.some(({ specField }) => specField === 'metadata.generation');
  if (isStale || own.fault || workload.facts.dormant || workload.facts.wantsNoPods) return own;
  const unsettled = current
    .map((pod) => ({ pod, health: podHealth(pod, ctx) }))
    .filter(({ health }) => health.state !== 'converged')
    .sort((a, b) => (a.health.since ?? 0) - (b.health.since ?? 0));
  const gaps = own.gaps && [...own.gaps, ...imageGap(workload, ctx)];

  const failing = unsettled.filter(({ health }) => health.state === 'degraded');
  if (failing[0]) {
    const { pod, health } = failing[0];
    const which = failing.length === 1 ? `Pod ${pod.name}` : `${failing.length} pods are failing. Pod ${pod.name}`;
    const detail = `${which}: ${health.detail ?? health.reason ?? 'degraded'}`;
    const fault = health.fault && { ...health.fault, via: pod.id };
    return { state: 'degraded', reason: health.reason, detail, gaps, since: health.since, fault };
  }
  if (own.state !== 'progressing') return { ...own, gaps };
  return { ...own, gaps, since: own.since ?? unsettled[0]?.health.since, ...creationFailure(workload, ctx) };
}

/** Only during a rollout. At other times a different image comes from mutating admission, such as a registry mirror. */
function imageGap({ health, facts: { images: wanted = [] } }: Summary, ctx: RuleContext): StatusGap[] {
  if (!health.reason?.startsWith(ROLLING_OUT)) return [];
  const outdated = livePods(ctx).find(({ facts: { images = [] } }) => wanted.some((image) => !images.includes(image)));
  if (outdated === undefined) return [];
  return [
    {
      specField: 'spec.template.spec.containers[*].image',
      wanted: wanted.join(', '),
      statusField: `Pod ${outdated.name}: spec.containers[*].image`,
      observed: outdated.facts.images?.join(', ') ?? null,
    },
  ];
}
