import { describe, expect, it } from 'vitest';
import { inspect, READY } from './testing/fixture';

const OLD = 'metadata: {creationTimestamp: "2026-01-01T00:00:00Z"}';
const condition = (type: string, status: string, reason = '') =>
  `{type: ${type}, status: "${status}", reason: "${reason}", lastTransitionTime: "2026-01-01T00:00:00Z"}`;
const custom = (conditions: string[], spec = '{}', more = '') =>
  `example.com/Thing a: {${OLD}, spec: ${spec}, status: {conditions: [${conditions.join()}], ${more}}}`;
const [IS_READY, NOT_READY] = [condition('Ready', 'True'), condition('Ready', 'False', 'NotReady')];

describe('a custom resource', () => {
  it.each([
    ['is not green for one negative condition that is false', custom([condition('Degraded', 'False')]), 'unknown'],
    [
      'has failed beside a true Ready',
      custom([IS_READY, condition('Archiving', 'False', 'ArchivingFailing')]),
      'degraded',
    ],
    [
      'has failed in a nested list',
      custom([IS_READY], '{}', `members: [{conditions: [${condition('Ready', 'False', 'VolumeMissing')}]}]`),
      'degraded',
    ],
    ['is stopped by zero replicas', custom([NOT_READY], '{replicas: 0}'), 'suspended'],
    ['is stopped by a run strategy', custom([NOT_READY], '{runStrategy: Halted}'), 'suspended'],
    ['has its rollout paused', custom([NOT_READY], '{updateStrategy: {paused: true}}'), 'suspended'],
    [
      'has failed although it is stopped',
      custom([condition('Ready', 'False', 'InvalidSpec')], '{replicas: 0}'),
      'degraded',
    ],
    ['is not ready while it should run', custom([NOT_READY], '{replicas: 1}'), 'degraded'],
  ])('%s', (_, yaml, state) => expect(inspect(yaml).state).toBe(state));

  it('is not stalled while it waits for a person', () => {
    const waitingFor = (reason: string) => inspect(custom([condition('Ready', 'False', reason)])).findings;
    expect([waitingFor('WaitingForApproval'), waitingFor('WaitingForPods')]).toEqual([[], ['warning stalled']]);
  });
});

it('knows nothing of a backup without statuses, and still tells of an object that no controller has seen', () => {
  const [stripped, unseen] = [`Deployment web: {${OLD}}`, `Deployment web: {${OLD}, status: {}}`];
  expect(inspect(stripped)).toMatchObject({ state: 'unknown', findings: [] });
  expect(inspect(unseen)).toMatchObject({ state: 'progressing', findings: ['warning stalled'] });
  const beside = (neighbour: string) => inspect(`Certificate a: {${OLD}}\n${neighbour}`).state;
  expect([beside(stripped), beside(unseen)]).toEqual(['unknown', 'progressing']);
});

it.each([
  ['MissSchedule', '11:00', 'degraded'],
  ['FailedCreate', '11:00', 'degraded'],
  ['FailedCreate', '09:00', 'converged'],
  ['JobAlreadyActive', '11:00', 'converged'],
])('takes a CronJob that last ran at 10:00, with the Event %s at %s, for %s', (reason, time, state) => {
  const ran = '"2026-01-01T10:00:00Z"';
  const yaml = `CronJob a: {status: {lastScheduleTime: ${ran}, lastSuccessfulTime: ${ran}}}
core/Event a: {type: Warning, reason: ${reason}, lastTimestamp: "2026-01-01T${time}:00Z", involvedObject: {apiVersion: batch/v1, kind: CronJob, namespace: shop, name: a}}`;
  expect(inspect(yaml).state).toBe(state);
});

it('tells of a budget that selects nothing, unless its workload is scaled to zero', () => {
  const budget = (
    label: string,
  ) => `PodDisruptionBudget a: {${OLD}, spec: {selector: {matchLabels: {app: ${label}}}}, status: {observedGeneration: 1, desiredHealthy: 1}}
Deployment web: {spec: {replicas: 0, template: {metadata: {labels: {app: web}}}}}`;
  expect([inspect(budget('wbe')).findings, inspect(budget('web')).findings]).toEqual([['warning stalled'], []]);
});

it.each([
  ['2026-01-01T10:00:00Z', 'degraded'],
  ['2026-01-01T11:30:00Z', 'converged'],
])('takes a ready Certificate that was due for renewal at %s for %s at noon', (due, state) => {
  expect(inspect(`Certificate a: {status: {renewalTime: "${due}", conditions: [${IS_READY}]}}`).state).toBe(state);
});

it.each([
  ['http', 'degraded'],
  ['web', 'converged'],
])('takes a Service to the port %s for %s', (port, state) => {
  const yaml = `Service a: {spec: {selector: {app: a}, ports: [{port: 80, targetPort: ${port}}]}}
Pod a: {labels: {app: a}, spec: {containers: [{name: a, ports: [{name: web, containerPort: 80}]}]}, ${READY}}`;
  expect(inspect(yaml).state).toBe(state);
});

it('lets a volume have a binary key, but no variable, and misses nothing for a volume that is not mounted', () => {
  const messages = (container: string, name: string) =>
    inspect(`Pod a: {spec: {containers: [{name: a, ${container}}], volumes: [{name: v, configMap: {name: ${name}, items: [{key: k, path: k}]}}]}, ${READY}}
ConfigMap c: {binaryData: {k: YQ==}}`).messages;
  const mount = 'volumeMounts: [{name: v, mountPath: /v}]';
  expect(messages('env: [{name: K, valueFrom: {configMapKeyRef: {name: c, key: k}}}]', 'c')).toEqual([
    expect.stringContaining('only in binaryData'),
  ]);
  expect([messages(mount, 'c'), messages('', 'absent'), messages(mount, 'absent').length]).toEqual([[], [], 1]);
});

it("blames a volume's image where the kubelet's message names it", () => {
  const yaml = `Pod a:
  spec: {nodeName: n, containers: [{name: a, image: web, volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v, image: {reference: "weights:typo"}}]}
  status: {phase: Pending, containerStatuses: [{name: a, state: {waiting: {reason: ErrImagePull, message: "weights:typo: not found"}}}]}`;
  expect(inspect(yaml).gaps).toContainEqual(expect.objectContaining({ wanted: 'weights:typo' }));
});
