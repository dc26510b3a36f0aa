import { expect, it, onTestFinished } from 'vitest';
import { controllers } from '@/lib/analysis/controllers/controllers';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { findings } from '@/lib/analysis/incidents/findings';
import { EVERYTHING } from '@/lib/k8s/scope';
import { NOW, objects } from '@/lib/testing/cluster';
import { releases } from '@/lib/views/releases/releases';
import { unfoldedGraph } from '@/lib/views/unfolded-graph';
import { guestDemoEngine } from '@/server/engine/guest-demo';
import { folderWith } from '@/server/sources/files/testing/folder';
import { PastGraphs } from './past-graphs';
import { configMap, iso, watched } from './testing/watched';

const SMALL = { pastSizes: { whole: 1, most: 2 } };
const namesIn = ({ topology }: ClusterView) => topology.everythingIn(null).map(({ name }) => name);

it('answers for the demo as a graph that is read whole from the store does', async () => {
  const demo = await guestDemoEngine('demo');
  onTestFinished(() => demo.stop());
  await demo.start().firstSync();
  const live = watched({ clock: { now: demo.source.now() } });
  for (const event of demo.feed.events()) live.emit(event);
  await live.settle();
  const query = { at: live.after(3_600_000), scope: EVERYTHING, namespaces: undefined };
  const answers = (db: ClusterView) =>
    structuredClone([unfoldedGraph(db, []), findings(db, []), controllers(db, []), releases(db, [])]);
  const borrowed = await live.history.read(query);
  const shared = borrowed.topology.everythingIn(null).filter((each) => each === live.engine.feed.graph.get(each.id));
  expect(shared.length).toBeGreaterThan(100);
  const rebuilt = await new PastGraphs(() => live.engine.emptyGraph()).read(live.history.position.store!, 0, query);
  expect(answers(borrowed)).toEqual(answers(rebuilt));
});

it('rewinds a large cluster whole, whatever is written meanwhile', async () => {
  const live = watched(SMALL);
  const names = Array.from({ length: 40 }, (_, n) => `c${n + 10}`);
  await live.list(names.map((name) => configMap(name, { n: 'old' })));
  live.after(3_600_000);
  let [turn, isRead] = [0, false];
  const write = () => {
    const name = names[turn++ % names.length]!;
    if (turn % 2 === 0) live.emit({ type: 'delete', id: `core/ConfigMap/shop/${name}` });
    else live.upsert(configMap(name, { n: 'new' }), configMap(`later${turn}`, {}));
    if (!isRead) setTimeout(write, 1);
  };
  write();
  const db = await live.history.read({ at: NOW, scope: EVERYTHING, namespaces: undefined });
  isRead = true;
  expect(turn).toBeGreaterThan(1);
  expect(namesIn(db)).toEqual(names);
  expect(new Set(names.map((name) => JSON.stringify(db.topology.body(`core/ConfigMap/shop/${name}`)?.data)))).toEqual(
    new Set(['{"n":"old"}']),
  );
});

it('leaves a frozen past as it is when a later time is asked for', async () => {
  const live = watched();
  await live.list([configMap('a', {})]);
  const later = live.after(1000, configMap('b', {}));
  const read = (at: number) => live.history.read({ at, scope: EVERYTHING, namespaces: undefined });
  const frozen = await read(NOW);
  live.history.freezePast();
  expect([namesIn(await read(later)), namesIn(frozen)]).toEqual([['a', 'b'], ['a']]);
});

it('does not borrow while another Driftmap writes the history, and so refuses a large cluster', async () => {
  const folder = await folderWith({});
  const first = watched({ folder, ...SMALL });
  await first.list(['a', 'b', 'c'].map((name) => configMap(name, {})));
  const second = watched({ folder, ...SMALL, isReadOnly: true });
  await second.list([configMap('other', {})]);
  expect(namesIn(await second.history.read({ at: NOW, scope: EVERYTHING, namespaces: ['shop'] }))).toEqual([
    'a',
    'b',
    'c',
  ]);
  await expect(second.ask('graph', `at=${iso(NOW)}`)).rejects.toThrow(/400.*namespace-needed/);
});

it('gives a namespace its edges to and from others, also those that have been removed since', async () => {
  const caller = (namespace: string, target: string) => `
{ apiVersion: v1, kind: Pod, metadata: { name: caller, namespace: ${namespace}, uid: ${namespace} }, spec: { containers: [
  { name: app, env: [{ name: API_URL, value: 'http://api.${target}.svc.cluster.local' }] }] } }
---
{ apiVersion: v1, kind: Service, metadata: { name: api, namespace: ${namespace} } }`;
  const live = watched(SMALL);
  const calls = { shop: 'payments', payments: 'ledger', ledger: 'ledger', web: 'shop', retired: 'shop' };
  await live.list(Object.entries(calls).flatMap(([namespace, target]) => objects(caller(namespace, target))));
  live.after(3_600_000);
  live.emit({ type: 'delete', id: 'core/Pod/retired/caller' });
  const db = await live.history.read({ at: NOW, scope: EVERYTHING, namespaces: ['shop'] });
  expect(db.outgoing('core/Pod/shop/caller').map(({ to }) => to)).toContain('core/Service/payments/api');
  expect(db.incoming('core/Service/shop/api').map(({ from }) => from)).toEqual([
    'core/Pod/retired/caller',
    'core/Pod/web/caller',
  ]);
  expect(db.presence('core/Service/ledger/api')).toBe('unseen');
});
