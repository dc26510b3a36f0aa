import { governedPods } from '@/lib/kinds/networking/plugin-policies/plugin-policy';
import type { KindRow, OperatorTable } from '@/lib/kinds/operators/table';

const POLICY: Partial<KindRow> = {
  role: 'policy',
  statusOptional: true,
  card: ['spec.selector'],
  computed: governedPods('`spec.selector`, with the selectors of namespaces and service accounts'),
};

export const CALICO: OperatorTable = {
  groups: ['projectcalico.org', 'crd.projectcalico.org'],
  category: 'networking',
  kinds: {
    NetworkPolicy: {
      ...POLICY,
      about:
        "Calico's NetworkPolicy allows or denies traffic for pods in its namespace. Policies are tried in order, and the first rule that allows or denies decides.",
    },
    GlobalNetworkPolicy: {
      ...POLICY,
      about:
        'A GlobalNetworkPolicy has Calico allow or deny traffic for pods in any namespace, or for hosts. Policies are tried in order, and the first rule that allows or denies decides.',
      clusterScoped: true,
    },
  },
};
