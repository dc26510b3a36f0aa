// Ordinary clusters in which many objects have something in common, each at any size.
import { Application } from '@/bench/cluster/application';
import { configMap, namespaceObjects, node } from '@/bench/cluster/infrastructure';
import { applied } from '@/bench/cluster/managed-fields';
import { head, SEEDED_AT } from '@/bench/cluster/metadata';
import { namespaceName } from '@/bench/cluster/shapes';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';

export const HOME = namespaceName(0);
export const SHARED = 'shared-settings';
const NODES = 20;
const CHART_LABEL = { 'app.kubernetes.io/part-of': HOME };

type Extra = (namespace: string, name: string) => KubeObject[];

function policy(
  namespace: string,
  name: string,
  spec: JsonObject,
  apiVersion = 'networking.k8s.io/v1',
  kind = 'NetworkPolicy',
): KubeObject {
  return applied({ ...head(apiVersion, kind, namespace, name), spec }, SEEDED_AT);
}

/** Applications of one pod each, which all read one ConfigMap. */
function* applications(
  size: number,
  namespaceOf: (index: number) => string,
  extra: Extra = () => [],
): Generator<KubeObject> {
  for (let index = 0; index < NODES; index++) yield node(index);
  for (let index = 0; index < size; index++) {
    const [namespace, name] = [namespaceOf(index), `app-${index}`];
    if (index === 0 || namespace !== HOME) yield* [...namespaceObjects(namespace), configMap(namespace, SHARED, 200)];
    yield* new Application({ namespace, name, index, nodes: NODES, shared: SHARED, replicas: 1 }).objects();
    yield* extra(namespace, name);
  }
}

function* withChartSelectors(objects: Iterable<KubeObject>): Generator<KubeObject> {
  for (const object of objects) {
    const selector = { ...CHART_LABEL, app: object.metadata.name };
    yield object.kind === 'Service' ? { ...object, spec: { ...(object.spec as JsonObject), selector } } : object;
  }
}

function* withoutPods(objects: Iterable<KubeObject>): Generator<KubeObject> {
  for (const object of objects) {
    if (object.kind === 'Pod' || object.kind === 'EndpointSlice') continue;
    const isScaled = object.kind === 'Deployment' || object.kind === 'ReplicaSet';
    yield isScaled
      ? { ...object, spec: { ...(object.spec as JsonObject), replicas: 0 }, status: { observedGeneration: 1 } }
      : object;
  }
}

const together = (): string => HOME;

export const GROWTH_SHAPES = {
  /** Services with Helm's two-label selectors, one label common to all. */
  services: { size: 3000, objects: (size) => withChartSelectors(applications(size, together)) },
  /** Services whose Deployments are all scaled to zero. */
  idle: { size: 3000, objects: (size) => withoutPods(applications(size, together)) },
  /** Each pod has a policy that admits the whole namespace. */
  policies: {
    size: 2000,
    objects: (size) =>
      applications(size, together, (namespace, name) => [
        policy(namespace, name, {
          podSelector: { matchLabels: { app: name } },
          ingress: [{ from: [{ podSelector: {} }] }],
        }),
      ]),
  },
  /** Each namespace lets DNS out to every namespace. */
  namespaces: {
    size: 2000,
    objects: (size) =>
      applications(size, namespaceName, (namespace) => [
        policy(namespace, 'dns', {
          podSelector: {},
          policyTypes: ['Egress'],
          egress: [{ to: [{ namespaceSelector: {} }], ports: [{ protocol: 'UDP', port: 53 }] }],
        }),
      ]),
  },
  /** Each pod has a policy of Cilium's own. */
  cilium: {
    size: 2000,
    objects: (size) =>
      applications(size, together, (namespace, name) => [
        policy(
          namespace,
          name,
          { endpointSelector: { matchLabels: { app: name } }, ingress: [{}] },
          'cilium.io/v2',
          'CiliumNetworkPolicy',
        ),
      ]),
  },
} satisfies Record<string, { size: number; objects: (size: number) => Iterable<KubeObject> }>;
