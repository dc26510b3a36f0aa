import { describe, expect, it } from 'vitest';
import { applied, conditions, minutesAgo, healthOfObject } from '@/lib/analysis/health/testing/objects';
import type { KubeObject } from '@/lib/k8s/identity';

const ALL_UP = 'replicas: 3, readyReplicas: 3, availableReplicas: 3';
const ownedBy = (kind: string, name: string, apiVersion = 'apps/v1') =>
  `ownerReferences: [{apiVersion: ${apiVersion}, kind: ${kind}, name: ${name}, uid: uid-${name}, controller: true}]`;
const health = (apiVersion: string, kind: string) => (spec: string, status: string, neighbours?: KubeObject[]) =>
  healthOfObject(apiVersion, kind, `metadata: {generation: 2}\nspec: {${spec}}\nstatus: {${status}}`, neighbours);

const podBody = (container: string, ready: string, metadata = '', spec = '') => `
metadata: {name: web-0, ${metadata}}
spec: {nodeName: n1, containers: [{name: app, image: "web:1", ${spec}}]}
status: {phase: Running, ${conditions(`Ready=${ready}`, minutesAgo(5))}, containerStatuses: [{name: app, ${container}}]}`;
const CRASHING =
  'restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}';
const RUNNING = `state: {running: {startedAt: ${minutesAgo(5)}}}`;

describe('a Deployment', () => {
  const deployment = health('apps/v1', 'Deployment');
  const replicaSet = (name: string, revision: number) =>
    applied(
      'apps/v1',
      'ReplicaSet',
      `metadata: {name: ${name}, annotations: {deployment.kubernetes.io/revision: "${revision}"}, ${ownedBy('Deployment', 'web')}}`,
    );

  it.each([
    ['replicas: 3', `${ALL_UP}, updatedReplicas: 3`, 'converged', undefined],
    ['replicas: 0', 'observedGeneration: 2', 'converged', undefined],
    ['replicas: 3', '', 'progressing', 'No controller has observed it'],
    ['replicas: 3', `${ALL_UP}, updatedReplicas: 3, observedGeneration: 1`, 'progressing', 'Status is stale'],
    ['replicas: 3', `${ALL_UP}, updatedReplicas: 1`, 'progressing', 'Rolling out: 1 of 3 updated'],
    ['replicas: 1', `${ALL_UP}, updatedReplicas: 3`, 'progressing', 'Scaling down from 3 to 1'],
    ['replicas: 3, paused: true', `${ALL_UP}, updatedReplicas: 1`, 'suspended', 'Rollout is paused'],
    [
      'replicas: 3',
      `replicas: 3, ${conditions('Progressing=False/ProgressDeadlineExceeded')}`,
      'degraded',
      'ProgressDeadlineExceeded',
    ],
  ])('with spec {%s} and status {%s} is %s', (spec, status, state, reason) => {
    const health = deployment(spec, status);
    expect([health.state, health.reason]).toEqual([state, reason]);
  });

  it('shows the replicas that it lacks', () => {
    expect(
      deployment('replicas: 5', 'replicas: 5, updatedReplicas: 5, readyReplicas: 3, availableReplicas: 3').gaps,
    ).toEqual([{ specField: 'spec.replicas', wanted: 5, statusField: 'status.readyReplicas', observed: 3 }]);
  });

  it('is not failed by the old pods that its rollout replaces, and shows their image', () => {
    const old = applied('v1', 'Pod', podBody(CRASHING, 'False', ownedBy('ReplicaSet', 'web-a')));
    const spec = 'replicas: 1, template: {spec: {containers: [{name: app, image: "web:2"}]}}';
    const health = deployment(spec, 'replicas: 2, updatedReplicas: 1', [
      replicaSet('web-a', 1),
      replicaSet('web-b', 2),
      old,
    ]);
    expect(health.state).toBe('progressing');
    expect(health.gaps).toContainEqual(expect.objectContaining({ wanted: 'web:2', observed: 'web:1' }));
    expect(deployment(spec, 'replicas: 1, updatedReplicas: 1', [replicaSet('web-a', 1), old]).state).toBe('degraded');
  });
});

describe('a StatefulSet', () => {
  const statefulSet = health('apps/v1', 'StatefulSet');
  const HALF_WAY = `${ALL_UP}, updatedReplicas: 1, currentRevision: a, updateRevision: b`;

  it.each([
    ['type: OnDelete', 'converged'],
    ['rollingUpdate: {partition: 2}', 'converged'],
    ['rollingUpdate: {partition: 1}', 'progressing'],
  ])('expects only what {%s} updates', (strategy, state) => {
    expect(statefulSet(`replicas: 3, updateStrategy: {${strategy}}`, HALF_WAY).state).toBe(state);
  });

  it('shows the two revisions of a rollout', () => {
    expect(statefulSet('replicas: 3', HALF_WAY).gaps).toContainEqual({
      specField: 'status.updateRevision',
      wanted: 'b',
      statusField: 'status.currentRevision',
      observed: 'a',
    });
  });

  it('is judged by its pods, having no deadline to trip', () => {
    const pod = applied('v1', 'Pod', podBody(CRASHING, 'False', ownedBy('StatefulSet', 'web')));
    expect(statefulSet('replicas: 1', 'replicas: 1', [pod])).toMatchObject({
      state: 'degraded',
      reason: 'CrashLoopBackOff',
      since: Date.parse(minutesAgo(5)),
    });
  });
});

const NODES = 'desiredNumberScheduled: 2, currentNumberScheduled: 2, numberReady: 2, numberAvailable: 2';
const SCALABLE = 'AbleToScale=True ScalingActive=True';

it.each([
  ['apps/v1', 'DaemonSet', '', `${NODES}, updatedNumberScheduled: 2`, 'converged'],
  ['apps/v1', 'DaemonSet', '', `${NODES}, updatedNumberScheduled: 1`, 'progressing'],
  ['apps/v1', 'DaemonSet', 'updateStrategy: {type: OnDelete}', NODES, 'converged'],
  ['apps/v1', 'DaemonSet', '', 'observedGeneration: 2, desiredNumberScheduled: 0', 'converged'],
  ['apps/v1', 'ReplicaSet', 'replicas: 3', ALL_UP, 'converged'],
  ['apps/v1', 'ReplicaSet', 'replicas: 3', conditions('ReplicaFailure=True/FailedCreate'), 'degraded'],
  ['v1', 'ReplicationController', 'replicas: 4', ALL_UP, 'progressing'],
  ['batch/v1', 'Job', '', conditions('Complete=True'), 'converged'],
  ['batch/v1', 'Job', '', conditions('Failed=True/BackoffLimitExceeded'), 'degraded'],
  ['batch/v1', 'Job', '', 'active: 1, failed: 2', 'progressing'],
  ['batch/v1', 'Job', 'suspend: true', '', 'suspended'],
  ['batch/v1', 'CronJob', '', '', 'converged'],
  ['batch/v1', 'CronJob', 'suspend: true', '', 'suspended'],
  ['batch/v1', 'CronJob', '', `lastScheduleTime: ${minutesAgo(5)}, lastSuccessfulTime: ${minutesAgo(4)}`, 'converged'],
  ['batch/v1', 'CronJob', '', `lastScheduleTime: ${minutesAgo(5)}`, 'unknown'],
  [
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
    '',
    `desiredReplicas: 2, currentReplicas: 2, ${conditions(`${SCALABLE} ScalingLimited=True`)}`,
    'converged',
  ],
  [
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
    '',
    `desiredReplicas: 4, currentReplicas: 2, ${conditions(SCALABLE)}`,
    'progressing',
  ],
  [
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
    '',
    conditions('ScalingActive=False/FailedGetResourceMetric'),
    'degraded',
  ],
  ['autoscaling/v2', 'HorizontalPodAutoscaler', '', conditions('ScalingActive=False/ScalingDisabled'), 'suspended'],
  ['autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', '', conditions('RecommendationProvided=True'), 'converged'],
  ['autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', '', conditions('ConfigUnsupported=True'), 'degraded'],
  ['policy/v1', 'PodDisruptionBudget', '', 'expectedPods: 1, currentHealthy: 1, desiredHealthy: 1', 'converged'],
  ['policy/v1', 'PodDisruptionBudget', '', 'expectedPods: 2, currentHealthy: 1, desiredHealthy: 2', 'progressing'],
  ['policy/v1', 'PodDisruptionBudget', '', 'observedGeneration: 1, expectedPods: 1, currentHealthy: 1', 'progressing'],
])('%s %s with spec {%s} and status {%s} is %s', (apiVersion, kind, spec, status, state) => {
  expect(health(apiVersion, kind)(spec, status).state).toBe(state);
});

it('a CronJob is as well as its last run', () => {
  const run = (name: string, minutes: number, result: string) =>
    applied(
      'batch/v1',
      'Job',
      `metadata: {name: ${name}, creationTimestamp: ${minutesAgo(minutes)}, ${ownedBy('CronJob', 'web', 'batch/v1')}}\nstatus: {${conditions(result)}}`,
    );
  const after = (...runs: KubeObject[]) => health('batch/v1', 'CronJob')('', '', runs).state;
  expect(after(run('a', 9, 'Complete=True'), run('b', 5, 'Failed=True'))).toBe('degraded');
  expect(after(run('a', 9, 'Failed=True'), run('b', 5, 'Complete=True'))).toBe('converged');
});

it.each([
  ['ready', podBody(`ready: true, ${RUNNING}`, 'True'), 'converged', undefined],
  ['completed', `status: {phase: Succeeded, ${conditions('Ready=False/PodCompleted')}}`, 'converged', 'Completed'],
  [
    'being created',
    podBody('state: {waiting: {reason: ContainerCreating}}', 'False'),
    'progressing',
    'ContainerCreating',
  ],
  ['crashing', podBody(CRASHING, 'False'), 'degraded', 'CrashLoopBackOff'],
  ['out of memory', podBody(CRASHING.replace('exitCode: 1', 'reason: OOMKilled'), 'False'), 'degraded', 'OOMKilled'],
  [
    'without its image',
    podBody('state: {waiting: {reason: ImagePullBackOff}}', 'False'),
    'degraded',
    'ImagePullBackOff',
  ],
  [
    'warming up',
    podBody(RUNNING, 'False', '', 'readinessProbe: {initialDelaySeconds: 600}'),
    'progressing',
    'Not ready yet',
  ],
  ['failing its probe', podBody(RUNNING, 'False', '', 'readinessProbe: {}'), 'degraded', 'Readiness probe failing'],
  [
    'unschedulable',
    `status: {phase: Pending, ${conditions('PodScheduled=False/Unschedulable')}}`,
    'degraded',
    'Unschedulable',
  ],
  ['gated', 'spec: {schedulingGates: [{name: queue}]}\nstatus: {phase: Pending}', 'suspended', 'Held by gate queue'],
  ['evicted', 'status: {phase: Failed, reason: Evicted}', 'degraded', 'Evicted'],
  ['out of touch', 'status: {phase: Unknown}', 'unknown', 'No word from its node'],
])('a pod that is %s', (_, body, state, reason) => {
  const health = healthOfObject('v1', 'Pod', body);
  expect([health.state, health.reason]).toEqual([state, reason]);
});
