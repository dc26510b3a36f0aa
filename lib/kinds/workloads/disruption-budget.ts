import type { Field } from '@/lib/k8s/field';
import { POD } from '@/lib/k8s/kind-keys';
import { labelSelector } from '@/lib/k8s/selector';
import { counted } from '@/lib/k8s/text';
import { awaitingController, conditionIs, conditionHealth, countGap, staleStatus } from '@/lib/kinds/conditions';
import type { KindDefinition } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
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
        // The empty selector took no pod in v1beta1, and takes them all in v1.
        const takesNone =
          !field.exists || (selector.length === 0 && object.get('apiVersion').string === 'policy/v1beta1');
        return takesNone ? [] : [{ kind: POD, namespace, selector, field: field.path }];
      },
    },
  ],
  health: (object) => (isObserved(object) ? (staleStatus(object) ?? health(object)) : awaitingController(object)),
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
