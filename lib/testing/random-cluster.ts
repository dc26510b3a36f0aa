import fc from 'fast-check';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { NOW } from './cluster';

// Few names, labels and uids, so that objects often meet, miss and replace each other.
const name = fc.constantFrom('a', 'b');
const namespace = fc.oneof({ weight: 5, arbitrary: fc.constant('one') }, fc.constant('two'));
const labels = fc.record({ app: name });
const incarnation = fc.oneof({ weight: 4, arbitrary: fc.constant(1) }, fc.constant(2));
const count = fc.integer({ min: 0, max: 2 });
const time = fc.constantFrom(-3600_000, -30_000, -1000).map((age) => new Date(NOW + age).toISOString());

function ownedBy(...kinds: [apiVersion: string, kind: string][]) {
  const owner = fc.tuple(fc.constantFrom(...kinds), name, incarnation).map(([[apiVersion, kind], owner, nth]) => {
    return { apiVersion, kind, name: owner, uid: `${kind}-${owner}-${nth}`, controller: true };
  });
  return fc.array(owner, { maxLength: 2 });
}

function kindOf(
  apiVersion: string,
  kind: string,
  body: fc.Arbitrary<JsonObject>,
  owners = ownedBy(['example.com/v1', 'Widget']),
) {
  const metadata = fc.record({ name, namespace, labels, ownerReferences: owners, creationTimestamp: time });
  return fc.tuple(metadata, incarnation, body).map(([meta, nth, rest]): KubeObject => {
    const place = kind === 'Node' ? { namespace: undefined, ownerReferences: [] } : {};
    const uid = `${kind}-${meta.name}-${nth}`;
    return {
      apiVersion,
      kind,
      ...rest,
      metadata: { ...meta, ...place, uid, generation: 1, ...(rest.metadata as object) },
    };
  });
}

const podSpec = fc.tuple(name, name, name, name).map(([config, key, claim, nodeName]) => ({
  nodeName,
  containers: [
    {
      name: 'app',
      image: 'app',
      env: [
        { name: 'MODE', valueFrom: { configMapKeyRef: { name: config, key } } },
        { name: 'PEER_URL', value: `http://${claim}.one.svc.cluster.local` },
      ],
    },
  ],
  volumes: [{ name: 'data', persistentVolumeClaim: { claimName: claim } }],
}));

const ready = fc
  .tuple(fc.constantFrom('True', 'False', 'Unknown'), time)
  .map(([status, lastTransitionTime]) => [{ type: 'Ready', status, lastTransitionTime }]);

const podStatus = fc.oneof(
  fc.record({ phase: fc.constantFrom('Running', 'Pending', 'Succeeded'), conditions: ready }),
  fc.constantFrom('ImagePullBackOff', 'CreateContainerConfigError', 'CrashLoopBackOff').map((reason) => ({
    phase: 'Pending',
    containerStatuses: [{ name: 'app', state: { waiting: { reason } } }],
  })),
);

const workload = fc.tuple(count, count, labels, podSpec).map(([replicas, readyReplicas, matchLabels, spec]) => ({
  spec: { replicas, selector: { matchLabels }, template: { metadata: { labels: matchLabels }, spec } },
  status: {
    observedGeneration: 1,
    replicas,
    updatedReplicas: replicas,
    readyReplicas,
    availableReplicas: readyReplicas,
  },
}));

const configMap = fc.tuple(name, fc.option(name)).map(([key, applied]) => {
  const declaration = { apiVersion: 'v1', kind: 'ConfigMap', data: { [applied ?? '']: 'x' } };
  const annotations = applied
    ? { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(declaration) }
    : {};
  return { metadata: { annotations }, data: { [key]: 'x' } };
});

const pod = kindOf('v1', 'Pod', fc.record({ spec: podSpec, status: podStatus }), ownedBy(['apps/v1', 'ReplicaSet']));

const anyObject = fc.oneof(
  { weight: 3, arbitrary: pod },
  kindOf('apps/v1', 'ReplicaSet', workload, ownedBy(['apps/v1', 'Deployment'])),
  kindOf('apps/v1', 'Deployment', workload),
  kindOf(
    'v1',
    'Service',
    labels.map((selector) => ({ spec: { selector, clusterIP: '10.0.0.1', ports: [{ port: 80 }] } })),
  ),
  kindOf('v1', 'ConfigMap', configMap),
  kindOf(
    'v1',
    'PersistentVolumeClaim',
    fc.record({ status: fc.record({ phase: fc.constantFrom('Pending', 'Bound') }) }),
  ),
  kindOf('v1', 'Node', fc.record({ status: fc.record({ conditions: ready }) })),
  kindOf(
    'networking.k8s.io/v1',
    'Ingress',
    name.map((service) => ({ spec: { defaultBackend: { service: { name: service, port: { number: 80 } } } } })),
  ),
  kindOf(
    'networking.k8s.io/v1',
    'NetworkPolicy',
    labels.map((matchLabels) => ({
      spec: { podSelector: {}, ingress: [{ from: [{ podSelector: { matchLabels } }] }] },
    })),
  ),
  kindOf('example.com/v1', 'Widget', fc.record({ status: fc.record({ conditions: ready }) })),
  kindOf(
    'v1',
    'Event',
    fc.tuple(name, time).map(([about, lastTimestamp]) => ({
      involvedObject: { apiVersion: 'v1', kind: 'Pod', namespace: 'one', name: about },
      ...{ type: 'Warning', reason: 'FailedMount', message: 'timed out', lastTimestamp },
    })),
  ),
);

/** Upserts, deletes and changes of coverage in a small cluster, in any order. */
export const randomEvents: fc.Arbitrary<SourceEvent[]> = fc.array(
  fc.oneof(
    { weight: 12, arbitrary: anyObject.map((object): SourceEvent => ({ type: 'upsert', object })) },
    { weight: 3, arbitrary: anyObject.map((object): SourceEvent => ({ type: 'delete', id: idOf(object) })) },
    fc
      .tuple(
        fc.constantFrom('core/ConfigMap', 'core/Pod', 'core/Service'),
        fc.constantFrom('synced', 'stale', 'forbidden'),
      )
      .map(([kind, status]): SourceEvent => ({ type: 'coverage', coverage: { kind, namespace: null, status } })),
  ),
  { minLength: 10, maxLength: 70, size: 'max' },
);
