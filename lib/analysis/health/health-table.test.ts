import { expect, it } from 'vitest';
import { app, CRASHING, make } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { clusterOf } from '@/lib/testing/cluster';

it('shows trouble at once during a large first list, and looks at the rest when the list ends', () => {
  const { graph, read, upsert } = clusterOf([]);
  const ingress = make('networking.k8s.io/v1', 'Ingress', 'one/front', {
    spec: { defaultBackend: { service: { name: 'gone', port: { number: 80 } } } },
  });
  const rulesOfIngress = () =>
    read()
      .findingsOf('networking.k8s.io/Ingress/one/front')
      .map(({ rule }) => rule);
  read();
  graph.isFilling = true;
  graph.coverage.set({ kind: 'networking.k8s.io/Ingress', namespace: null, status: 'syncing' });
  upsert([ingress, ...app('one/web', { status: CRASHING })]);
  expect(
    read()
      .topology.list('core/Pod', 'one')
      .map(({ id }) => read().node(id).state),
  ).toContain('degraded');
  expect(rulesOfIngress()).toEqual([]);
  graph.isFilling = false;
  expect(rulesOfIngress()).toContain('missing-reference');
});
