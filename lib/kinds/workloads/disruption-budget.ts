import type { Field } from '@/lib/k8s/field';
import { DAEMON_SET, DEPLOYMENT, POD, REPLICA_SET, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { labelSelector, matches } from '@/lib/k8s/selector';
import { counted } from '@/lib/k8s/text';
import { awaitingController, conditionIs, conditionHealth, countGap, staleStatus } from '@/lib/kinds/conditions';
import type { KindDefinition, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { selectorOf } from '@/lib/kinds/targets';
import { isObserved } from './replicas';

export const disruptionBudget: KindDefinition = {
  key: 'policy/PodDisruptionBudget',
  category: 'workloads',
  namespaced: true,
  shortNames: ['pdb'],
  role: 'policy',
  relationships: [
    {
      type: 'governs',
      to: [POD],
      declaredBy: '`spec.selector`',
      declared: (object, { namespace }) => {
        const field = object.get('spec', 'selector');
        const selector = labelSelector(field);
        // An empty selector matches no pods in v1beta1, and all pods in v1.
        const takesNone =
          !field.exists || (selector.length === 0 && object.get('apiVersion').string === 'policy/v1beta1');
        return takesNone ? [] : [{ kind: POD, namespace, selector, field: field.path }];
      },
    },
  ],
  health: (object) => (isObserved(object) ? (staleStatus(object) ?? health(object)) : awaitingController(object)),
  healthInContext: selectsNothing,
  describe: (object) => {
    const least = object.get('spec', 'minAvailable').intOrString;
    const most = object.get('spec', 'maxUnavailable').intOrString ?? 0;
    const rule = least === undefined ? `At most ${most} down` : `At least ${least} up`;
    const allowed = object.get('status', 'disruptionsAllowed').number ?? 0;
    return isObserved(object) ? `${rule} · ${counted(allowed, 'eviction')} allowed` : rule;
  },
};

/** A budget that allows no eviction is still met, and so is one whose workload is scaled to zero. */
function health(object: Field): Health {
  const blocked = conditionIs(object, 'DisruptionAllowed', 'False');
  if (blocked?.reason === 'SyncFailed') return conditionHealth('degraded', blocked);
  const status = object.get('status');
  const [healthy, wanted] = [status.get('currentHealthy'), status.get('desiredHealthy').number ?? 0];
  if (!status.get('expectedPods').number || (healthy.number ?? 0) >= wanted) return { state: 'converged' };
  const reason = `${healthy.number ?? 0} of the ${counted(wanted, 'pod')} it needs ${wanted === 1 ? 'is' : 'are'} healthy`;
  return { state: 'progressing', reason, gaps: countGap('status.desiredHealthy', wanted, healthy) };
}

/** A budget that wants pods protects nothing if its selector fits no pod and no workload. */
function selectsNothing(budget: Summary, ctx: RuleContext): Health | undefined {
  const { id, namespace, owners, health } = budget;
  const target = selectorOf(budget);
  // An operator may keep a budget for a role that no pod has at present.
  if (target === undefined || health.state !== 'converged' || owners.length > 0) return undefined;
  if (![POD, DEPLOYMENT].every((kind) => ctx.covers(kind, namespace)) || ctx.targets(target).length > 0)
    return undefined;
  const object = ctx.body(id);
  const wanted = object.get('status', 'desiredHealthy').number ?? 0;
  const workloads = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET].flatMap((kind) => ctx.list(kind, namespace));
  if (wanted === 0 || workloads.some(({ facts }) => matches(target.selector, facts.templateLabels ?? {})))
    return undefined;
  return {
    state: 'progressing',
    reason: 'Selects no pods',
    gaps: countGap('status.desiredHealthy', wanted, object.get('status', 'currentHealthy')),
    since: conditionIs(object, 'DisruptionAllowed', 'False')?.since ?? budget.createdAt,
  };
}
