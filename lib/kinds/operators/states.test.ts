import { expect, it } from 'vitest';
import { conditions as c, healthOfObject, minutesAgo } from '@/lib/analysis/health/testing/objects';
import { inspect } from '@/lib/kinds/testing/fixture';

const [SCALED, PG, VM] = ['keda.sh/ScaledObject', 'postgresql.cnpg.io/Cluster', 'kubevirt.io/VirtualMachine'];
const [RABBIT, CLONES] = ['rabbitmq.com/RabbitmqCluster', 'apps.kruise.io/CloneSet'];
const SUBSCRIPTION = 'operators.coreos.com/Subscription';
const HEALTHY = 'phase: Cluster in healthy state, readyInstances: 2';
const CLONED = 'replicas: 4, readyReplicas: 4, updatedReplicas: 1, updatedReadyReplicas: 1';
const annotated = (pair: string): string => `metadata: {annotations: {${pair}}}`;

/** The kind, the rest of the object, its status, and its state. "running" is progress with no deadline. */
it.each([
  ['traefik.io/IngressRoute', 'spec: {routes: []}', '', 'static'],
  [SCALED, '', c('Ready=True Active=False/ScalerNotActive Fallback=False Paused=Unknown'), 'converged'],
  [SCALED, '', c('Ready=True Fallback=True/FallbackExists'), 'degraded'],
  [SCALED, '', `health: {s0: {status: Failing}}, ${c('Ready=True')}`, 'degraded'],
  [SCALED, annotated('autoscaling.keda.sh/paused-replicas: "0"'), c('Ready=False'), 'suspended'],
  [SCALED, annotated('autoscaling.keda.sh/paused: "true"'), c('Ready=True'), 'suspended'],
  [SCALED, annotated('autoscaling.keda.sh/paused: "false"'), c('Ready=True'), 'converged'],
  ['external-secrets.io/ExternalSecret', '', c('Ready=False/SecretSyncedError'), 'degraded'],
  ['bitnami.com/SealedSecret', '', c('Synced=False'), 'degraded'],
  ['bitnami.com/SealedSecret', 'spec: {}', '', 'static'],
  [PG, 'spec: {instances: 2}', `${HEALTHY}, ${c('Ready=True LastBackupSucceeded=False/BackupStarted')}`, 'converged'],
  [PG, '', `${HEALTHY}, ${c('Ready=True ContinuousArchiving=False/ContinuousArchivingFailing')}`, 'degraded'],
  [PG, '', `${HEALTHY}, ${c('Ready=True LastBackupSucceeded=False/LastBackupFailed')}`, 'degraded'],
  [PG, 'spec: {instances: 3}', HEALTHY, 'progressing'],
  [PG, '', 'phase: Cluster is unrecoverable and needs manual intervention', 'degraded'],
  [PG, annotated('cnpg.io/hibernation: "on"'), c('Ready=False ContinuousArchiving=False'), 'suspended'],
  [PG, annotated('cnpg.io/fencedInstances: "[]"'), HEALTHY, 'converged'],
  [PG, '', 'phase: Invalid cluster definition', 'degraded'],
  ['postgresql.cnpg.io/Pooler', '', 'instances: 1, phase: failed', 'degraded'],
  ['karpenter.sh/NodeClaim', '', c('Launched=Unknown/AwaitingReconciliation Ready=Unknown'), 'progressing'],
  ['karpenter.sh/NodeClaim', '', c('Launched=Unknown/Unauthorized Ready=Unknown'), 'degraded'],
  ['operators.coreos.com/OperatorGroup', '', c('OperatorGroupServiceAccount=True/ServiceAccountNotFound'), 'degraded'],
  ['kafka.strimzi.io/KafkaRebalance', '', c('Stopped=True'), 'suspended'],
  ['kafka.strimzi.io/Kafka', '', c('Warning=True/KafkaStorage Ready=True'), 'converged'],
  ['kafka.strimzi.io/Kafka', annotated('strimzi.io/pause-reconciliation: "true"'), c('NotReady=True'), 'suspended'],
  ['kafka.strimzi.io/KafkaNodePool', 'spec: {replicas: 3}', 'replicas: 3, conditions: []', 'static'],
  [
    'kafka.strimzi.io/KafkaConnector',
    '',
    `connectorStatus: {tasks: [{state: FAILED}]}, ${c('Ready=True')}`,
    'degraded',
  ],
  ['kafka.strimzi.io/KafkaConnector', 'spec: {state: stopped}', c('Ready=True'), 'suspended'],
  [RABBIT, '', c('AllReplicasReady=True ClusterAvailable=True NoWarnings=False ReconcileSuccess=True'), 'converged'],
  [RABBIT, '', c('AllReplicasReady=True ReconcileSuccess=False/Error'), 'degraded'],
  [RABBIT, '', c('AllReplicasReady=True ReconcileSuccess=Unknown/Initialising'), 'progressing'],
  [
    CLONES,
    'spec: {replicas: 4, updateStrategy: {partition: 100%}}',
    'readyReplicas: 4, updatedReplicas: 0',
    'converged',
  ],
  [RABBIT, 'spec: {replicas: 0}', c('ClusterAvailable=False/NoEndpointsAvailable'), 'suspended'],
  ['karpenter.sh/NodePool', '', c('Ready=True NodeRegistrationHealthy=Unknown'), 'converged'],
  ['karpenter.sh/NodeClaim', '', c('Ready=True Drifted=True'), 'converged'],
  ['kyverno.io/ClusterPolicy', '', c('Ready=False/Failed'), 'degraded'],
  ['velero.io/Backup', '', 'phase: PartiallyFailed', 'degraded'],
  ['velero.io/Backup', '', 'phase: InProgress', 'running'],
  ['velero.io/BackupStorageLocation', '', 'phase: Unavailable', 'degraded'],
  ['velero.io/Schedule', 'spec: {paused: true}', 'phase: Enabled', 'suspended'],
  ['serving.knative.dev/Revision', '', c('Ready=True Active=False/NoTraffic'), 'converged'],
  [
    'serving.knative.dev/Service',
    'metadata: {generation: 2}',
    `observedGeneration: 1, ${c('Ready=False')}`,
    'progressing',
  ],
  [
    'autoscaling.internal.knative.dev/PodAutoscaler',
    '',
    c('Ready=False/NoTraffic Active=False/NoTraffic'),
    'suspended',
  ],
  ['flagger.app/Canary', '', 'phase: Initialized', 'converged'],
  ['flagger.app/Canary', '', 'phase: Progressing, failedChecks: 1', 'running'],
  ['flagger.app/Canary', '', 'phase: WaitingPromotion', 'suspended'],
  [
    VM,
    'metadata: {generation: 3}',
    `observedGeneration: 1, printableStatus: Stopped, ${c('Ready=False')}`,
    'suspended',
  ],
  [VM, 'metadata: {generation: 3}', `observedGeneration: 1, printableStatus: Running, ${c('Ready=True')}`, 'running'],
  [VM, '', 'printableStatus: ErrorPvcNotFound', 'degraded'],
  ['kubevirt.io/VirtualMachineInstance', '', `phase: Running, ${c('Ready=True LiveMigratable=False')}`, 'converged'],
  ['cdi.kubevirt.io/DataVolume', '', `phase: WaitForFirstConsumer, ${c('Ready=False')}`, 'suspended'],
  [CLONES, 'spec: {replicas: 4, updateStrategy: {partition: 3}}', `${CLONED}, expectedUpdatedReplicas: 1`, 'converged'],
  [
    CLONES,
    'spec: {replicas: 4, updateStrategy: {partition: 1}}',
    `${CLONED}, expectedUpdatedReplicas: 3`,
    'progressing',
  ],
  [CLONES, 'spec: {replicas: 4, updateStrategy: {paused: true}}', CLONED, 'suspended'],
  ['argoproj.io/Workflow', '', 'phase: Succeeded, nodes: {first-try: {phase: Failed}}', 'converged'],
  ['argoproj.io/Workflow', 'spec: {shutdown: Terminate}', 'phase: Failed', 'suspended'],
  ['argoproj.io/CronWorkflow', '', 'phase: Active, failed: 3', 'converged'],
  ['cilium.io/CiliumNetworkPolicy', '', c('Valid=False'), 'degraded'],
  ['route.openshift.io/Route', '', `ingress: [{${c('Admitted=True')}}]`, 'converged'],
  ['route.openshift.io/Route', '', `ingress: [{${c('Admitted=False/HostAlreadyClaimed')}}]`, 'degraded'],
  [SUBSCRIPTION, '', `state: UpgradePending, ${c('InstallPlanPending=True/RequiresApproval')}`, 'suspended'],
  [SUBSCRIPTION, '', `state: AtLatestKnown, ${c('ResolutionFailed=True')}`, 'degraded'],
  ['operators.coreos.com/ClusterServiceVersion', '', 'phase: Succeeded, conditions: [{phase: Failed}]', 'converged'],
])('%s with {%s} and status {%s} is %s', (key, rest, status, expected) => {
  const [group = '', kind = ''] = key.split('/');
  const { state, openEnded } = healthOfObject(`${group}/v1`, kind, `${rest}\nstatus: {${status}}`);
  expect(state === 'progressing' && openEnded ? 'running' : state).toBe(expected);
});

it.each([
  ['nightly', 5, 'static'],
  ['nightly', 500, 'degraded'],
  ['weekly', 5, 'degraded'],
])('a failed nightly backup, beside a %s one that succeeded %d minutes ago, is %s', (schedule, age, state) => {
  const backup = (of: string, minutes: number, phase: string): string =>
    `{labels: {velero.io/schedule-name: ${of}}, metadata: {creationTimestamp: "${minutesAgo(minutes)}"}, status: {phase: ${phase}}}`;
  const yaml = `velero.io/Backup a: ${backup('nightly', 60, 'Failed')}\nvelero.io/Backup b: ${backup(schedule, age, 'Completed')}`;
  expect(inspect(yaml).state).toBe(state);
});
