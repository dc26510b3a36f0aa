import { expect, it, onTestFinished, vi } from 'vitest';
import type { Fleet, FleetSearch, RemoteMembers } from '@/lib/views/fleet/fleet';
import { NOW, objects } from '@/lib/testing/cluster';
import { Clusters } from '@/server/engine/clusters';
import { Engine } from '@/server/engine/engine';
import { createBackend } from '@/server/http/backend';
import { totalsOfEach } from '@/server/http/metrics/fleet-metrics';
import { inThread } from '@/server/http/testing/in-thread';
import type { Source } from '@/server/sources/source';
import { SourceError } from '@/server/sources/source-error';

const WEB = 'apps/Deployment/shop/web';

const web = (image: string, annotations = '{}') => `
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: shop, annotations: ${annotations} }
spec: { template: { spec: { containers: [{ name: web, image: "${image}" }] } } }`;

const application = (name: string, destination: string) => `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: ${name}, namespace: argocd }
spec: { destination: ${destination} }
status:
  sync: { revision: abc }
  resources: [{ group: apps, kind: Deployment, namespace: shop, name: web }, { kind: ConfigMap, namespace: shop, name: lost }]`;

const CONTENTS: Record<string, string[]> = {
  hub: [
    web('web:1'),
    application('by-server', '{ server: "https://east.example.com" }'),
    application('by-mark', '{ name: known-to-argo-alone }'),
    application('unknown', '{ name: known-to-argo-alone }'),
  ],
  east: [
    web('web:2'),
    '{ apiVersion: v1, kind: Pod, metadata: { name: job, namespace: shop }, status: { phase: Failed } }',
  ],
  west: [web('web:1', '{ argocd.argoproj.io/tracking-id: "by-mark:apps/Deployment:shop/web" }')],
};

/** `dead` refuses connections, `stuck` never even starts, and `broken` has a bad kubeconfig. */
function setUp() {
  const started: string[] = [];
  const clusterOf = (name: string) => {
    const run: Source['run'] = (emit) => {
      for (const object of objects(CONTENTS[name]?.join('\n---\n') ?? '')) emit({ type: 'upsert', object });
      for (const kind of name === 'dead' ? [] : ['apps/Deployment', 'core/ConfigMap'])
        emit({ type: 'coverage', coverage: { kind, namespace: null, status: 'synced' } });
      const failed = { status: 'failed', problem: { message: 'It refuses connections.' } } as const;
      emit({ type: 'connection', connection: name === 'dead' ? failed : { status: 'connected' } });
      return Promise.resolve();
    };
    return inThread(new Engine({ info: { type: 'cluster', name }, now: () => NOW, run }));
  };
  let free = () => {};
  const stuck = new Promise<void>((resolve) => (free = resolve));
  const clusters = new Clusters(clusterOf('hub'), ['east', 'west', 'dead', 'stuck', 'broken'], async (name) => {
    started.push(name);
    if (name === 'stuck') await stuck;
    if (name === 'broken') throw new SourceError({ message: 'It has no server.' });
    return clusterOf(name);
  });
  onTestFinished(() => {
    free();
    return clusters.close();
  });
  const addresses = () => Promise.resolve([{ context: 'east', server: 'https://east.example.com' }]);
  const backend = createBackend(clusters, { addresses });
  const ask = async <T>(path: string, method = 'GET') =>
    (await (await backend.handle(new Request(`http://localhost/api/v1/${path}`, { method }))).json()) as T;
  const statuses = async () => (await ask<Fleet>('fleet')).clusters.map(({ status }) => status);
  const watch = (...names: string[]) => Promise.all(names.map((name) => ask(`watched?cluster=${name}`, 'POST')));
  return { clusters, started, ask, statuses, watch };
}

it('starts no context until it is chosen, and then keeps it with no page open', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { started, ask, statuses, watch, clusters } = setUp();
  expect(await statuses()).toEqual(['live', ...Array<string>(5).fill('unwatched')]);
  await ask('fleet-search?q=web');
  expect(await ask('remote-members?id=argoproj.io/Application/argocd/by-server')).toMatchObject({
    cluster: 'east',
    noAnswer: { status: 'unwatched' },
  });
  await totalsOfEach(clusters);
  expect(started).toEqual([]);

  await watch('east');
  await vi.advanceTimersByTimeAsync(20 * 60_000);
  expect([started, clusters.running('east')?.name]).toEqual([['east'], 'east']);
  await ask('watched?cluster=east', 'DELETE');
  expect((await statuses())[1]).toBe('unwatched');
  expect(await ask('watched?cluster=hub', 'DELETE')).toHaveProperty('error.code', 'always-watched');
});

it('gives a row for each cluster and a column for each that answers, whichever others are dead', async () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const { ask, statuses, watch } = setUp();
  await watch('east', 'west', 'dead', 'stuck', 'broken');
  await expect.poll(statuses).toEqual(['live', 'live', 'live', 'unreachable', 'pending', 'unreachable']);
  const { clusters, matrix } = await ask<Fleet>('fleet');
  expect(clusters[1]!.summary).toMatchObject({ incidents: 1, worst: { culprit: 'core/Pod/shop/job' } });
  expect([clusters[3]!.message, clusters[5]!.message]).toEqual(['It refuses connections.', 'It has no server.']);
  expect(matrix).toMatchObject({ clusters: ['hub', 'east', 'west'], differing: 1 });
  expect(matrix.rows).toMatchObject([
    { id: WEB, cells: [{ label: '1' }, { label: '2', isOdd: true }, { label: '1' }] },
  ]);
  expect((await ask<Fleet>('fleet?by=releases&q=mark')).matrix.rows).toMatchObject([
    { cells: [{ label: 'abc' }, { presence: 'missing' }, { presence: 'missing' }] },
  ]);

  const { results, skipped } = await ask<FleetSearch>('fleet-search?q=deploy/web');
  expect(results.map(({ cluster, node }) => [cluster, node.id])).toEqual(
    ['hub', 'east', 'west'].map((each) => [each, WEB]),
  );
  expect(skipped.map(({ cluster }) => cluster)).toEqual(['dead', 'stuck', 'broken']);
});

it("finds an Application's members by its server, or else by its mark", async () => {
  const { ask, watch } = setUp();
  await watch('east', 'west');
  const members = (name: string) =>
    ask<RemoteMembers>(`remote-members?id=argoproj.io/Application/argocd/${name}&wait=30000`);
  expect(await members('by-server')).toMatchObject({
    cluster: 'east',
    members: [{ node: { name: 'lost', presence: 'missing' } }, { node: { id: WEB, presence: 'present' } }],
  });
  expect(await members('by-mark')).toMatchObject({ cluster: 'west', inferred: true });
  expect(await members('unknown')).not.toHaveProperty('cluster');
});
