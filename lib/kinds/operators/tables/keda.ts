import { CONFIG_MAP, DEPLOYMENT, SECRET, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { READY_DECIDES, type OperatorTable, type ReferenceRow, type StateRow } from '@/lib/kinds/operators/table';

const AUTHENTICATION: ReferenceRow = {
  path: 'spec.triggers[].authenticationRef',
  to: ['TriggerAuthentication', 'ClusterTriggerAuthentication'],
};

/** `Active=False` only says that there is no work at present. */
const STATES: StateRow[] = [
  { path: 'metadata.annotations["autoscaling.keda.sh/paused-replicas"]', state: 'suspended', reason: 'Paused' },
  { condition: 'Paused=True', state: 'suspended', reason: 'Paused' },
  { condition: 'Fallback=True', state: 'degraded' },
  { path: 'status.health.*.status', is: ['Failing'], state: 'degraded', reason: 'A trigger is failing' },
  ...READY_DECIDES,
];

export const KEDA: OperatorTable = {
  groups: ['keda.sh'],
  category: 'workloads',
  kinds: {
    ScaledObject: {
      about:
        'A ScaledObject has KEDA scale a workload by outside measures, such as the length of a queue. KEDA itself scales to and from zero, and leaves the rest to an autoscaler that it creates.',
      role: 'policy',
      card: ['spec.triggers[].type'],
      references: [
        { path: 'spec.scaleTargetRef', to: [DEPLOYMENT, STATEFUL_SET], otherKinds: 'allowed', type: 'scales' },
        AUTHENTICATION,
      ],
      states: STATES,
    },
    ScaledJob: {
      about:
        'A ScaledJob has KEDA start Jobs while there is work, such as messages in a queue. With no work it runs nothing, which is no fault.',
      card: ['spec.triggers[].type'],
      references: [AUTHENTICATION],
      states: STATES,
    },
    TriggerAuthentication: {
      about:
        'A TriggerAuthentication tells KEDA where to find the credentials for a trigger. Only triggers in its namespace can use it.',
      category: 'security',
      statusOptional: true,
      references: [
        { path: 'spec.secretTargetRef[]', to: [SECRET] },
        { path: 'spec.configMapTargetRef[]', to: [CONFIG_MAP] },
      ],
    },
    ClusterTriggerAuthentication: {
      about:
        "A ClusterTriggerAuthentication tells KEDA where to find credentials for triggers in any namespace. The Secrets that it names are in KEDA's own namespace.",
      category: 'security',
      clusterScoped: true,
      statusOptional: true,
    },
  },
};
