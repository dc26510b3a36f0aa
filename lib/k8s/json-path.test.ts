import { expect, it } from 'vitest';
import { Field } from './field';
import { compileJsonPath } from './json-path';

const object = new Field({
  labels: { 'example.com/tier': 'gold' },
  ref: { name: 'a', global: true },
  conditions: [
    { type: 'Synced', status: 'False' },
    { type: 'Ready', status: 'True', reason: 'Up' },
  ],
});

it.each([
  ['.ref.name', ['a']],
  ['$.ref.*', ['a', true]],
  [String.raw`.labels.example\.com/tier`, ['gold']],
  [String.raw`.labels['example\.com/tier']`, ['gold']],
  ['labels["example.com/tier"]', ['gold']],
  ['.conditions[?(@.type=="Ready")].status', ['True']],
  [".conditions[?(@.type != 'Ready')].status", ['False']],
  ['.conditions[?(@.reason)].type', ['Ready']],
  ['conditions[].type', ['Synced', 'Ready']],
  ['.conditions[*].reason', ['Up']],
  ['.conditions[0].type', ['Synced']],
  ['.conditions[-1:].type', ['Ready']],
  ['ref[?(@.global==true)].name', ['a']],
  ['ref[?(@.global!=true)].name', []],
  ['.conditions[7].type', []],
  ['.conditions[', []],
  ['..name', []],
  ['.constructor', []],
  ['', []],
])('reads %s', (path, values) => {
  expect(compileJsonPath(path)(object).map(({ value }) => value)).toEqual(values);
});
