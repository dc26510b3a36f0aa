import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { withTokens } from './kubeconfig-tokens';

const TOKENS = { idToken: 'a.b.c', refreshToken: 'new' };

it.each([
  ['id-token: x # mine\nrefresh-token: old\n', 'id-token: a.b.c # mine\nrefresh-token: new\n'],
  ['{"id-token": "x", "refresh-token": "old"}', '{"id-token": "a.b.c", "refresh-token": "new"}'],
  ['{"refresh-token": "old"}', '{"id-token": "a.b.c", "refresh-token": "new"}'],
  ['a:\r\n  refresh-token: old\r\n', 'a:\r\n  id-token: a.b.c\r\n  refresh-token: new\r\n'],
  ['id-token: x\rrefresh-token: old\r', 'id-token: a.b.c\rrefresh-token: new\r'],
  ['id-token: >-\n  x\nrefresh-token: >-\n  old\nb: 1\n', 'id-token: a.b.c\nrefresh-token: new\nb: 1\n'],
  ['id-token:\nrefresh-token: old\n', 'id-token: "a.b.c"\nrefresh-token: new\n'],
  ['id-token: # none\nrefresh-token: old\n', 'id-token: "a.b.c" # none\nrefresh-token: new\n'],
  [
    'a: {id-token: x, refresh-token: &r old}\nb: {id-token: x, refresh-token: *r}\nc: {refresh-token: other}',
    'a: {id-token: a.b.c, refresh-token: &r new}\nb: {id-token: a.b.c, refresh-token: new}\nc: {refresh-token: other}',
  ],
])('changes only the tokens in %j', (source, expected) => {
  expect(withTokens(source, 'old', TOKENS)).toBe(expected);
});

it.each(['0123', 'yes', '-', '1//0a+b=', 'a: b #c', '*x'])('writes the token %s so that it is read back', (token) => {
  const text = withTokens('refresh-token: old\n', 'old', { refreshToken: token });
  expect(parse(text, { version: '1.1' })).toEqual({ 'refresh-token': token });
});
