import { expect, it, onTestFinished, vi } from 'vitest';
import { EVERYTHING } from '@/lib/k8s/scope';
import { Graph } from '@/lib/store/graph';
import { configMap, watched } from './testing/watched';

const COUNT = 450;
const numbers = Array.from({ length: COUNT }, (_, n) => n);

/** On a clock by which each object takes a second: how many a graph took in, and the most in one turn of the event loop. */
async function takenIn(work: () => Promise<unknown>) {
  const taken = { all: 0, mostAtOnce: 0 };
  let [atOnce, late] = [0, 0];
  const now = performance.now.bind(performance);
  // eslint-disable-next-line @typescript-eslint/unbound-method -- called below with its graph
  const { apply } = Graph.prototype;
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(performance, 'now').mockImplementation(() => now() + late);
  vi.spyOn(Graph.prototype, 'apply').mockImplementation(function (this: Graph, ...args) {
    apply.apply(this, args);
    if (args[0].type !== 'upsert') return;
    late += 1000;
    taken.all++;
    taken.mostAtOnce = Math.max(taken.mostAtOnce, ++atOnce);
    setImmediate(() => (atOnce = 0));
  });
  await work();
  return taken;
}

it('lets the event loop turn while it rebuilds a namespace, replays its changes and fetches its Nodes', async () => {
  const live = watched({ pastSizes: { whole: 1, most: 2, bulky: 2 } });
  const nodes = numbers.map((n) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name: `n${n}` } }));
  const pods = numbers.map((n) => ({
    ...{ apiVersion: 'v1', kind: 'Pod', metadata: { name: `p${n}`, namespace: 'shop' } },
    spec: { nodeName: `n${n}` },
  }));
  await live.list([...nodes, ...pods]);
  const at = live.after(1000, ...numbers.map((n) => configMap(`c${n}`, {})));
  const taken = await takenIn(() => live.history.read({ at, scope: EVERYTHING, namespaces: ['shop'] }));
  expect(taken).toEqual({ all: 3 * COUNT, mostAtOnce: 1 });
});

it('lets the event loop turn while it opens a baseline of many parts, and reads it once for two viewers', async () => {
  const live = watched();
  await live.list(numbers.map((n) => configMap(`c${n}`, { text: 'x'.repeat(10_000) })));
  const baselines = live.history.baselines!;
  await baselines.save('release', live.engine);
  const open = () => baselines.open('release', live.engine);
  expect(await takenIn(() => Promise.all([open(), open()]))).toEqual({ all: COUNT, mostAtOnce: 1 });
});

it('gives the new baseline whole when it is replaced while being opened', async () => {
  const live = watched();
  await live.list([configMap('a', { n: '1' })]);
  const baselines = live.history.baselines!;
  await baselines.save('release', live.engine);
  const at = live.after(1000, configMap('a', { n: '2' }));
  const { store } = baselines;
  const part = store.baselinePart.bind(store);
  store.baselinePart = async (name, position) => {
    if (position === 1) {
      store.baselinePart = part;
      await baselines.save('release', live.engine, { replace: true });
    }
    return part(name, position);
  };
  const { info, graph } = await baselines.open('release', live.engine);
  expect([info.at, graph.body('core/ConfigMap/shop/a')?.data]).toEqual([at, { n: '2' }]);
});
