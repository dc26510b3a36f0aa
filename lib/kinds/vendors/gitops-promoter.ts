import type { Field } from '@/lib/k8s/field';
import { compareStates } from '@/lib/k8s/state-counts';
import { conditionHealth, conditionIs, fieldGap, STALE } from '@/lib/kinds/conditions';
import type { KindDefinition } from '@/lib/kinds/definition';
import { genericHealth } from '@/lib/kinds/generic-health/generic';
import type { Health } from '@/lib/kinds/health';
import { phaseHealth } from './vendor-kind';

const GATE_PHASES = { success: 'converged', pending: 'progressing', failure: 'degraded' } as const;

/** An environment is done when the commit that is active there is the one proposed for it. */
function promotion(environment: Field): Health[] {
  const [proposed, active] = [environment.get('proposed', 'dry', 'sha'), environment.get('active', 'dry', 'sha')];
  if (!environment.get('proposed').exists || (proposed.string !== undefined && proposed.string === active.string))
    return [];
  return [{ state: 'progressing', reason: 'A change awaits promotion', gaps: [fieldGap(proposed, active, 'string')] }];
}

/** Argo's GitOps Promoter. Ready says only that it has reconciled; how a promotion stands is kept per environment. */
function health(object: Field): Health {
  const health = genericHealth(object);
  if (health.reason === STALE) return health;
  const ready = conditionIs(object, 'Ready', 'True');
  if (ready === undefined)
    return health.state === 'converged' ? { state: 'progressing', reason: 'Not yet ready' } : health;
  const status = object.get('status');
  const environments = status.get('environments').items('branch');
  const gates = environments.flatMap((each) => phaseHealth(each.get('phase'), GATE_PHASES) ?? []);
  const [worst] = [...gates, ...[status, ...environments].flatMap(promotion)].sort((a, b) =>
    compareStates(a.state, b.state),
  );
  // A promotion waits for checks and people, for as long as they take.
  return worst && worst.state !== 'converged' ? { ...worst, openEnded: true } : conditionHealth('converged', ready);
}

export function promoterKind(base: KindDefinition): KindDefinition {
  return { ...base, category: 'configuration', uncategorized: undefined, health };
}
