import { expect, it, onTestFinished, vi } from 'vitest';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { isRecord } from '@/lib/k8s/json';
import { EVERYTHING } from '@/lib/k8s/scope';
import { configMap, watched } from './testing/watched';

const COUNT = 450;
const numbers = Array.from({ length: COUNT }, (_, n) => n);

/** On a clock by which each object takes a second to parse or serialize: how many were, and the most in one turn of the event loop. */
async function takenIn(work: () => Promise<unknown>) {
  const [all, atOnce] = [new Set<string>(), new Set<string>()];
  let [mostAtOnce, late] = [0, 0];
  const note = (value: unknown) => {
    if (!isRecord(value) || !('kind' in value && 'metadata' in value)) return value;
    late += 1000;
    for (const ids of [all, atOnce]) ids.add(idOf(value as KubeObject));
    mostAtOnce = Math.max(mostAtOnce, atOnce.size);
    setImmediate(() => atOnce.clear());
    return value;
  };
  const now = performance.now.bind(performance);
  const { parse, stringify } = JSON;
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(performance, 'now').mockImplementation(() => now() + late);
  vi.spyOn(JSON, 'parse').mockImplementation((...args) => note(parse(...args)));
  vi.spyOn(JSON, 'stringify').mockImplementation((value, ...rest) => stringify(note(value), ...rest));
  await work();
  return { all: all.size, mostAtOnce };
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
  // Once deleted, they can neither be borrowed from the live graph nor be parsed by its analyses meanwhile.
  live.after(1000);
  for (const n of numbers) {
    for (const id of [`core/Pod/shop/p${n}`, `core/ConfigMap/shop/c${n}`]) live.emit({ type: 'delete', id });
  }
  await live.settle();
  const taken = await takenIn(() => live.history.read({ at, scope: EVERYTHING, namespaces: ['shop'] }));
  expect(taken).toEqual({ all: 3 * COUNT, mostAtOnce: 1 });
});

it('lets the event loop turn while it opens a baseline of many parts, and reads it once for two viewers', async () => {
  const live = watched();
  await live.list(numbers.map((n) => configMap(`c${n}`, { text: 'x'.repeat(10_000) })));
  const baselines = live.history.baselines!;
  await baselines.save('release', live.engine);
  const open = () => baselines.open('release', live.engine);
  const opened = new Set<unknown>();
  const taken = await takenIn(() => Promise.all([1, 2].map(async () => opened.add(await open()))));
  expect([taken, opened.size]).toEqual([{ all: COUNT, mostAtOnce: 1 }, 1]);
});

it('gives the new baseline whole when it is replaced while being opened', async () => {
  const live = watched();
  const bulk = numbers.map((n) => configMap(`c${n}`, { text: 'x'.repeat(30_000) }));
  await live.list([...bulk, configMap('a', { n: '1' })]);
  const baselines = live.history.baselines!;
  await baselines.save('release', live.engine);
  const at = live.after(1000, configMap('a', { n: '2' }));
  for (const object of bulk) live.emit({ type: 'delete', id: idOf(object) });

  // The store answers in order, so two lists let the first of the old baseline's many parts be read.
  const opening = baselines.open('release', live.engine);
  await baselines.list();
  await baselines.list();
  await baselines.save('release', live.engine, { replace: true });
  const { info, graph } = await opening;
  expect([info.at, [...graph.ids()]]).toEqual([at, ['core/ConfigMap/shop/a']]);
  expect(graph.body('core/ConfigMap/shop/a')?.data).toEqual({ n: '2' });
});
