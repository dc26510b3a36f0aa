import { expect, it } from 'vitest';
import type { FleetCluster } from './fleet';
import { verdictOn } from './verdict';

const PROD: FleetCluster = { name: 'prod', status: 'live' };

it.each<[Omit<FleetCluster, 'name'>, string]>([
  [{ status: 'live' }, 'Nothing needs attention in 2 watched clusters.'],
  [{ status: 'forbidden' }, 'Nothing needs attention in 1 watched cluster.'],
  [{ status: 'partial' }, 'Nothing needs attention in 2 watched clusters, among the kinds that can be seen.'],
  [{ status: 'live', alertFailures: ['It answers HTTP 500.'] }, 'edge has undelivered alerts.'],
  [{ status: 'stale' }, 'edge cannot be read.'],
  [{ status: 'pending' }, 'edge is still being read.'],
])('judges a quiet cluster beside one that is %j', (edge, verdict) => {
  expect(verdictOn([PROD, { name: 'edge', ...edge }])).toBe(verdict);
});

it('tells a viewer who may see no cluster', () => {
  expect(verdictOn([{ ...PROD, status: 'forbidden' }])).toBe('You have no access to any watched cluster.');
});
