import { CONFIG_MAP } from '@/lib/k8s/kind-keys';
import type { KindRow, OperatorTable } from '@/lib/kinds/operators/table';

const POLICY: Partial<KindRow> = {
  role: 'policy',
  statusOptional: true,
  card: ['spec.rules[].name'],
  // The name may hold a variable.
  references: [{ path: 'spec.rules[].context[].configMap', to: [CONFIG_MAP], ifPresent: true }],
  // The status also holds generated rules, whose contents say nothing of its health.
  states: [
    { condition: 'Ready=True', state: 'converged' },
    { path: 'status.ready', is: ['true'], state: 'converged' },
  ],
};

export const KYVERNO: OperatorTable = {
  groups: ['kyverno.io'],
  category: 'security',
  kinds: {
    ClusterPolicy: {
      ...POLICY,
      about:
        'A ClusterPolicy has Kyverno check, change or generate objects in any namespace. A check either refuses a request or only reports it.',
      clusterScoped: true,
    },
    Policy: {
      ...POLICY,
      about:
        'A Policy has Kyverno check, change or generate objects in its own namespace. A check either refuses a request or only reports it.',
    },
    PolicyException: {
      about:
        "A PolicyException exempts some objects from named rules of Kyverno's policies. It has an effect only where Kyverno is set to honour exceptions.",
      statusOptional: true,
      card: ['spec.exceptions[].policyName'],
      references: [{ path: 'spec.exceptions[].policyName', to: ['ClusterPolicy'], ifPresent: true }],
    },
  },
};
