import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Scope } from '@/lib/k8s/scope';
import type { Shown } from '@/lib/learn/model';
import { sketchOf } from '@/lib/views/map/map';
import { DEFAULT_CARD_LIMIT } from '@/lib/views/map/map-view';

/** The lit objects that the step's map does not draw. */
export function undrawn(db: ClusterView, { place, lit }: Shown): ObjectId[] {
  if (lit.length === 0) return [];
  const [, sketch] = sketchOf(db, { lens: 'relationships', limit: DEFAULT_CARD_LIMIT, ...place });
  return lit.filter((id) => !sketch.cardOf.has(id) && !sketch.cards.has(id));
}

/** A viewer of one namespace, and there only of these kinds if any are given. */
export function within(namespace: string, ...kinds: string[]): Scope {
  return {
    key: [namespace, ...kinds].join(),
    namespaces: [namespace],
    allows: (kind, place) => place === namespace && (kinds.length === 0 || kinds.includes(kind)),
  };
}

/** A Deployment with one ready pod, as YAML documents. `spec` adds to the pod's spec, and `container` to its container. */
export function application(name: string, { namespace = 'team', spec = '', container = '' } = {}): string {
  const pod = `{ containers: [{ name: app, image: '${name}:1', ${container} }], ${spec} }`;
  const template = `{ metadata: { labels: { app: ${name} } }, spec: ${pod} }`;
  const ownedBy = (kind: string, owner: string): string =>
    `ownerReferences: [{ apiVersion: apps/v1, kind: ${kind}, name: ${owner}, controller: true }]`;
  const counts = 'replicas: 1, readyReplicas: 1, availableReplicas: 1, updatedReplicas: 1';
  return `
---
{ apiVersion: apps/v1, kind: Deployment, metadata: { name: ${name}, namespace: ${namespace} }, spec: { template: ${template} }, status: { ${counts} } }
---
{ apiVersion: apps/v1, kind: ReplicaSet, metadata: { name: ${name}-1, namespace: ${namespace}, ${ownedBy('Deployment', name)} }, spec: { template: ${template} }, status: { ${counts} } }
---
{ apiVersion: v1, kind: Pod, metadata: { name: ${name}-1-a, namespace: ${namespace}, labels: { app: ${name} }, ${ownedBy('ReplicaSet', `${name}-1`)} }, spec: ${pod},
  status: { phase: Running, conditions: [{ type: Ready, status: 'True' }], containerStatuses: [{ name: app, ready: true, state: { running: {} } }] } }
`;
}
