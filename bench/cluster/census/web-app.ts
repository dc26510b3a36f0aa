import { Application } from '@/bench/cluster/application';
import { configMap } from '@/bench/cluster/infrastructure';
import { applied, writtenBy } from '@/bench/cluster/managed-fields';
import { head, hexOf, SEEDED_AT } from '@/bench/cluster/metadata';
import { serviceObjects } from '@/bench/cluster/services';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { KindCounts } from './counts';
import type { Placement } from './placement';

export const INGRESS_CLASS = 'nginx';

type WebApp = {
  namespace: string;
  name: string;
  /** How many objects of a kind this application has. */
  count: (kind: keyof KindCounts) => number;
};

/** A Deployment of one pod, with its old ReplicaSets at zero, and whatever else `count` gives it. */
export function* webAppObjects({ namespace, name, count }: WebApp, placement: Placement): Generator<KubeObject> {
  const labels = { app: name, 'app.kubernetes.io/part-of': namespace };
  const object = (apiVersion: string, kind: string, content: JsonObject): KubeObject =>
    applied({ ...head(apiVersion, kind, namespace, name, { labels }), ...content }, SEEDED_AT);
  const sources = { configMaps: count('ConfigMap') > 0 ? [name] : [], secrets: [name] };
  const plan = { namespace, name, index: placement.podIndex(), nodes: placement.nodes, replicas: 1, sources };
  const revisions = count('ReplicaSet');
  for (let revision = 1; revision < revisions; revision++) yield new Application(plan, revision).replicaSet(0);
  const current = new Application(plan, revisions);
  yield* [current.deployment(), current.replicaSet(), current.pod(0, 'ready')];

  for (const service of [name, `${name}-internal`].slice(0, count('Service'))) {
    yield* serviceObjects({ namespace, name: service, labels, index: placement.serviceIndex() }, SEEDED_AT);
  }
  yield secret(namespace, name, 'Opaque', { DATABASE_URL: 90, API_KEY: 40, SESSION_KEY: 64 });
  const tlsSecret = count('Secret') > 1 ? `${name}-tls` : undefined;
  if (tlsSecret) yield secret(namespace, tlsSecret, 'kubernetes.io/tls', { 'tls.crt': 3600, 'tls.key': 1700 });
  if (count('ConfigMap') > 0) yield writtenBy(configMap(namespace, name, 600), SEEDED_AT, 'kubectl-create');
  if (count('ServiceAccount') > 0) yield object('v1', 'ServiceAccount', {});
  if (count('Ingress') > 0) yield object('networking.k8s.io/v1', 'Ingress', ingress(namespace, name, tlsSecret));
  if (count('NetworkPolicy') > 0) yield object('networking.k8s.io/v1', 'NetworkPolicy', networkPolicy(name));
  if (count('PodDisruptionBudget') > 0) yield object('policy/v1', 'PodDisruptionBudget', budget(name));
  if (count('HorizontalPodAutoscaler') > 0) yield object('autoscaling/v2', 'HorizontalPodAutoscaler', autoscaler(name));
}

/** `sizes` gives the bytes of each key's value. */
function secret(namespace: string, name: string, type: string, sizes: Record<string, number>): KubeObject {
  const valueOf = (key: string, bytes: number): string =>
    Array.from({ length: Math.ceil(bytes / 64) }, (_, line) => hexOf(`${namespace}${name}${key}${line}`, 64)).join('');
  const data = Object.fromEntries(Object.entries(sizes).map(([key, bytes]) => [key, btoa(valueOf(key, bytes))]));
  return writtenBy({ ...head('v1', 'Secret', namespace, name), type, data }, SEEDED_AT, 'kubectl-create');
}

function ingress(namespace: string, name: string, secretName: string | undefined): JsonObject {
  const host = `${name}.${namespace}.example.com`;
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name, port: { name: 'http' } } } }];
  const tls = secretName !== undefined && { tls: [{ hosts: [host], secretName }] };
  return {
    spec: { ingressClassName: INGRESS_CLASS, rules: [{ host, http: { paths } }], ...tls },
    status: { loadBalancer: { ingress: [{ ip: '203.0.113.10' }] } },
  };
}

function networkPolicy(app: string): JsonObject {
  const ingress = [{ from: [{ podSelector: {} }], ports: [{ protocol: 'TCP', port: 8080 }] }];
  return { spec: { podSelector: { matchLabels: { app } }, policyTypes: ['Ingress'], ingress } };
}

function budget(app: string): JsonObject {
  return {
    spec: { maxUnavailable: 1, selector: { matchLabels: { app } } },
    status: { currentHealthy: 1, desiredHealthy: 0, disruptionsAllowed: 1, expectedPods: 1 },
  };
}

function autoscaler(name: string): JsonObject {
  const target = { type: 'Utilization', averageUtilization: 70 };
  const reasons = { AbleToScale: 'ReadyForNewScale', ScalingActive: 'ValidMetricFound' };
  return {
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
      minReplicas: 1,
      maxReplicas: 4,
      metrics: [{ type: 'Resource', resource: { name: 'cpu', target } }],
    },
    status: {
      currentReplicas: 1,
      desiredReplicas: 1,
      conditions: Object.entries(reasons).map(([type, reason]) => ({ type, status: 'True', reason })),
    },
  };
}
