import type { Field } from '@/lib/k8s/field';
import { DEPLOYMENT, REPLICA_SET } from '@/lib/k8s/kind-keys';
import { conditionGap, conditionIs, conditionOf } from '@/lib/kinds/conditions';
import type { KindDefinition, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { agentBackends } from '@/lib/kinds/workloads/agents/agents';
import { livePods, healthByPods } from './by-pods';
import { replicaFailure } from './creation-failure';
import { byCreation } from './job-history';
import { healthOfCounts, replicaCounts, REPLICATED, unobserved } from './replicas';
import { SPEC_TEMPLATE } from './template/template';

export const deployment: KindDefinition = {
  ...REPLICATED,
  key: DEPLOYMENT,
  shortNames: ['deploy'],
  relationships: [...SPEC_TEMPLATE.relationships, agentBackends],
  health: (object) => unobserved(object) ?? health(object),
  healthInContext: (subject, ctx) => healthByPods(subject, ctx, currentPods(ctx)),
};

function health(object: Field): Health {
  const counts = replicaCounts(object);
  const updated = { field: object.get('status', 'updatedReplicas'), wanted: counts.wanted };
  const health = healthOfCounts({ ...counts, updated });
  const { gaps = [] } = health;
  const progress = conditionOf(object, 'Progressing');
  const failure = gaps.length > 0 ? replicaFailure(object) : undefined;
  if (failure) return { ...failure, gaps: [...gaps, ...(failure.gaps ?? [])] };
  if (object.get('spec', 'paused').isTrue) {
    return { state: 'suspended', reason: 'Rollout is paused', gaps, since: progress?.field.get('lastUpdateTime').time };
  }
  if (health.state === 'converged') return { ...health, since: convergedSince(object) };
  if (progress?.reason === 'ProgressDeadlineExceeded' && counts.wanted > 0) {
    const { reason, message, since } = progress;
    return { state: 'degraded', reason, detail: message, gaps: [...gaps, conditionGap(progress)], since };
  }
  // Scaling does not touch the Progressing condition, whose time is then that of the last rollout.
  const isRollout = progress !== undefined && progress.reason !== 'NewReplicaSetAvailable';
  const unavailable = conditionIs(object, 'Available', 'False');
  return { ...health, since: isRollout ? progress.field.get('lastUpdateTime').time : unavailable?.since };
}

function convergedSince(object: Field): number | undefined {
  const times = [
    conditionOf(object, 'Available')?.since,
    conditionOf(object, 'Progressing')?.field.get('lastUpdateTime').time,
  ];
  return Math.max(...times.map((time) => time ?? 0)) || undefined;
}

/** The pods of the newest ReplicaSet. Older pods may fail while the rollout that fixes them is healthy. */
export function currentPods(ctx: RuleContext): Summary[] {
  const newest = ctx
    .descendants()
    .filter(({ kindKey }) => kindKey === REPLICA_SET)
    .sort((a, b) => (a.facts.revision ?? 0) - (b.facts.revision ?? 0) || byCreation(a, b))
    .at(-1);
  return livePods(ctx).filter(({ owners }) => owners.some(({ name }) => name === newest?.name));
}
