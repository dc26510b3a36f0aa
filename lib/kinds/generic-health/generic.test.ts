import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { conditions, healthOfObject } from '@/lib/analysis/health/testing/objects';
import { Field } from '@/lib/k8s/field';
import type { Json } from '@/lib/k8s/json';
import { clusterOf } from '@/lib/testing/cluster';
import { genericHealth } from './generic';

const widget = (body: string) => healthOfObject('example.com/v1', 'Widget', body);
const status = (text: string, spec = '') => widget(`spec: {${spec}}\nstatus: {${text}}`);

describe('healthy parts', () => {
  const parent = (list: string) => `{${conditions(list)}}`;

  it.each([
    [`parents: [${parent('Accepted=True')}, ${parent('Accepted=True')}]`, 'converged'],
    [`parents: [${parent('Accepted=True')}, ${parent('Frobnicated=True')}]`, 'unknown'],
    [`${conditions('Degraded=False')}, sources: [{healthy: true}]`, 'unknown'],
    [`${conditions('Ready=True')}, parents: [${parent('Frobnicated=True')}]`, 'converged'],
  ])('do not make up for conditions that show no health: %s is %s', (text, state) => {
    expect(status(text).state).toBe(state);
  });
});

describe('pools', () => {
  it.each([
    ['workerGroups: [{replicas: 2}, {size: 2}]', 'progressing'],
    ['workerGroups: [{replicas: 2}, {replicas: 1}]', 'converged'],
    ['workerGroups: [{replicas: 4}, {min: 1}]', 'converged'],
    ['diskPools: [{count: 9}]', 'converged'],
  ])('three ready workers of %s are %s', (spec, state) => {
    expect(status('phase: Ready, readyWorkers: 3', spec).state).toBe(state);
  });
});

describe('conditions', () => {
  it.each([
    ['Ready=True', 'converged'],
    ['example.com/ready=True', 'converged'],
    ['Ready=False/Creating', 'progressing'],
    ['Ready=False/WaitingForMissingSecret', 'progressing'],
    ['Ready=False/StatefulSetNotReady', 'progressing'],
    ['Ready=False', 'progressing'],
    ['Ready=Unknown', 'progressing'],
    ['Ready=False/UpdateFailed', 'degraded'],
    ['Ready=False/SecretNotFound', 'degraded'],
    ['Ready=False/Gremlins', 'degraded'],
    ['Ready=False/ScaledToZero', 'suspended'],
    ['Ready=False/PoweredOff', 'suspended'],
    ['Ready=False/ShutDown', 'suspended'],
    ['Ready=False/UnexpectedShutdown', 'degraded'],
    ['Ready=False/Gremlins Reconciling=True', 'progressing'],
    ['Ready=False/SecretNotFound Reconciling=True/ProgressingWithRetry', 'degraded'],
    ['Ready=True MemoryPressure=False', 'converged'],
    ['Ready=True MemoryPressure=True', 'degraded'],
    ['Ready=True Frobnicated=False', 'converged'],
    ['Frobnicated=False', 'unknown'],
    ['Frobnicated=True', 'unknown'],
    ['Ready=True Active=False/NoTraffic', 'converged'],
    ['Ready=True Upgradeable=False/UnsupportedConfig', 'converged'],
    ['Ready=True Degraded=False/NoErrors Progressing=False/AsExpected', 'converged'],
    ['Ready=True Synced=False/ReconcileError', 'degraded'],
    ['Ready=True Synced=False/ReconcilePaused', 'suspended'],
    ['Ready=True Paused=False/NotPaused', 'converged'],
    ['Ready=True Stalled=True', 'degraded'],
    ['NotReady=True/Creating', 'progressing'],
    ['NotReady=True/Gremlins', 'degraded'],
    ['Available=True Progressing=True/NewReplicaSetAvailable', 'converged'],
    ['Available=True Progressing=True/ReplicaSetUpdated', 'progressing'],
    ['Available=True Progressing=False/ProgressDeadlineExceeded', 'degraded'],
    ['Complete=True/JobFailed', 'degraded'],
    ['Initialized=True', 'progressing'],
    ['Ready=False/Failed Ready=True', 'converged'],
  ])('%s is %s', (list, state) => {
    expect(status(conditions(list)).state).toBe(state);
  });

  it('gives the reason, message, gap and time of the deciding one', () => {
    const ready = `{type: Ready, status: "False", reason: DiskFailed, message: No disk., lastTransitionTime: 2026-01-01T10:00:00Z}`;
    expect(status(`conditions: [${ready}]`)).toEqual({
      state: 'degraded',
      reason: 'DiskFailed',
      detail: 'No disk.',
      gaps: [
        { specField: 'spec', wanted: 'True', statusField: 'status.conditions[type=Ready].status', observed: 'False' },
      ],
      since: Date.parse('2026-01-01T10:00:00Z'),
    });
  });
});

describe('fields', () => {
  it.each([
    ['phase: Running', '', 'converged'],
    ['state: RECONCILING', '', 'progressing'],
    ['phase: ScalingComplete', '', 'converged'],
    ['phase: PartiallyFailed', '', 'degraded'],
    ['phase: Hibernated', '', 'suspended'],
    ['phase: Zorbing, replicas: 1, readyReplicas: 1', '', 'unknown'],
    ['phase: Ready, lastBackupStatus: Failed', '', 'converged'],
    ['phase: Ready, errorMessage: no disk', '', 'degraded'],
    ['phase: Ready, error: ""', '', 'converged'],
    ['phase: Ready, engine: {health: HEALTH_WARN}', '', 'degraded'],
    ['members: [{name: a, state: Online}, {name: b, state: Crashed}]', '', 'degraded'],
    [`parents: [{${conditions('Accepted=True')}}]`, '', 'converged'],
    ['ready: true', '', 'converged'],
    ['ready: false', '', 'progressing'],
    ['healthy: false', '', 'degraded'],
    ['readyReplicas: 3', 'replicas: 3', 'converged'],
    ['phase: Running, readyReplicas: 2', 'replicas: 3', 'progressing'],
    ['readyReplicas: 3, updatedReplicas: 1', 'replicas: 3', 'progressing'],
    ['readyReplicas: 3, updatedReplicas: 1', 'replicas: 3, updateStrategy: {type: OnDelete}', 'converged'],
    ['replicas: 3', 'replicas: 3', 'progressing'],
    ['phase: Running, workersReady: 1/2', '', 'progressing'],
    ['phase: Ready, version: 1.2.3', 'version: 1.3.0', 'progressing'],
    ['phase: Ready, version: 1.3.0-r2', 'version: v1.3.0', 'converged'],
    ['phase: Failed', 'suspend: true', 'suspended'],
    ['url: "https://example.com"', '', 'unknown'],
  ])('status {%s} with spec {%s} is %s', (text, spec, state) => {
    expect(status(text, spec).state).toBe(state);
  });

  it('names both sides of a count', () => {
    expect(status('readyReplicas: 3', 'replicas: 5')).toMatchObject({
      reason: '3 of 5 ready',
      gaps: [{ specField: 'spec.replicas', wanted: 5, statusField: 'status.readyReplicas', observed: 3 }],
    });
  });

  it('takes Running as unfinished for a kind that runs to an end', () => {
    expect(healthOfObject('example.com/v1', 'TestRun', 'status: {phase: Running}')).toMatchObject({
      state: 'progressing',
      openEnded: true,
    });
  });
});

describe('generations', () => {
  const at = (text: string) => widget(`metadata: {generation: 8}\nstatus: {${text}}`);

  it.each(['7', '"7"'])('a status of generation %s is stale, whatever it says', (observed) => {
    expect(at(`observedGeneration: ${observed}, ${conditions('Ready=True')}`)).toMatchObject({
      state: 'progressing',
      reason: 'Status is stale',
      gaps: [{ specField: 'metadata.generation', wanted: 8, statusField: 'status.observedGeneration', observed: 7 }],
    });
  });

  it('does not order a hash', () => {
    expect(at(`observedGeneration: 5b9f9dd6c6, ${conditions('Ready=True')}`).state).toBe('converged');
  });

  it.each([
    ['Ready=True@7', 'progressing'],
    ['Ready=False/Failed@7', 'progressing'],
    ['Ready=True@8 Degraded=True@7', 'converged'],
  ])('a stale condition proves nothing: %s is %s', (list, state) => {
    expect(at(`observedGeneration: 8, ${conditions(list)}`).state).toBe(state);
  });
});

describe('an object with no status', () => {
  const ID = 'example.com/Cactus/shop/a';
  const CACTUS = '{apiVersion: example.com/v1, kind: Cactus, metadata: {name: a, namespace: shop}, spec: {size: 1}}';
  const crd = (version: string) => `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: cacti.example.com}
spec: {group: example.com, names: {kind: Cactus}, versions: [{name: v1, storage: true, ${version}}]}`;

  it.each([
    ['served: true', 'static'],
    ['subresources: {status: {}}', 'progressing'],
    ['subresources: {status: {}}, schema: {openAPIV3Schema: {properties: {status: {type: object}}}}', 'static'],
  ])('is unknown until its CRD comes, and with {%s} is %s', (version, state) => {
    const cluster = clusterOf(CACTUS);
    expect(cluster.read().health(ID).state).toBe('unknown');
    cluster.upsert(crd(version));
    expect(cluster.read().health(ID).state).toBe(state);
  });
});

it('judges a status of any shape without throwing', () => {
  const key = fc.constantFrom(
    'conditions',
    'phase',
    'ready',
    'error',
    'readyReplicas',
    'replicas',
    'observedGeneration',
    'parts',
  );
  fc.assert(
    fc.property(fc.dictionary(key, fc.jsonValue({ maxDepth: 3 })), (value) => {
      expect(genericHealth(new Field({ status: value as Json })).state).not.toBe('static');
    }),
    { seed: 1, numRuns: 300 },
  );
});

describe('lesser signs', () => {
  it.each([
    ['conditions: {Ready: {status: "True"}, Synced: {status: "False", reason: Failed}}', '', 'degraded'],
    ['conditions: {Ready: {status: "True"}}', '', 'converged'],
    [`${conditions('Deployed=True')}, failedTasks: 2`, '', 'degraded'],
    [`${conditions('Deployed=True')}, failedTasks: 0, failedAttempts: 3`, '', 'converged'],
    [`${conditions('Ready=True')}, lastError: timed out`, '', 'converged'],
    ['lastOperation: {state: Failed}', '', 'degraded'],
    ['message: "Error: no such bucket"', '', 'degraded'],
    ['message: 3 synced and 0 failed', '', 'unknown'],
    [conditions('Established=True Odd=True/Violations'), '', 'degraded'],
    ['phase: Running, ready: 2', 'size: 3', 'progressing'],
    ['currentHealthy: 2, desiredHealthy: 2, expectedPods: 3', '', 'converged'],
    ['currentHealthy: 1, expectedMembers: 3', '', 'progressing'],
  ])('{%s} under {%s} is %s', (text, spec, state) => {
    expect(status(text, spec).state).toBe(state);
  });
});

it.each([
  ['', 'suspended'],
  ['s3://backups', 'degraded'],
])('an unavailable Longhorn BackupTarget with the URL "%s" is %s', (url, state) => {
  const body = `spec: {backupTargetURL: "${url}"}\nstatus: {conditions: {Unavailable: {status: "True"}}}`;
  expect(healthOfObject('longhorn.io/v1beta1', 'BackupTarget', body).state).toBe(state);
});
