import { apiTime } from '@/lab/api/objects';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Json, JsonObject } from '@/lib/k8s/json';
import { writtenBy } from './managed-fields';
import { addressOf, head, hexOf } from './metadata';

export type PodPhase = 'creating' | 'starting' | 'ready' | 'leaving' | 'crashing' | 'succeeded';
export type Template = {
  labels: Record<string, string>;
  image: string;
  configMaps: readonly string[];
  secrets?: readonly string[];
  /** A claim that the pod mounts. */
  claimName?: string;
  /** True for the pod of a Job. */
  runsOnce?: boolean;
};
export type PodPlan = { namespace: string; name: string; owner: JsonObject[]; index: number; node: number };

export function nodeName(index: number): string {
  return `node-${String(index).padStart(4, '0')}`;
}

export function podAddress(index: number): string {
  return addressOf(128, index);
}

export function podSpec({ labels, image, configMaps, secrets = [], claimName, runsOnce }: Template): JsonObject {
  const probe = { httpGet: { path: '/healthz', port: 'http', scheme: 'HTTP' }, timeoutSeconds: 1, periodSeconds: 10 };
  const container = {
    name: 'app',
    image,
    ports: [{ name: 'http', containerPort: 8080, protocol: 'TCP' }],
    envFrom: [
      ...configMaps.map((name) => ({ configMapRef: { name } })),
      ...secrets.map((name) => ({ secretRef: { name } })),
    ],
    env: [
      { name: 'SERVICE_NAME', value: labels.app ?? '' },
      { name: 'LOG_LEVEL', value: 'info' },
    ],
    resources: { limits: { memory: '256Mi' }, requests: { cpu: '100m', memory: '128Mi' } },
    readinessProbe: { ...probe, successThreshold: 1, failureThreshold: 3 },
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    imagePullPolicy: 'IfNotPresent',
    ...(claimName !== undefined && { volumeMounts: [{ name: 'data', mountPath: '/data' }] }),
  };
  return {
    containers: [container],
    ...(claimName !== undefined && { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] }),
    restartPolicy: runsOnce ? 'Never' : 'Always',
    terminationGracePeriodSeconds: 30,
    dnsPolicy: 'ClusterFirst',
    securityContext: {},
    schedulerName: 'default-scheduler',
  };
}

export function pod(plan: PodPlan, template: Template, phase: PodPhase, time: string): KubeObject {
  const { namespace, name, owner, node } = plan;
  const deletion = phase === 'leaving' && {
    deletionTimestamp: apiTime(Date.now() + 30_000),
    deletionGracePeriodSeconds: 30,
  };
  const metadata = { creationTimestamp: time, labels: template.labels, ownerReferences: owner, ...deletion };
  const spec = podSpec(template);
  const object = { ...head('v1', 'Pod', namespace, name, metadata), spec, status: status(plan, template, phase, time) };
  const written = writtenBy(object, time, 'kube-controller-manager', 'kubelet');
  return { ...written, spec: { ...admitted(spec, name), nodeName: nodeName(node) } };
}

/** What admission adds to every pod, and no manager owns. */
function admitted(spec: JsonObject, podName: string): JsonObject {
  const name = `kube-api-access-${hexOf(podName, 5)}`;
  const mount = { name, readOnly: true, mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' };
  const sources = [
    { serviceAccountToken: { expirationSeconds: 3607, path: 'token' } },
    { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
    {
      downwardAPI: { items: [{ path: 'namespace', fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.namespace' } }] },
    },
  ];
  return {
    ...spec,
    containers: listOf(spec.containers).map((container) => ({
      ...container,
      volumeMounts: [...listOf(container.volumeMounts), mount],
    })),
    volumes: [...listOf(spec.volumes), { name, projected: { sources, defaultMode: 420 } }],
    serviceAccountName: 'default',
    tolerations: ['not-ready', 'unreachable'].map((taint) => ({
      key: `node.kubernetes.io/${taint}`,
      operator: 'Exists',
      effect: 'NoExecute',
      tolerationSeconds: 300,
    })),
  };
}

function listOf(value: Json | undefined): JsonObject[] {
  return (value ?? []) as JsonObject[];
}

function status({ name, index, node }: PodPlan, { image }: Template, phase: PodPhase, time: string): JsonObject {
  const ready = phase === 'ready' || phase === 'leaving';
  const states: Partial<Record<PodPhase, JsonObject>> = {
    succeeded: { terminated: { exitCode: 0, reason: 'Completed', startedAt: time, finishedAt: time } },
    creating: { waiting: { reason: 'ContainerCreating' } },
    crashing: { waiting: { reason: 'CrashLoopBackOff', message: 'back-off 5m0s restarting failed container' } },
  };
  const conditions = { Initialized: true, Ready: ready, ContainersReady: ready, PodScheduled: true };
  const container = {
    name: 'app',
    state: states[phase] ?? { running: { startedAt: time } },
    lastState: phase === 'crashing' ? { terminated: { exitCode: 1, reason: 'Error', finishedAt: time } } : {},
    ready,
    restartCount: phase === 'crashing' ? 12 : 0,
    image,
    imageID: `${image}@sha256:${hexOf(image, 64)}`,
    containerID: `containerd://${hexOf(name, 64)}`,
    started: states[phase] === undefined,
  };
  return {
    phase: phase === 'creating' ? 'Pending' : phase === 'succeeded' ? 'Succeeded' : 'Running',
    conditions: Object.entries(conditions).map(([type, holds]) => ({
      type,
      status: holds ? 'True' : 'False',
      lastTransitionTime: time,
    })),
    hostIP: addressOf(0, node),
    ...(phase !== 'creating' && { podIP: podAddress(index), podIPs: [{ ip: podAddress(index) }] }),
    startTime: time,
    containerStatuses: [container],
    qosClass: 'Burstable',
  };
}
