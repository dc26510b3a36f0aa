import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { postureFindings } from '@/lib/analysis/posture/posture';
import type { KubeObject } from '@/lib/k8s/identity';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { controllers } from './controllers';
import { ago, definition, deployment, granted, lease, made, ownedBy, resource, wrote } from './testing/objects';

const KCM = 'kube-controller-manager';
const listOf = (objects: KubeObject[]) => controllers(clusterOf(objects).read(), []);
const writesOf = (objects: KubeObject[]) =>
  listOf(objects).flatMap(({ name, writes }) =>
    writes.map(({ kind, parts, inferred }) => `${name} ${kind} ${parts.join()}${inferred ? ' inferred' : ''}`),
  );
const operatorsIn = (objects: KubeObject[]) => listOf(objects).filter(({ type }) => type === 'operator');

const web = deployment('web', 1, 1, {
  managedFields: [
    wrote('helm', 'spec.template'),
    wrote('kubectl-edit', 'spec.paused'),
    wrote(KCM, 'spec.replicas', { subresource: 'scale' }),
    wrote(KCM, 'status.replicas'),
  ],
});
const replicaSet = made('apps/v1', 'ReplicaSet', 'web-1', {
  ownerReferences: [ownedBy(web)],
  managedFields: [wrote(KCM, 'spec.replicas'), wrote(KCM, 'status.replicas')],
});
const pod = made('v1', 'Pod', 'web-1-a', {
  ownerReferences: [ownedBy(replicaSet)],
  managedFields: [wrote(KCM, 'spec.containers'), wrote('Go-http-client', 'status.phase')],
});
const bare = (object: KubeObject) => ({ ...object, metadata: { ...object.metadata, managedFields: undefined } });

describe('built-in controllers', () => {
  const expected = [
    'deployment-controller apps/Deployment status inferred',
    'deployment-controller apps/ReplicaSet spec inferred',
    'horizontal-pod-autoscaler apps/Deployment scale inferred',
    'kubelet core/Pod status inferred',
    'replicaset-controller apps/ReplicaSet status inferred',
    'replicaset-controller core/Pod spec inferred',
  ];

  it("are told apart, and people's tools are none of them", () => {
    expect(writesOf([web, replicaSet, pod])).toEqual(expected);
  });

  it('follow from kinds and owners in a dump without managedFields', () => {
    expect(writesOf([web, replicaSet, pod].map(bare))).toEqual(expected.filter((line) => !line.includes('scale')));
  });

  it('are found from their Events and roles, and are not alive without evidence', () => {
    const about = {
      involvedObject: { apiVersion: 'v1', kind: 'Pod', name: 'a' },
      reportingComponent: 'default-scheduler',
    };
    const found = listOf([made('v1', 'Event', 'a', {}, about), ...granted('system:controller:ttl-controller')]);
    expect(found).toMatchObject([
      { name: 'kube-scheduler', foundBy: ['events'], liveness: { state: 'unknown' } },
      { name: 'ttl-controller', foundBy: ['rbac'], liveness: { state: 'unknown' } },
    ]);
  });
});

describe('operators', () => {
  const scaffolded = (brand: string, kind: string) => [
    definition(`${brand}.dev`, kind),
    resource(`${brand}.dev`, kind, 'one', 'manager'),
    deployment(`x-${kind.toLowerCase()}`),
    ...granted(`x-${kind.toLowerCase()}`, `patch ${brand}.dev ${kind.toLowerCase()}s/status`),
  ];

  it('that all write as "manager" are told apart by their rights', () => {
    const held = lease('0a1b2c3d.acme.dev', 'x-cache-5d8f-abcde', 1);
    expect(operatorsIn([...scaffolded('acme', 'Cache'), ...scaffolded('zeta', 'Queue'), held])).toMatchObject([
      { name: 'x-cache', writes: [{ kind: 'acme.dev/Cache' }], leases: [{ name: '0a1b2c3d.acme.dev' }] },
      { name: 'x-queue', writes: [{ kind: 'zeta.dev/Queue' }], leases: [], identity: { name: 'x-queue' } },
    ]);
  });

  it('are found from RBAC without managedFields, but a pipeline that may edit the kind is none', () => {
    const pipeline = [deployment('ci'), ...granted('ci', 'patch acme.dev caches')];
    expect(operatorsIn([...scaffolded('acme', 'Cache').map(bare), ...pipeline])).toMatchObject([
      { name: 'x-cache', foundBy: ['rbac'], writes: [{ kind: 'acme.dev/Cache', inferred: true }] },
    ]);
    expect(operatorsIn([definition('acme.dev', 'Cache'), ...pipeline])).toEqual([]);
  });

  it('of a built-in kind run where its status may be written', () => {
    const ingress = made('networking.k8s.io/v1', 'Ingress', 'a', {
      managedFields: [wrote('lb', 'status.loadBalancer')],
    });
    const edge = [deployment('edge'), ...granted('edge', 'update networking.k8s.io ingresses/status')];
    expect(operatorsIn([ingress, ...edge])).toMatchObject([{ name: 'lb', workloads: [{ name: 'edge' }] }]);
  });

  it('include Argo CD and Flux, under the names of their workloads', () => {
    const found = listOf([
      resource('argoproj.io', 'Application', 'shop', 'argocd-application-controller'),
      made('v1', 'ConfigMap', 'a', { managedFields: [wrote('argocd-controller', 'data.a')] }),
      made('v1', 'ConfigMap', 'b', {
        managedFields: [wrote('kustomize-controller', 'data.a'), wrote('flux', 'data.b')],
      }),
      deployment('argocd-application-controller'),
      deployment('kustomize-controller'),
    ]);
    expect(found.filter(({ type }) => type !== 'built-in')).toMatchObject([
      { type: 'gitops', managers: ['argocd-application-controller', 'argocd-controller'], objects: 2 },
      {
        type: 'gitops',
        name: 'kustomize-controller',
        liveness: { state: 'alive' },
        workloads: [{ kind: 'Deployment' }],
      },
    ]);
  });

  it('have their rights beside their writes, and broad ones are posture', () => {
    const rules = [
      'patch acme.dev caches/status',
      'list core secrets',
      'create core pods',
      'bind rbac.authorization.k8s.io clusterroles',
    ];
    const objects = [...scaffolded('acme', 'Cache'), ...granted('x-cache', ...rules), ...scaffolded('zeta', 'Queue')];
    expect(operatorsIn(objects)[0]?.reach?.rights).toMatchObject([
      { resource: 'caches.acme.dev/status', seen: ['acme.dev/Cache'] },
      { resource: 'pods', verbs: ['create'], seen: [] },
    ]);
    const broad = (all: KubeObject[]) =>
      postureFindings(clusterOf(all).read(), []).flatMap(({ rule, message }) =>
        rule === 'broad-rights' ? message : [],
      );
    expect(broad(objects)).toEqual([
      'x-cache, inferred to run as ServiceAccount x-cache, may bind roles that it does not hold, read Secrets in every namespace and create pods in every namespace',
    ]);
    // A wildcard says nothing of whose kind it is, but the Lease does.
    const held = lease('0a1b2c3d.acme.dev', 'x-cache-5d8f-abcde', 1);
    expect(broad([...objects, held, ...granted('x-cache', '* * *')])).toEqual([
      expect.stringContaining('may do anything'),
    ]);
  });
});

it('counts writes by their writer, and forgets them after five minutes', () => {
  const cluster = clusterOf([resource('acme.dev', 'Cache', 'one', 'cache-operator')]);
  const rate = (now: number) => controllers(cluster.read(now), [])[0]?.writesPerMinute;
  expect(rate(NOW)).toBeUndefined();
  for (const manager of ['cache-operator', 'cache-operator', 'kubectl-edit', 'cache-operator']) {
    const managedFields = [wrote('cache-operator', 'status.a'), wrote(manager, 'status.b', { time: ago(0) })];
    cluster.upsert([resource('acme.dev', 'Cache', 'one', undefined, { managedFields })]);
  }
  expect([rate(NOW), rate(NOW + 120_000), rate(NOW + 360_000)]).toEqual([3, 1.5, 0]);
});

it('shows a viewer only what is in their scope', () => {
  const { reader } = clusterOf([
    resource('acme.dev', 'Cache', 'mine', 'cache-operator', { namespace: 'team' }),
    resource('acme.dev', 'Cache', 'theirs', 'cache-operator'),
    resource('acme.dev', 'Queue', 'theirs', 'queue-operator'),
    deployment('cache-operator', 0),
    lease('cache-operator', 'cache-operator-1-a', 1),
  ]);
  const db = reader.read({ key: 'team', allows: (_kind, namespace) => namespace === 'team' }, NOW);
  expect(controllers(db, [])).toMatchObject([
    { name: 'cache-operator', objects: 1, workloads: [], leases: [], liveness: { state: 'unknown' } },
  ]);
});

it('gives the same answer whatever came and went before, and in whatever order', () => {
  const objects = [
    ...[web, replicaSet, pod],
    definition('acme.dev', 'Cache'),
    resource('acme.dev', 'Cache', 'one', 'cache-operator'),
    deployment('cache-operator'),
    lease('lock', 'cache-operator-1-a', 1),
    ...granted('cache-operator', 'patch acme.dev caches/status'),
  ];
  const steady = (all: ReturnType<typeof listOf>) => all.map(({ writesPerMinute, ...rest }) => rest);
  const order = fc.shuffledSubarray(objects, { minLength: objects.length });
  fc.assert(
    fc.property(order, fc.subarray(objects), (arrivals, removed) => {
      const cluster = clusterOf([], { complete: false });
      for (const object of arrivals) {
        cluster.upsert([bare(object)]);
        controllers(cluster.read(), []);
        cluster.upsert([object]);
      }
      for (const object of removed) cluster.remove(object);
      const left = clusterOf(
        objects.filter((object) => !removed.includes(object)),
        { complete: false },
      );
      expect(steady(controllers(cluster.read(), []))).toEqual(steady(controllers(left.read(), [])));
    }),
    { seed: 7, numRuns: 12 },
  );
});
