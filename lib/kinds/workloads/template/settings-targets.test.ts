import { expect, it } from 'vitest';
import { Field } from '@/lib/k8s/field';
import { settingsReader } from './settings-targets';

const container = {
  name: 'app',
  image: 'shop/web:1',
  args: ['--redis-addr=redis:6379'],
  envFrom: [{ configMapRef: { name: 'settings' } }],
};
const pod = (change = {}, list = 'containers') => new Field({ spec: { [list]: [{ ...container, ...change }] } });

it('reads the settings once for revisions that differ only in their image tag', () => {
  const read = settingsReader(['spec']);
  expect(read(pod({ image: 'shop/web:2' }), 'shop')).toBe(read(pod(), 'shop'));
});

it.each([
  ['namespace', pod(), 'other'],
  ['container name', pod({ name: 'web' }), 'shop'],
  ['argument', pod({ args: ['--redis-addr=cache:6379'] }), 'shop'],
  ['command', pod({ command: ['wait', '--host=db'] }), 'shop'],
  ['variable', pod({ env: [{ name: 'DB_HOST', value: 'db' }] }), 'shop'],
  ['source of variables', pod({ envFrom: [{ secretRef: { name: 'settings' } }] }), 'shop'],
  ['kind of container', pod({}, 'initContainers'), 'shop'],
])('reads them afresh after a pod with another %s', (_, other, namespace) => {
  const read = settingsReader(['spec']);
  const before = read(pod(), 'shop');
  const after = read(other, namespace);
  expect(after).not.toEqual(before);
  expect(after).toEqual(settingsReader(['spec'])(other, namespace));
});
