import { afterAll, expect, it } from 'vitest';
import type { ClusterList } from '@/lib/api/clusters';
import type { Screen } from '@/lib/api/screen';
import { plainText } from '@/lib/learn/plain-text';
import { STORIES } from '@/lib/learn/registry';
import { ask, textOf } from '@/server/engine/viewers/testing/ask';
import { History } from '@/server/history/history';
import { createBackend } from '@/server/http/backend';
import { inThread } from '@/server/http/testing/in-thread';
import type { Source } from '@/server/sources/source';
import { Clusters } from './clusters';
import { Engine } from './engine';
import { GuestDemo, guestDemoEngine } from './guest-demo';

const ANN = { user: 'ann', groups: [] };

/** Someone's own cluster, which happens to be called demo. */
const own: Source = {
  info: { type: 'cluster', name: 'demo' },
  now: () => 0,
  run: (emit) => {
    emit({ type: 'upsert', object: { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'private' } } });
    return Promise.resolve();
  },
};
const clusters = new Clusters(inThread(new Engine(own)), [], async (name) => {
  const engine = await guestDemoEngine(name);
  const demo = inThread(engine, new History(engine));
  await engine.source.opened;
  return demo;
}).inviteDemo();
const [local, shared] = [createBackend(clusters), createBackend(clusters, { perViewer: true })];
afterAll(() => clusters.close());

it('gives way to clusters of the same name, unless one is the demo', () => {
  const names = [new GuestDemo(['prod']), new GuestDemo(['demo', 'demo-2']), new GuestDemo(['demo'], 'demo')];
  expect(names.map(({ name }) => name)).toEqual(['demo', 'demo-3', 'demo']);
});

/** What each step of the stories must say at its moment. */
const TOLD: Record<string, RegExp> = {
  spec: /catalog asks for 2 replicas of \S+:1\.9\.0/,
  status: /catalog has 2 pods, both ready.* is converged/,
  change: /asks for \S+:1\.10\.0\. Its spec is at generation 2, but its status still tells of generation 1/,
  reconcile: /catalog is progressing.*\nNew: catalog-\w+ has 1 pod.*\nOld: catalog-\w+ has 2 pods/,
  converged: /catalog asks for \S+:1\.10\.0 and has 2 pods, both ready.* is converged/,
  stuck: /payments asks for \S+-broken\. Just now payments is degraded/,
  cause: /payments.*\S+-broken.*\nMeanwhile payments still has \d ready pods?/,
  symptom: /Deployment reviews in shop is degraded \(OOMKilled\)/,
  'root-cause': /its pods keep running out of memory.*\nThe object to look at is Pod reviews-/,
  suspect: /Helm release reviews \(revision 2\) changed.*\n.*\n.*limits\.memory: "256Mi" -> "128Mi"/,
  fix: /\nhelm --kube-context=driftmap-demo -n shop rollback reviews 1\n/,
  after: /The overview has 4 more incidents/,
  release: /1 Argo CD release and 2 Helm releases.*\nRelease reviews in shop has 2 members/,
  helm: /reviews in shop is at revision 2 of the chart reviews-0\.3\.0.* 2 of its members are degraded/,
  gitops: /shop-staging in argocd follows the folder staging in https:\S+ at main.* Synced/,
  edits: /Helm does not undo edits to the members of Release reviews/,
  unreleased: /In shop, no release deploys cache, cart and 7 more/,
  declared: /Deployment cart with the manifest that was last applied.*They agree/,
  edit: /cart now asks for 4 replicas, but its declaration says 2/,
  quiet: /cart is converged \(4\/4 ready\)/,
  writer: /spec\.replicas of cart was last written by kubectl/,
  restore: /either declare spec\.replicas as 4, or set it back to 2/,
  fight:
    /(gitops and flag-operator|flag-operator and gitops) take turns to write data\.checkout of ConfigMap feature-flags/,
};

it.each(STORIES.flatMap(({ id, steps }) => steps.map(({ key, moment }) => ({ id, key, moment }))))(
  'tells $id/$key at its moment, from the first request on',
  async ({ id, key, moment }) => {
    const { demo } = (await (await ask(local, undefined, 'clusters')).json()) as ClusterList;
    const at = moment ? `&at=${demo?.moments[moment] ?? 'lost'}` : '';
    const text = await textOf(
      await ask(local, undefined, 'stream', `cluster=demo-2&view=learn&tour=${id}&step=${key}${at}`),
    );
    const { playing, map } = JSON.parse(/data: (.*)/.exec(text)?.[1] ?? text) as Screen;
    expect(plainText(playing?.text ?? []), text.slice(0, 200)).toMatch(TOLD[key]!);
    expect(map?.lit?.length).toBeGreaterThan(0);
  },
);

it('is open to whoever is signed in, and opens nothing else to them', async () => {
  expect(await textOf(await ask(local, undefined, 'namespaces', 'cluster=demo'))).toContain('private');
  const seen = await textOf(await ask(shared, ANN, 'namespaces', 'cluster=demo-2'));
  expect(seen).toContain('shop');
  expect(seen).not.toContain('private');
  const refused = [
    await ask(shared, undefined, 'namespaces', 'cluster=demo-2'),
    await ask(shared, ANN, 'namespaces', 'cluster=demo'),
    await ask(shared, ANN, 'save-baseline', 'cluster=demo-2', { name: 'mine' }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([401, 503, 403]);
});
