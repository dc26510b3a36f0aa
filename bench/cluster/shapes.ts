import type { KubeObject } from '@/lib/k8s/identity';
import { Application, type ApplicationPlan } from './application';
import { CENSUS, type KindCounts } from './census/counts';
import { fill } from './census/fill';
import { configMap, customKindObjects, daemonSetObjects, event, namespaceObjects, node } from './infrastructure';

/** A cluster to measure. Each application has ten pods. */
export type Shape = {
  nodes: number;
  /** How many applications each namespace has. */
  namespaces: readonly number[];
  /** The first namespace also has a DaemonSet, and a ConfigMap that all of its pods read. */
  isCrowded?: true;
  events?: number;
  megabyteObjects?: number;
  customKinds?: number;
  /** The namespaces without applications are filled until the cluster has exactly this many of each kind. */
  census?: KindCounts;
};

function repeated(count: number, value: number): number[] {
  return Array.from({ length: count }, () => value);
}

export const SHAPES = {
  '3000': { nodes: 100, namespaces: repeated(10, 30) },
  '30000': { nodes: 1000, namespaces: repeated(100, 30) },
  '150000': { nodes: 5000, namespaces: repeated(500, 30) },
  // 10,000 pods in one namespace, half of them a DaemonSet's, and all reading one ConfigMap.
  crowded: { nodes: 5000, namespaces: [500, ...repeated(9, 30)], isCrowded: true },
  wide: { nodes: 1000, namespaces: [30, ...repeated(1999, 1)], events: 100_000, megabyteObjects: 50 },
  crds: { nodes: 100, namespaces: repeated(10, 30), customKinds: 500 },
  census: {
    nodes: CENSUS.Node,
    namespaces: [...repeated(10, 30), ...repeated(CENSUS.Namespace - 10, 0)],
    census: CENSUS,
  },
} satisfies Record<string, Shape>;

export type ShapeName = keyof typeof SHAPES;

const SHARED_CONFIG = 'shared-settings';
const SERVICES = ['api', 'billing', 'catalog', 'checkout', 'gateway', 'ledger', 'mailer', 'orders', 'search', 'web'];

export function namespaceName(index: number): string {
  return `team-${String(index).padStart(4, '0')}`;
}

export function plansOf({ namespaces, nodes, isCrowded }: Shape): ApplicationPlan[] {
  let index = 0;
  return namespaces.flatMap((count, place) =>
    Array.from({ length: count }, (_, nth) => ({
      namespace: namespaceName(place),
      name: `${SERVICES[nth % SERVICES.length] ?? ''}-${Math.floor(nth / SERVICES.length)}`,
      index: index++,
      nodes,
      shared: isCrowded && place === 0 ? SHARED_CONFIG : undefined,
    })),
  );
}

export function* objectsOf(shape: Shape): Generator<KubeObject> {
  const missing = shape.census && { ...shape.census };
  for (const object of plannedObjects(shape)) {
    if (missing && object.kind in missing) missing[object.kind as keyof KindCounts]--;
    yield object;
  }
  const empty = shape.namespaces.flatMap((count, index) => (count === 0 ? [namespaceName(index)] : []));
  if (missing) yield* fill(missing, empty, shape.nodes);
}

function* plannedObjects(shape: Shape): Generator<KubeObject> {
  const { nodes, namespaces, isCrowded, events = 0, megabyteObjects = 0, customKinds = 0 } = shape;
  const first = namespaceName(0);
  for (let index = 0; index < nodes; index++) yield node(index);
  for (const index of namespaces.keys()) yield* namespaceObjects(namespaceName(index));
  if (isCrowded) {
    yield configMap(first, SHARED_CONFIG, 200);
    yield* daemonSetObjects({ namespace: first, name: 'agent', index: 0, nodes, configMaps: [SHARED_CONFIG] });
  }
  for (let index = 0; index < megabyteObjects; index++) yield configMap(first, `bundle-${index}`, 1_000_000);
  for (let index = 0; index < customKinds; index++) yield* customKindObjects(index, first);
  const plans = plansOf(shape);
  let told = 0;
  for (const plan of plans) {
    const objects = new Application(plan).objects();
    yield* objects;
    for (; told < (events * (plan.index + 1)) / plans.length; told++) {
      yield event(objects[told % objects.length] as KubeObject, told);
    }
  }
}
