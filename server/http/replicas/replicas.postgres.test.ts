import { randomUUID } from 'node:crypto';
import { expect, it, onTestFinished } from 'vitest';
import { linkTo } from '@/server/history/testing/link';
import { historyUrl } from '@/server/history/testing/store';
import type { ClusterWorker } from '@/server/http/worker/cluster-worker';
import { Replicas } from './replicas';
import { SharedDatabase } from './shared-database';

const CLUSTERS = ['edge', 'prod'];
const CALL = { name: 'graph', query: '', viewer: 'unlimited' } as const;

/** Its workers answer with the replica's name. */
async function replica(name: string, installation: string) {
  const link = await linkTo(historyUrl!);
  const running = new Set<string>();
  const open = (cluster: string) => {
    running.add(cluster);
    const worker: Pick<ClusterWorker, 'respond' | 'close'> = {
      respond: () => Promise.resolve(new Response(name)),
      close: () => Promise.resolve(void running.delete(cluster)),
    };
    return Promise.resolve(worker as ClusterWorker);
  };
  const address = { listenHost: '127.0.0.1', host: '127.0.0.1', port: 0 };
  const settings = { ...address, installation, digestKeyId: 'key', offers: CLUSTERS, open };
  const replicas = new Replicas(new SharedDatabase(link.url), settings);
  onTestFinished(() => replicas.close());
  await replicas.start();
  const answerer = async (cluster: string) =>
    (await replicas.cluster(cluster).respond(CALL, new AbortController().signal)).text();
  return { link, running, answerers: () => Promise.all(CLUSTERS.map(answerer)) };
}

it('leaves its clusters to the others while the database is down for it alone, and passes requests on', async () => {
  const installation = randomUUID();
  const [a, b] = [await replica('a', installation), await replica('b', installation)];
  const loads = () => [a.running.size, b.running.size];
  await expect.poll(loads, { timeout: 15_000 }).toEqual([1, 1]);

  a.link.cut();
  await expect.poll(loads, { timeout: 15_000 }).toEqual([0, 2]);
  expect(await a.answerers()).toEqual(['b', 'b']);
  expect(loads()).toEqual([0, 2]);

  // With the database down for both, nothing moves.
  b.link.cut();
  const attempts = a.link.refused();
  await expect.poll(a.link.refused, { timeout: 15_000 }).toBeGreaterThan(attempts + 1);
  expect(await a.answerers()).toEqual(['b', 'b']);
});
