import { expect, it } from 'vitest';
import { idOf } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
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
  const stored = engine.feed.laterText(idOf(object))?.();
  expect(stored).toContain('"key"');
  expect(stored).not.toContain(VALUE);
});
