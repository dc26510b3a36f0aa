import { DAEMON_SET, DEPLOYMENT, HPA } from '@/lib/k8s/kind-keys';
import { INGRESS } from '@/lib/kinds/networking/keys';
import { phases, type OperatorTable } from '@/lib/kinds/operators/table';

export const FLAGGER: OperatorTable = {
  groups: ['flagger.app'],
  category: 'workloads',
  kinds: {
    Canary: {
      about:
        'A Canary has Flagger release each change to a workload in steps, and roll it back if its metrics fail. Between releases a primary copy serves, and the workload itself is kept at zero.',
      role: 'policy',
      references: [
        { path: 'spec.targetRef', to: [DEPLOYMENT, DAEMON_SET], otherKinds: 'allowed', type: 'scales' },
        { path: 'spec.autoscalerRef', to: [HPA, 'keda.sh/ScaledObject'] },
        { path: 'spec.ingressRef', to: [INGRESS] },
        { path: 'spec.analysis.metrics[].templateRef', to: ['MetricTemplate'] },
        { path: 'spec.analysis.alerts[].providerRef', to: ['AlertProvider'] },
      ],
      states: [
        { condition: 'Promoted=False/Failed', state: 'degraded' },
        ...phases('status.phase', {
          converged: ['Initialized', 'Succeeded'],
          degraded: ['Failed'],
          suspended: ['Waiting', 'WaitingPromotion'],
          // Flagger enforces the deadline of an analysis itself.
          running: ['Progressing', 'Promoting', 'Finalising'],
          progressing: ['Initializing'],
        }),
      ],
    },
    MetricTemplate: {
      about:
        'A MetricTemplate is a query by which Flagger judges a release. A Canary gives the range that its result must stay in.',
      category: 'observability',
      card: ['spec.provider.type'],
      statusOptional: true,
    },
    AlertProvider: {
      about:
        'An AlertProvider is a chat service to which Flagger reports releases. Each Canary chooses which severities it sends there.',
      category: 'observability',
      card: ['spec.type'],
      statusOptional: true,
    },
  },
};
