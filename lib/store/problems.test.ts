import { expect, it } from 'vitest';
import { POD, SECRET } from '@/lib/k8s/kind-keys';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { sourceStatus } from '@/lib/views/source-status';
import { visibleGaps } from '@/lib/views/timeline/gaps';

const OWN_PODS: Scope = { key: 'own', namespaces: ['own'], allows: (kind, place) => kind === POD && place === 'own' };

it('tells a limited viewer of trouble, but not in words that could name anything', () => {
  const { graph, reader } = clusterOf([], { complete: false });
  for (const kind of [POD, SECRET]) {
    graph.apply({ type: 'coverage', coverage: { kind, namespace: null, status: 'stale', message: 'private' } }, NOW);
  }
  graph.apply({ type: 'connection', connection: { status: 'failed', problem: { message: 'private' } } }, NOW);
  graph.apply({ type: 'unreadable', problem: { message: 'private' } }, NOW);
  const statusIn = (scope: Scope) => sourceStatus(reader.read(scope, NOW), { type: 'cluster', name: 'c' });
  expect(JSON.stringify(statusIn(EVERYTHING)).match(/private/g)).toHaveLength(4);
  expect(JSON.stringify(statusIn(OWN_PODS))).not.toContain('private');
  expect(statusIn(OWN_PODS)).toMatchObject({
    problem: { message: expect.any(String) },
    unreadable: [{ message: expect.any(String) }],
    blindSpots: [{ kind: POD, status: 'stale' }],
    limits: { namespaces: ['own'], hiddenKinds: [SECRET] },
  });
});

it('shows them the gaps of a cluster-wide watch on a kind that they see somewhere', () => {
  const stored = [POD, SECRET].map((kind) => ({ kind, from: 1, to: 2, reason: 'stale' as const }));
  expect(visibleGaps(stored, OWN_PODS)).toEqual([{ from: 1, to: 2, reason: 'stale', kinds: [POD] }]);
});
