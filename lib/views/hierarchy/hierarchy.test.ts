import { describe, expect, it } from 'vitest';
import type { Coverage } from '@/lib/k8s/source-event';
import { fixture } from '@/lib/kinds/testing/fixture';
import { askedScope } from '@/lib/testing/asked-scope';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { diff } from '@/lib/views/delta';
import { hierarchy } from './hierarchy';

const pod = (namespace: string, name: string, phase: string) => `
apiVersion: v1
kind: Pod
metadata: { name: ${name}, namespace: ${namespace} }
spec: { containers: [{ name: app, image: app }] }
status: { phase: ${phase} }
---`;

const CLUSTER = `${pod('shop', 'a', 'Succeeded')}${pod('shop', 'b', 'Failed')}${pod('blog', 'c', 'Succeeded')}
apiVersion: v1
kind: ConfigMap
metadata: { name: settings, namespace: shop }
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: high }
---
apiVersion: example.com/v1
kind: Widget
metadata: { name: w, namespace: shop }
`;

function partlySeen(...lists: [string, string | null, Coverage['status']][]) {
  const cluster = clusterOf(CLUSTER, { complete: false });
  for (const [kind, namespace, status] of lists)
    cluster.graph.apply({ type: 'coverage', coverage: { kind, namespace, status } }, NOW);
  return cluster;
}

describe('counts', () => {
  it('are by state, everywhere or in one namespace', () => {
    const db = clusterOf(CLUSTER).read();
    expect(hierarchy(db, undefined).kinds['core/Pod']).toEqual({
      category: 'workloads',
      counts: { converged: 2, degraded: 1 },
      sight: 'complete',
    });
    expect(hierarchy(db, 'blog').kinds['core/Pod']?.counts).toEqual({ converged: 1 });
  });

  it('keep cluster-scoped kinds when a namespace is chosen, and say so', () => {
    const priority = (namespace: string) =>
      hierarchy(clusterOf(CLUSTER).read(), namespace).kinds['scheduling.k8s.io/PriorityClass'];
    expect(priority('shop')).toMatchObject({ counts: { static: 1 }, clusterWide: true });
    expect(priority('_')).toEqual({ category: 'infrastructure', counts: { static: 1 }, sight: 'complete' });
  });

  it('include custom kinds', () => {
    expect(hierarchy(clusterOf(CLUSTER).read(), undefined).kinds['example.com/Widget']).toMatchObject({
      custom: true,
      category: 'observability',
    });
  });

  it('are worked out without listing an object, and links by listing only custom kinds', () => {
    const { scope, asked } = askedScope();
    const db = clusterOf(CLUSTER).reader.read(scope, NOW);
    expect(db.counts.size).toBeGreaterThan(0);
    asked.clear();
    hierarchy(db, undefined);
    expect([...asked]).toEqual([]);
    expect(hierarchy(db, undefined, 'workloads').links).not.toEqual([]);
    expect([...asked]).toEqual(['example.com/Widget shop']);
  });

  it('are all that changes with a state', () => {
    const cluster = clusterOf(CLUSTER);
    const before = hierarchy(cluster.read(), undefined, 'workloads');
    cluster.upsert(pod('shop', 'b', 'Succeeded').replace('---', ''));
    const paths = diff(before, hierarchy(cluster.read(), undefined, 'workloads')).map(({ path }) => path.join(' '));
    expect(paths).toEqual(['kinds core/Pod counts converged', 'kinds core/Pod counts degraded']);
  });
});

describe('zero means none only where the kind was listed', () => {
  const CRD = 'apiextensions.k8s.io/CustomResourceDefinition';
  const ROUTE = 'gateway.networking.k8s.io/HTTPRoute';
  it.each<[string, Parameters<typeof partlySeen>, string, string | undefined, string]>([
    ['listed', [['core/Secret', null, 'synced']], 'core/Secret', undefined, 'complete'],
    ['forbidden', [['core/Secret', null, 'forbidden']], 'core/Secret', undefined, 'unseen'],
    ['still being listed', [['core/Secret', null, 'syncing']], 'core/Secret', undefined, 'unseen'],
    ['not in the files', [], 'core/Secret', undefined, 'unseen'],
    ['in the files', [], 'core/Pod', undefined, 'partial'],
    ['listed in one namespace of all', [['core/Secret', 'shop', 'synced']], 'core/Secret', undefined, 'partial'],
    ['listed in this namespace', [['core/Secret', 'shop', 'synced']], 'core/Secret', 'shop', 'complete'],
    ['listed in another namespace', [['core/Secret', 'shop', 'synced']], 'core/Secret', 'blog', 'unseen'],
    ['an add-on without its CRD', [[CRD, null, 'synced']], ROUTE, undefined, 'not-installed'],
    ['an add-on where CRDs are unseen', [[CRD, null, 'forbidden']], ROUTE, undefined, 'unseen'],
    ['built in, so never with a CRD', [[CRD, null, 'synced']], 'batch/Job', undefined, 'unseen'],
    ['not an API object', [], 'rbac.authorization.k8s.io/User', undefined, 'implied'],
  ])('%s', (_, lists, kind, namespace, sight) => {
    expect(hierarchy(partlySeen(...lists).read(), namespace).kinds[kind]?.sight).toBe(sight);
  });

  it('outside the viewer’s scope', () => {
    const db = clusterOf(CLUSTER).reader.read({ key: 'no pods', allows: (kind) => kind !== 'core/Pod' }, NOW);
    expect(hierarchy(db, undefined).kinds['core/Pod']).toEqual({
      category: 'workloads',
      counts: {},
      sight: 'unseen',
    });
  });
});

it('links a category to the others through the kinds in use', () => {
  expect(hierarchy(clusterOf(CLUSTER).read(), undefined, 'configuration').links).toEqual([
    { other: 'workloads', type: 'reads-env', from: ['core/Pod'], to: ['core/ConfigMap'] },
    { other: 'workloads', type: 'mounts', from: ['core/Pod'], to: ['core/ConfigMap'] },
    { other: 'workloads', type: 'uses', from: ['core/Pod'], to: ['core/ConfigMap'] },
  ]);
});

it('gives a custom kind the arrows that its objects have', () => {
  const db = clusterOf(
    fixture(`
example.com/Widget a: {spec: {secretName: login}}
example.com/Widget blog/b: {spec: {configMapRef: {name: settings}}}
Deployment web: {owner: example.com/Widget a}
Secret login: {}`),
  ).read();
  const linksIn = (namespace?: string) => hierarchy(db, namespace, 'observability').kinds['example.com/Widget']?.links;
  expect(linksIn()).toEqual([
    { type: 'owns', to: ['apps/Deployment'] },
    { type: 'uses', to: ['core/ConfigMap', 'core/Secret'], inferred: true },
  ]);
  expect(linksIn('blog')).toEqual([{ type: 'uses', to: ['core/ConfigMap'], inferred: true }]);
  expect(hierarchy(db, undefined, 'configuration').links).toContainEqual({
    other: 'observability',
    type: 'uses',
    from: ['example.com/Widget'],
    to: ['core/Secret'],
  });
});
