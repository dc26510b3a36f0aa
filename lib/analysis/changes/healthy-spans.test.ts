import { expect, it } from 'vitest';
import { app, CRASHING } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { DEPLOYMENT } from '@/lib/k8s/kind-keys';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { healthyAfter } from './healthy-spans';

it('follows a workload while its watch is behind', () => {
  const { graph, upsert, read } = clusterOf(app('shop/web', { status: CRASHING }));
  graph.apply({ type: 'coverage', coverage: { kind: DEPLOYMENT, namespace: null, status: 'stale' } }, NOW);
  upsert(app('shop/web'), NOW + 1000);
  upsert(app('shop/web', { status: CRASHING }), NOW + 9000);
  expect(healthyAfter(read(NOW + 9000).topology, 'apps/Deployment/shop/web', NOW)).toBe(8000);
});
