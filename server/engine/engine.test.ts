import { expect, it, onTestFinished } from 'vitest';
import { ANALYSES } from '@/lib/analysis';
import type { DesiredStateProvider } from '@/lib/analysis/drift/providers';
import { idOf } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import { Engine } from './engine';
import { manualSource } from './testing/manual-source';

const VALUE = Buffer.from('correct horse').toString('base64');
const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db', namespace: 'a' }, data: { key: VALUE } };
const wrapper = { apiVersion: 'a.example/v1', kind: 'Copy', metadata: { name: 'db' }, spec: { template: secret } };

it.each([secret, wrapper])("does not keep a source's own text of a $kind that redaction changed", (object) => {
  const { source, emit } = manualSource();
  const engine = new Engine(source).start();
  emit({ type: 'upsert', object }, JSON.stringify(object));
  expect(engine.read(EVERYTHING).topology.get(idOf(object))).toBeDefined();
  const stored = engine.feed.graph.textOf(engine.feed.stored(idOf(object))!);
  expect(stored).toContain('"key"');
  expect(stored).not.toContain(VALUE);
});

it('computes no drift in a first sync, nor for states, until findings are asked for', async () => {
  const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'a' } };
  const id = idOf(settings);
  const compared: string[] = [];
  const provider: DesiredStateProvider = {
    ids: () => [id],
    has: (_, each) => each === id,
    declarationOf(_, each) {
      compared.push(each);
      return { source: { type: 'file', file: 'policy', line: 1 }, object: { ...settings, data: { mode: 'safe' } } };
    },
  };
  const plugins = [{ name: 'toy', desiredState: [provider] }, ...ANALYSES];
  const { source, emit } = manualSource();
  // Only the first sync of a source with an API server computes anything unasked.
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- no schema is fetched here
  const engine = new Engine({ ...source, api: {} as ClusterClient }, { plugins }).start();
  onTestFinished(() => engine.stop());
  emit({ type: 'upsert', object: { ...settings, data: { mode: 'fast' } } });
  emit({ type: 'coverage', coverage: { kind: '*', namespace: null, status: 'synced' } });
  emit({ type: 'connection', connection: { status: 'connected' } });

  expect(await engine.firstSync()).toBeUndefined();
  expect(await engine.unreadable()).toEqual([]);
  expect(engine.readStates(EVERYTHING).topology.get(id)).toBeDefined();
  expect(compared).toEqual([]);
  expect(engine.read(EVERYTHING).findingsOf(id)).toMatchObject([{ rule: 'drift', field: 'data.mode' }]);
  expect(compared).toContain(id);
});
