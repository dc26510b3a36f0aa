// Which pods Cilium's and Calico's own policies apply to.
import type { Field } from '@/lib/k8s/field';
import { objectId, parseId, type KindKey } from '@/lib/k8s/identity';
import { NAMESPACE, POD, SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import type { Relationship, RuleContext, Summary } from '@/lib/kinds/definition';
import { namedIds } from '@/lib/kinds/targets';
import { calicoScopes } from './calico';
import { ciliumScopes } from './cilium';
import type { Endpoint, Scope } from './scope';

export const NAMESPACED_PLUGIN_POLICIES: readonly KindKey[] = [
  'cilium.io/CiliumNetworkPolicy',
  'projectcalico.org/NetworkPolicy',
  'crd.projectcalico.org/NetworkPolicy',
];
export const GLOBAL_PLUGIN_POLICIES: readonly KindKey[] = [
  'cilium.io/CiliumClusterwideNetworkPolicy',
  'projectcalico.org/GlobalNetworkPolicy',
  'crd.projectcalico.org/GlobalNetworkPolicy',
];

export function scopesOf({ group }: Summary, policy: Field): Scope[] {
  return group === 'cilium.io' ? ciliumScopes(policy) : calicoScopes(policy);
}

/** A pod, or the pod that a workload's template would make. */
export function endpointOf(subject: Summary, ctx: Pick<RuleContext, 'get'>): Endpoint {
  const namespace = subject.namespace ?? '';
  const [account = objectId(SERVICE_ACCOUNT, namespace, 'default')] = namedIds(subject, SERVICE_ACCOUNT);
  return {
    namespace,
    labels: subject.facts.templateLabels ?? subject.labels,
    serviceAccount: parseId(account).name,
    namespaceLabels: () => ctx.get(objectId(NAMESPACE, null, namespace))?.labels,
    serviceAccountLabels: () => ctx.get(account)?.labels,
  };
}

export function governedPods(declaredBy: string): Relationship {
  return {
    type: 'governs',
    to: [POD],
    declaredBy,
    isLocal: ({ namespace }) => namespace !== null,
    computed: (policy, ctx) =>
      scopesOf(policy, ctx.body(policy.id)).flatMap(({ field, required, selects }) =>
        ctx
          .list(POD, policy.namespace, required)
          .filter((pod) => selects(endpointOf(pod, ctx)))
          .map(({ id }) => ({ id, field })),
      ),
  };
}
