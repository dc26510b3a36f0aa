import { expect, it } from 'vitest';
import { Field } from './field';
import { equalitySelector, formatSelector, labelSelector, matches, requiredPairs } from './selector';

const selector = labelSelector(
  new Field({
    matchLabels: { app: 'web' },
    matchExpressions: [
      { key: 'zone', operator: 'In', values: ['eu', 'us'] },
      { key: 'tier', operator: 'NotIn', values: ['test'] },
      { key: 'team', operator: 'Exists' },
      { key: 'retired', operator: 'DoesNotExist' },
    ],
  }),
);
const labels = { app: 'web', zone: 'eu', team: '' };

it('matches when every requirement holds', () => {
  expect(matches(selector, labels)).toBe(true);
  expect(matches(selector, { ...labels, tier: 'live' })).toBe(true);
  expect(matches(selector, { app: 'web', zone: 'eu' })).toBe(false);
});

it.each<Record<string, string>>([{ app: 'Web' }, { zone: 'asia' }, { tier: 'test' }, { retired: '' }])(
  'fails on %j',
  (change) => {
    expect(matches(selector, { ...labels, ...change })).toBe(false);
  },
);

it('matches everything when empty, and nothing with an unknown operator', () => {
  expect(matches(labelSelector(new Field({})), {})).toBe(true);
  expect(matches([{ key: 'app', operator: 'Like', values: ['web'] }], labels)).toBe(false);
});

it('takes no inherited property for a label', () => {
  expect(matches([{ key: 'constructor', operator: 'Exists', values: [] }], {})).toBe(false);
});

it('tells an empty value from an absent label', () => {
  expect([labels, {}].map((each) => matches(equalitySelector({ team: '' }), each))).toEqual([true, false]);
});

it('narrows a search only by pairs that every match has', () => {
  expect(requiredPairs(selector)).toEqual(['app=web']);
});

it('is written as kubectl takes it', () => {
  expect(formatSelector(selector)).toBe('app=web,zone in (eu,us),tier!=test,team,!retired');
});
