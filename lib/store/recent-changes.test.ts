import { expect, it } from 'vitest';
import { clusterOf } from '@/lib/testing/cluster';

const web = (ready: number, label = 'a') =>
  `{ apiVersion: apps/v1, kind: Deployment, metadata: { name: web, namespace: n, labels: { x: ${label} } }, spec: { replicas: 3 },
     status: { replicas: 3, updatedReplicas: 3, readyReplicas: ${ready}, availableReplicas: ${ready} } }`;

it('takes a first list for no news, and keeps a telling change over a silent one that follows at once', () => {
  const cluster = clusterOf(web(3));
  const notes = () =>
    cluster
      .read()
      .topology.recentChanges()
      .map(({ note }) => note);
  expect(notes()).toEqual([]);
  cluster.upsert(web(1));
  cluster.upsert(web(1, 'b'));
  expect(notes()).toEqual(['3/3 ready → 1/3 ready']);
});
