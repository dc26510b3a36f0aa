import type { KubeObject } from '@/lib/k8s/identity';
import { specOf } from './application';
import { applied, writtenBy } from './managed-fields';
import { addressOf, head, hexOf, ownedBy, SEEDED_AT } from './metadata';
import { nodeName, pod } from './pods';

export function namespaceObjects(name: string): KubeObject[] {
  const labels = { 'kubernetes.io/metadata.name': name };
  return [
    { ...head('v1', 'Namespace', undefined, name, { labels }), spec: {}, status: { phase: 'Active' } },
    head('v1', 'ServiceAccount', name, 'default'),
    configMap(name, 'kube-root-ca.crt', 1100, 'ca.crt'),
  ];
}

export function configMap(namespace: string, name: string, bytes: number, key = 'settings'): KubeObject {
  const lines = Array.from({ length: Math.ceil(bytes / 65) }, (_, line) => hexOf(`${name}${line}`, 64));
  return { ...head('v1', 'ConfigMap', namespace, name), data: { [key]: lines.join('\n') } };
}

export function node(index: number): KubeObject {
  const name = nodeName(index);
  const labels = {
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'topology.kubernetes.io/zone': `zone-${index % 3}`,
  };
  const capacity = { cpu: '16', memory: '64Gi', pods: '110', 'ephemeral-storage': '200Gi' };
  const times = { lastHeartbeatTime: SEEDED_AT, lastTransitionTime: SEEDED_AT };
  const pressures = ['MemoryPressure', 'DiskPressure', 'PIDPressure'];
  const status = {
    capacity,
    allocatable: capacity,
    conditions: [
      ...pressures.map((type) => ({ type, status: 'False', ...times, reason: `KubeletHasNo${type}` })),
      { type: 'Ready', status: 'True', ...times, reason: 'KubeletReady' },
    ],
    addresses: [{ type: 'InternalIP', address: addressOf(0, index) }],
    nodeInfo: { machineID: hexOf(name, 32), kubeletVersion: 'v1.34.0', operatingSystem: 'linux' },
    images: Array.from({ length: 10 }, (_, image) => ({
      names: [`images.example/cached@sha256:${hexOf(`${name}${image}`, 64)}`],
      sizeBytes: 50_000_000,
    })),
  };
  return writtenBy({ ...head('v1', 'Node', undefined, name, { labels }), spec: {}, status }, SEEDED_AT, 'kubelet');
}

/** `index` is its place among the cluster's DaemonSets. */
type DaemonSetPlan = { namespace: string; name: string; index: number; nodes: number; configMaps: string[] };

export function* daemonSetObjects({ namespace, name, index, nodes, configMaps }: DaemonSetPlan): Generator<KubeObject> {
  const template = { labels: { app: name }, image: `images.example/${name}:2.0.0`, configMaps };
  const counts = ['desiredNumberScheduled', 'currentNumberScheduled', 'updatedNumberScheduled', 'numberReady'];
  const status = Object.fromEntries([...counts, 'numberAvailable'].map((key) => [key, nodes]));
  const metadata = head('apps/v1', 'DaemonSet', namespace, name, { generation: 1 });
  yield applied({ ...metadata, spec: specOf(template), status: { ...status, observedGeneration: 1 } }, SEEDED_AT);
  const owner = ownedBy('apps/v1', 'DaemonSet', namespace, name);
  const firstAddress = (1 << 20) + index * nodes;
  for (let node = 0; node < nodes; node++) {
    const plan = { namespace, name: `${name}-${hexOf(`${node}`, 8)}`, owner, index: firstAddress + node, node };
    yield pod(plan, template, 'ready', SEEDED_AT);
  }
}

export function event({ kind, apiVersion, metadata }: KubeObject, index: number): KubeObject {
  const { namespace, name, uid } = metadata;
  return {
    ...head('v1', 'Event', namespace, `${name}.${hexOf(`${index}`, 16)}`),
    involvedObject: { kind, apiVersion, namespace, name, uid },
    reason: 'Pulled',
    message: `Container image for ${name} is already present on the machine`,
    source: { component: 'kubelet' },
    firstTimestamp: SEEDED_AT,
    lastTimestamp: SEEDED_AT,
    count: 1,
    type: 'Normal',
  };
}

/** An established CRD, and one object of its kind. */
export function customKindObjects(index: number, namespace: string): KubeObject[] {
  const [group, kind] = [`vendor${index % 50}.example`, `Widget${index}Set`];
  const names = { plural: `${kind.toLowerCase()}s`, singular: kind.toLowerCase(), kind, listKind: `${kind}List` };
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const conditions = ['NamesAccepted', 'Established'].map((type) => ({ type, status: 'True' }));
  return [
    {
      ...head('apiextensions.k8s.io/v1', 'CustomResourceDefinition', undefined, `${names.plural}.${group}`),
      spec: { group, names, scope: 'Namespaced', versions },
      status: { acceptedNames: names, storedVersions: ['v1'], conditions },
    },
    {
      ...head(`${group}/v1`, kind, namespace, 'widget'),
      spec: { size: index },
      status: { conditions: [{ type: 'Ready', status: 'True' }] },
    },
  ];
}
