import { DEPLOYMENT, SERVICE, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { phases, type OperatorTable, type StateRow } from '@/lib/kinds/operators/table';

const paused = (path: string): StateRow => ({ path, is: ['true'], state: 'suspended', reason: 'Paused' });
const FAILURES: StateRow[] = [
  { condition: 'FailedScale=True', state: 'degraded' },
  { condition: 'FailedUpdate=True', state: 'degraded' },
];

export const OPENKRUISE: OperatorTable = {
  groups: ['apps.kruise.io'],
  category: 'workloads',
  kinds: {
    CloneSet: {
      about:
        'A CloneSet keeps a number of like pods running, and can update them in place. A partition holds some of them at the old revision on purpose.',
      states: [
        paused('spec.updateStrategy.paused'),
        ...FAILURES,
        { condition: 'Progressing=False/ProgressDeadlineExceeded', state: 'degraded' },
        // The controller subtracts the partition from this count, so `counts` below decides the health.
        { path: 'status.expectedUpdatedReplicas', state: 'converged' },
        // That count is left out when the partition holds every pod back.
        { path: 'spec.updateStrategy.partition', is: /^[1-9]/, state: 'converged' },
      ],
      counts: [
        ['status.readyReplicas', 'spec.replicas'],
        ['status.updatedReadyReplicas', 'status.expectedUpdatedReplicas'],
      ],
    },
    StatefulSet: {
      about:
        "OpenKruise's StatefulSet gives each pod a lasting name and storage, as the built-in kind does. It can also update pods in place, and several at a time.",
      references: [{ path: 'spec.serviceName', to: [SERVICE], optional: true }],
      states: [paused('spec.updateStrategy.rollingUpdate.paused')],
    },
    DaemonSet: {
      about:
        "OpenKruise's DaemonSet runs a pod on each node, as the built-in kind does. Its update can be paused, or limited to some of the nodes.",
      states: [
        paused('spec.updateStrategy.rollingUpdate.paused'),
        // With a selector, the other nodes keep their old pods on purpose.
        { path: 'spec.updateStrategy.rollingUpdate.selector.matchLabels.*', state: 'converged' },
      ],
      counts: [['status.numberReady', 'status.desiredNumberScheduled']],
    },
    SidecarSet: {
      about:
        'A SidecarSet adds containers to the pods that it selects, as they are created. It can update those containers without restarting the others.',
      clusterScoped: true,
      card: ['spec.containers[].name'],
      states: [paused('spec.updateStrategy.paused'), { path: 'status.matchedPods', state: 'converged' }],
      counts: [['status.readyPods', 'status.matchedPods']],
    },
    BroadcastJob: {
      about: 'A BroadcastJob runs a pod to completion on every node. It may be set to stay, and run on new nodes too.',
      states: phases('status.phase', {
        converged: ['completed'],
        degraded: ['failed'],
        suspended: ['paused'],
        running: ['running'],
      }),
    },
    AdvancedCronJob: {
      about: 'An AdvancedCronJob starts a Job or a BroadcastJob at set times. Each of those reports its own result.',
      statusOptional: true,
    },
  },
};

export const OPENKRUISE_ROLLOUTS: OperatorTable = {
  groups: ['rollouts.kruise.io'],
  category: 'workloads',
  kinds: {
    Rollout: {
      about:
        "OpenKruise's Rollout releases each change to an existing workload in steps. A step may wait until someone approves it.",
      role: 'policy',
      references: ['spec.workloadRef', 'spec.objectRef.workloadRef'].map((path) => ({
        path,
        to: [DEPLOYMENT, STATEFUL_SET],
        otherKinds: 'allowed',
        type: 'governs',
      })),
      states: [
        paused('spec.strategy.paused'),
        ...phases('status[?(@.phase=="Progressing")].*.currentStepState', { suspended: ['StepPaused'] }),
        { condition: 'Succeeded=False', state: 'degraded' },
        ...phases('status.phase', {
          converged: ['Healthy'],
          suspended: ['Disabled'],
          running: ['Progressing'],
          progressing: ['Initial', 'Disabling'],
        }),
      ],
    },
  },
};
