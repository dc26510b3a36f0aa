import { governedPods } from '@/lib/kinds/networking/plugin-policies/plugin-policy';
import type { KindRow, OperatorTable } from '@/lib/kinds/operators/table';

const POLICY: Partial<KindRow> = {
  role: 'policy',
  statusOptional: true,
  card: ['spec.description'],
  computed: governedPods('`endpointSelector`, in `spec` and `specs`'),
  states: [{ condition: 'Valid=False', state: 'degraded', reason: 'Invalid' }],
};

export const CILIUM: OperatorTable = {
  groups: ['cilium.io'],
  category: 'networking',
  kinds: {
    CiliumNetworkPolicy: {
      ...POLICY,
      about:
        'A CiliumNetworkPolicy allows or denies traffic for pods in its namespace, by label, DNS name or HTTP request. A denial outweighs what any other policy allows.',
    },
    CiliumClusterwideNetworkPolicy: {
      ...POLICY,
      about:
        'A CiliumClusterwideNetworkPolicy allows or denies traffic for pods in any namespace, or for nodes. A denial outweighs what any other policy allows.',
      clusterScoped: true,
    },
  },
};
