import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { catalogFor } from '@/lib/config/catalog-for';
import { configSchema } from '@/lib/config/schema';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { applied, conditions, MINUTE, minutesAgo } from './testing/objects';

function stalledOf(object: KubeObject, config = '', neighbours: KubeObject[] = []) {
  const catalog = catalogFor(configSchema.parse(parse(config)));
  const findings = clusterOf([object, ...neighbours], { catalog })
    .read()
    .findingsOf(idOf(object));
  return findings.find(({ rule }) => rule === 'stalled');
}

const widget = (body: string) => applied('example.com/v1', 'Widget', body);
const creating = (minutes: number, metadata = '') =>
  widget(`metadata: {${metadata}}\nstatus: {${conditions('Ready=False/Creating', minutesAgo(minutes))}}`);
const write = (part: string, minutes?: number) =>
  JSON.stringify({ fieldsV1: { [`f:${part}`]: {} }, time: minutes === undefined ? undefined : minutesAgo(minutes) });
const rollout = (minutes: number, deadline: number) =>
  applied(
    'apps/v1',
    'Deployment',
    `
spec: {replicas: 1, progressDeadlineSeconds: ${deadline}}
status: {replicas: 1, updatedReplicas: 1, conditions: [{type: Progressing, status: "True", reason: ReplicaSetUpdated, lastUpdateTime: ${minutesAgo(minutes)}}]}`,
  );
const OLD = `metadata: {creationTimestamp: ${minutesAgo(600)}}`;

describe('progress', () => {
  it('becomes stalled by time alone, at ten minutes', () => {
    const object = creating(9);
    const cluster = clusterOf([object]);
    expect(cluster.read().findingsOf(idOf(object))).toEqual([]);
    expect(cluster.read().nextDeadline).toBe(NOW + MINUTE);
    expect(cluster.read(NOW + MINUTE).findingsOf(idOf(object))).toMatchObject([
      {
        rule: 'stalled',
        severity: 'warning',
        since: minutesAgo(9),
        message: 'Widget web has been progressing for more than 10m: Creating',
      },
    ]);
  });

  it('starts the clock again when the spec changes', () => {
    expect(stalledOf(creating(60, `managedFields: [${write('spec', 1)}]`))).toBeUndefined();
  });

  it('counts from the last write where the status has no time, and claims nothing without one', () => {
    const pending = (writes: string) => widget(`metadata: {managedFields: [${writes}]}\nstatus: {phase: Pending}`);
    expect(stalledOf(pending(write('status', 11)))).toBeDefined();
    expect(stalledOf(pending(write('status', 9)))).toBeUndefined();
    expect(stalledOf(pending(''))).toBeUndefined();
  });

  it('counts a stale status from the change of spec, unless a writer left no time', () => {
    const stale = (writes: string) =>
      widget(`metadata: {generation: 3, managedFields: [${writes}]}\nstatus: {observedGeneration: 2}`);
    expect(stalledOf(stale(write('spec', 11)))?.message).toContain('to observe its latest spec');
    expect(stalledOf(stale(`${write('spec', 11)}, ${write('spec')}`))).toBeUndefined();
  });

  it('says when no controller has ever observed the object', () => {
    expect(stalledOf(applied('cert-manager.io/v1', 'Issuer', OLD))?.message).toBe(
      'Issuer web has waited for more than 10m, and no controller has ever observed it',
    );
  });
});

describe('deadlines', () => {
  it.each([
    ["the object's own, shorter", rollout(3, 120), '', true],
    ["the object's own, longer", rollout(20, 3600), 'stalledAfter: 1m', false],
    ['none at all', rollout(1e6, 2 ** 31 - 1), '', false],
    ["the general one over the API server's default", rollout(3, 600), 'stalledAfter: 2m', true],
    ["the kind's over the object's", rollout(3, 3600), 'kinds: {apps/Deployment: {stalledAfter: 2m}}', true],
    ['the general one, for an unlisted kind', creating(3), 'stalledAfter: 2m', true],
    ['never', creating(1e6), '{stalledAfter: 2m, kinds: {example.com/Widget: {stalledAfter: never}}}', false],
  ])('%s', (_, object, config, isStalled) => {
    expect(stalledOf(object, config) !== undefined).toBe(isStalled);
  });
});

describe('deletion', () => {
  it('names the finalizer', () => {
    const object = widget(`metadata: {deletionTimestamp: ${minutesAgo(11)}, finalizers: [example.com/cleanup]}`);
    expect(stalledOf(object)).toMatchObject({
      field: 'metadata.finalizers',
      message: 'Widget web has been terminating for more than 10m, held by finalizer example.com/cleanup',
    });
  });

  it('waits out the grace period, then names the Node', () => {
    const pod = (minutes: number) =>
      applied(
        'v1',
        'Pod',
        `metadata: {deletionTimestamp: ${minutesAgo(minutes)}, deletionGracePeriodSeconds: 3600}\nspec: {nodeName: n1}`,
      );
    expect(stalledOf(pod(-5))).toBeUndefined();
    expect(stalledOf(pod(11))?.message).toContain('Node n1 has not confirmed');
  });

  it('says what is left in a Namespace', () => {
    const namespace = applied(
      'v1',
      'Namespace',
      `
metadata: {namespace: "", deletionTimestamp: ${minutesAgo(11)}}
spec: {finalizers: [kubernetes]}
status: {conditions: [{type: NamespaceContentRemaining, status: "True", message: 1 widget is left}]}`,
    );
    expect(stalledOf(namespace)?.message).toMatch(/held by finalizer kubernetes\. 1 widget is left$/);
  });
});

describe('is not stalled', () => {
  const lateClass = applied(
    'storage.k8s.io/v1',
    'StorageClass',
    'metadata: {name: late, namespace: ""}\nvolumeBindingMode: WaitForFirstConsumer',
  );
  it.each([
    ['a long-running Job', applied('batch/v1', 'Job', `${OLD}\nstatus: {active: 1, startTime: ${minutesAgo(600)}}`)],
    ['a suspended Job', applied('batch/v1', 'Job', `${OLD}\nspec: {suspend: true}`)],
    [
      'a long custom run',
      applied('example.com/v1', 'TestRun', `status: {${conditions('Succeeded=Unknown/Running', minutesAgo(600))}}`),
    ],
    [
      'an idle claim',
      applied('v1', 'PersistentVolumeClaim', `${OLD}\nspec: {storageClassName: late}\nstatus: {phase: Pending}`),
    ],
    [
      'a feature that is not set up',
      widget(`metadata: {managedFields: [${write('status', 600)}]}\nstatus: {available: false}`),
    ],
    ['a manifest never applied', applied('apps/v1', 'Deployment', 'metadata: {uid: null}')],
    ['a kind that never gets a status', widget(`${OLD}\nspec: {size: 1}`)],
  ])('%s', (_, object) => {
    expect(stalledOf(object, '', [lateClass])).toBeUndefined();
  });

  it('but a Job that never got a pod is', () => {
    expect(stalledOf(applied('batch/v1', 'Job', `${OLD}\nstatus: {startTime: ${minutesAgo(600)}}`))).toBeDefined();
  });
});
