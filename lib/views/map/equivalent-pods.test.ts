import fc from 'fast-check';
import { expect, it } from 'vitest';
import { clusterOf, objects as parse } from '@/lib/testing/cluster';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { equivalentPodsAmong } from './equivalent-pods';
import { mapView } from './map';

const HEALTHY = '{ phase: Running, conditions: [{ type: Ready, status: "True" }] }';
const STATUSES = [HEALTHY, HEALTHY, HEALTHY, '{ phase: Succeeded }', '{ phase: Failed }'];

const pods = fc.array(fc.record({ status: fc.constantFrom(...STATUSES), config: fc.constantFrom('a', 'a', 'a', 'b') }));
const families = fc.array(
  fc.record({
    kind: fc.constantFrom('ReplicaSet', 'StatefulSet'),
    owner: fc.constantFrom('present', 'absent', 'replaced'),
    calls: fc.nat(2),
    pods,
  }),
  { minLength: 1, maxLength: 3 },
);
type Family = { kind: string; owner: string; calls: number; pods: { status: string; config: string }[] };

function documentsOf({ kind, owner, calls, pods }: Family, index: number) {
  const name = `app${index}`;
  const metadata = (own: string, more = '') => `metadata: { name: ${own}, namespace: n, ${more} }`;
  const owned = `labels: { app: ${name} }, ownerReferences: [{ apiVersion: apps/v1, kind: ${kind}, name: ${name}, uid: ${owner} }]`;
  const container = (config: string) =>
    `{ name: c, env: [{ name: URL, value: "http://app${calls}.n.svc" }], envFrom: [{ configMapRef: { name: ${name}-${config} } }] }`;
  return [
    ...(owner === 'absent' ? [] : [`{ apiVersion: apps/v1, kind: ${kind}, ${metadata(name, 'uid: present')} }`]),
    `{ apiVersion: v1, kind: Service, ${metadata(name)}, spec: { selector: { app: ${name} } } }`,
    `{ apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, ${metadata(name)}, endpoints: [${pods.map((_, nth) => `{ targetRef: { kind: Pod, namespace: n, name: ${name}-${nth} } }`).join()}] }`,
    ...['a', 'b'].map((config) => `{ apiVersion: v1, kind: ConfigMap, ${metadata(`${name}-${config}`)} }`),
    ...pods.map(
      ({ status, config }, nth) =>
        `{ apiVersion: v1, kind: Pod, ${metadata(`${name}-${nth}`, owned)}, spec: { containers: [${container(config)}] }, status: ${status} }`,
    ),
  ];
}

it('draws the same map with and without the edges of twins', () => {
  const queries = [
    ...['relationships', 'ownership', 'networking', 'configuration'].map((lens) => ({ namespace: 'n', lens })),
    ...['apps/ReplicaSet', 'apps/StatefulSet', 'core/Service'].map((kind) => ({ focus: `${kind}/n/app0` })),
  ].map((query) => screenQuerySchema.parse(query));
  const account = '{ apiVersion: v1, kind: ServiceAccount, metadata: { name: default, namespace: n } }';
  // The label that tells the pods apart is also offered to group by.
  const drawn = (...args: Parameters<typeof mapView>) => ({ ...mapView(...args), groupings: undefined });
  let equivalentPods = 0;
  fc.assert(
    fc.property(families, fc.boolean(), (all, complete) => {
      const objects = parse([account, ...all.flatMap(documentsOf)].join('\n---\n'));
      // A pod with a label of its own is nobody's twin.
      const distinct = objects.map((each) => {
        const { name, labels } = each.metadata;
        return { ...each, metadata: { ...each.metadata, labels: { ...(labels as object), own: name } } };
      });
      const [alike, unlike] = [clusterOf(objects, { complete }).read(), clusterOf(distinct, { complete }).read()];
      equivalentPods += equivalentPodsAmong(alike, alike.topology.everythingIn('n')).size;
      expect(equivalentPodsAmong(unlike, unlike.topology.everythingIn('n')).size).toBe(0);
      for (const query of queries) expect(drawn(alike, query)).toEqual(drawn(unlike, query));
    }),
    { seed: 6, numRuns: 40 },
  );
  expect(equivalentPods).toBeGreaterThan(20);
});
