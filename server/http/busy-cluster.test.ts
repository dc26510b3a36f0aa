import { expect, it, onTestFinished } from 'vitest';
import { make } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { Engine } from '@/server/engine/engine';
import { manualSource } from '@/server/engine/testing/manual-source';
import { inThread } from './testing/in-thread';

const OBJECTS = 4000;

/** Large enough that an answer takes many slices, and written to between any two of them. */
async function busyCluster() {
  const { source, emit } = manualSource();
  const engine = new Engine(source);
  const cluster = inThread(engine);
  const write = (index: number, value: number) =>
    emit({ type: 'upsert', object: make('v1', 'ConfigMap', `ns${index % 40}/c${index}`, { data: { a: `${value}` } }) });
  emit({ type: 'connection', connection: { status: 'connected' } });
  for (let index = 0; index < OBJECTS; index++) write(index, 0);
  emit({ type: 'coverage', coverage: { kind: '*', namespace: null, status: 'synced' } });
  await engine.firstSync();
  let writes = 0;
  const keepWriting = () => void (write(0, ++writes), (next = setImmediate(keepWriting)));
  let next = setImmediate(keepWriting);
  onTestFinished(() => (clearImmediate(next), cluster.close()));
  return async (name: string, query: string) => {
    const response = await cluster.respond({ name, query, viewer: 'unlimited' }, new AbortController().signal);
    const text = await response.text();
    return { status: response.status, text };
  };
}

it.each([
  ['graph', '', 'core/ConfigMap/ns39/c3999'],
  ['graph', 'namespace=ns39', 'core/ConfigMap/ns39/c3999'],
  ['report', 'format=markdown', '4,000 objects'],
  ['findings', '', '"findings"'],
  ['posture', '', 'plain-text-credential'],
])('answers %s?%s whole while the cluster changes', async (name, query, part) => {
  const ask = await busyCluster();
  expect(await ask(name, query)).toMatchObject({ status: 200, text: expect.stringContaining(part) });
});
