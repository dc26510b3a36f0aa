import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { NOW } from '@/lib/testing/cluster';

export const minutesAgo = (minutes: number) => new Date(NOW - minutes * 60_000).toISOString().replace('.000Z', 'Z');

export function condition(type: string, status: string, more: JsonObject = {}, minutes = 30) {
  return { type, status, lastTransitionTime: minutesAgo(minutes), ...more };
}

/** `path` is `NAMESPACE/NAME`, or a name alone for an object that has no namespace. */
export function make(apiVersion: string, kind: string, path: string, rest: JsonObject = {}, metadata: JsonObject = {}) {
  const [name = '', namespace] = path.split('/').reverse();
  const stamps = { uid: `${kind}-${path}`, creationTimestamp: minutesAgo(60) };
  return { apiVersion, kind, metadata: { name, namespace, ...stamps, ...metadata }, ...rest } as KubeObject;
}

export function ownedBy({ apiVersion, kind, metadata: { name, uid } }: KubeObject) {
  return { ownerReferences: [{ apiVersion, kind, name, uid, controller: true }] };
}

/** A pod's status, with that of its one container. */
export function unready(container: JsonObject, minutes = 30) {
  return {
    phase: 'Running',
    conditions: [condition('PodScheduled', 'True'), condition('Ready', 'False', {}, minutes)],
    containerStatuses: [{ name: 'app', ready: false, ...container }],
  };
}

export const waiting = (reason: string, message?: string) => unready({ state: { waiting: { reason, message } } });

export const CRASHING = unready({
  restartCount: 5,
  state: { waiting: { reason: 'CrashLoopBackOff' } },
  lastState: { terminated: { exitCode: 1 } },
});

const READY = { phase: 'Running', conditions: [condition('PodScheduled', 'True'), condition('Ready', 'True')] };

export function unschedulable(objections: string) {
  const message = `0/3 nodes are available: ${objections}. preemption: 0/3 nodes are available: 3 No preemption victims found for incoming pod.`;
  return { phase: 'Pending', conditions: [condition('PodScheduled', 'False', { reason: 'Unschedulable', message })] };
}

type App = {
  replicas?: number;
  container?: JsonObject;
  spec?: JsonObject;
  /** That of every pod. Without it they are ready. */
  status?: JsonObject;
  /** Why the API server refuses its pods. */
  refusal?: string;
  metadata?: JsonObject;
};

/** A Deployment, its ReplicaSet and its pods, in that order. */
export function app(path: string, { replicas = 2, container, spec, status, refusal, metadata }: App = {}) {
  const labels = { app: path.split('/')[1] };
  const podSpec = { containers: [{ name: 'app', image: 'shop/app:1', ...container }], ...spec };
  const made = refusal === undefined ? replicas : 0;
  const ready = status ? 0 : made;
  const workload = {
    spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec } },
    status: {
      observedGeneration: 1,
      replicas: made,
      updatedReplicas: made,
      readyReplicas: ready,
      availableReplicas: ready,
      conditions: refusal ? [condition('ReplicaFailure', 'True', { reason: 'FailedCreate', message: refusal })] : [],
    },
  };
  const deployment = make('apps/v1', 'Deployment', path, workload, { generation: 1, ...metadata });
  const replicaSet = make('apps/v1', 'ReplicaSet', `${path}-rs`, workload, { generation: 1, ...ownedBy(deployment) });
  const pods = Array.from({ length: made }, (_, index) =>
    make(
      'v1',
      'Pod',
      `${path}-${index}`,
      { spec: podSpec, status: status ?? READY },
      { labels, ...ownedBy(replicaSet) },
    ),
  );
  return [deployment, replicaSet, ...pods];
}

export function service(path: string) {
  return make('v1', 'Service', path, { spec: { selector: { app: path.split('/')[1] }, ports: [{ port: 443 }] } });
}

export function node(name: string, ready = 'True', spec: JsonObject = {}) {
  const status = { allocatable: { cpu: '4' }, conditions: [condition('Ready', ready, {}, 45)] };
  return make('v1', 'Node', name, { spec, status });
}
