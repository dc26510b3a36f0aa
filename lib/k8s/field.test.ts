import { expect, it } from 'vitest';
import { Field } from './field';

it('knows its path, by merge keys where an item has them', () => {
  const ports = new Field({ ports: [{ containerPort: 53, protocol: 'UDP' }, { containerPort: 80 }, null] }).get(
    'ports',
  );
  expect(ports.items('containerPort', 'protocol').map((item) => item.get('name').path)).toEqual([
    'ports[containerPort=53,protocol=UDP].name',
    'ports[containerPort=80].name',
    'ports[2].name',
  ]);
});

it.each([
  ['app.yaml', 'data["app.yaml"]'],
  ['log-level', 'data.log-level'],
  ['9', 'data["9"]'],
  ['a"b', 'data["a\\"b"]'],
])('quotes the key %s only if it must', (key, path) => {
  expect(new Field({}).get('data', key).path).toBe(path);
});

it.each([undefined, null, '', false])('reads %j as nothing', (value) => {
  const field = new Field(value);
  expect([field.string, field.number, field.time, field.intOrString, field.get('a', 'b').value]).toEqual(
    Array(5).fill(undefined),
  );
  expect([field.items(), field.keys, field.strings, field.stringMap]).toEqual([[], [], [], {}]);
});

it('converts no type to another', () => {
  expect([new Field('1').number, new Field(1).string, new Field('true').isTrue]).toEqual([undefined, undefined, false]);
  expect(new Field(['a', 1, null]).strings).toEqual(['a']);
});

it('keeps zero and false as values', () => {
  expect([new Field(0).intOrString, new Field(false).exists, new Field(null).exists]).toEqual([0, true, false]);
});

it('reads unquoted labels as their text', () => {
  expect(new Field({ a: 1, b: true, c: '', d: null, e: {} }).stringMap).toEqual({ a: '1', b: 'true', c: '' });
});

it('reads no inherited property', () => {
  expect([new Field({}).get('constructor').exists, new Field(['a']).get('length').exists]).toEqual([false, false]);
});

it('reads times', () => {
  expect([new Field('1970-01-01T01:00:01+01:00').time, new Field('soon').time]).toEqual([1000, undefined]);
});
