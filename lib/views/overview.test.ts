import { describe, expect, it } from 'vitest';
import type { Coverage } from '@/lib/k8s/source-event';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { overview } from './overview';

const claims = (status: Coverage['status'], namespace: string | null = null): Coverage => ({
  kind: 'core/PersistentVolumeClaim',
  namespace,
  status,
  resource: { version: 'v1', plural: 'persistentvolumeclaims', namespaced: true },
});
const NO_VOLUMES: Coverage = {
  kind: 'core/PersistentVolume',
  namespace: null,
  status: 'forbidden',
  resource: { version: 'v1', plural: 'persistentvolumes', namespaced: false },
};

describe('an empty category', () => {
  it.each<[string, Coverage[], string | undefined, boolean]>([
    ['files', [], undefined, false],
    ['files that are complete', [{ kind: '*', namespace: null, status: 'synced' }], 'a', true],
    ['a list', [claims('synced')], undefined, true],
    ['a list that has gone stale', [claims('stale')], 'a', true],
    ['a list under way', [claims('syncing')], undefined, false],
    ['a forbidden kind', [claims('synced'), NO_VOLUMES], undefined, false],
    ['a forbidden kind that no namespace holds', [claims('synced', 'a'), NO_VOLUMES], 'a', true],
    ['the list of another namespace', [claims('synced', 'b')], 'a', false],
  ])('is proven or not by %s', (_, lists, namespace, isListed) => {
    const cluster = clusterOf([], { complete: false });
    for (const coverage of lists) cluster.graph.apply({ type: 'coverage', coverage }, NOW);
    expect(overview(cluster.read(), namespace).categories).toContainEqual({
      category: 'storage',
      counts: {},
      isListed,
    });
  });
});
