import { expect, it } from 'vitest';
import { placeholder } from '@/server/sources/desired/render/placeholders';
import { substitute } from './substitute';

const HIDDEN = placeholder('from-secret', { secret: 'core/Secret/a/b', key: 'HIDDEN' });
const VALUES = new Map([
  ['HOST', 'shop.example.com'],
  ['UP', 'ABC'],
  ['HIDDEN', HIDDEN],
]);
const variables = (name: string) => VALUES.get(name) ?? '';

it.each([
  ['${HOST} $HOST ${UNSET}.', 'shop.example.com $HOST .'],
  ['$${HOST} $$ $$${UP} a\\\\b', '${HOST} $ $ABC a\\\\b'],
  ['${UNSET:=a b} ${UNSET:-${UP}x} ${UP:=no} ${UNSET=c} ${UP:+no}', 'a b ABCx ABC c ABC'],
  [
    '${HOST/./-} ${HOST//./-} ${HOST/#shop/$&} ${HOST/%.com/}',
    'shop-example.com shop-example-com $&.example.com shop.example',
  ],
  ['${HOST%.*} ${HOST%%.*} ${HOST#*.} ${HOST##*.}', 'shop.example shop example.com com'],
  ['${HOST:5} ${HOST:0:4} ${HOST: -3} ${UP:1:-1} ${#UP}', 'example.com shop com B 3'],
  ['${UP,} ${UP,,} ${HOST^} ${HOST^^}', 'aBC abc Shop.example.com SHOP.EXAMPLE.COM'],
  ['a.${HIDDEN:=x} ${HIDDEN/./-}', `a.${HIDDEN} ${placeholder('from-secret')}`],
])('substitutes %s', (text, wanted) => {
  expect(substitute(text, variables)).toBe(wanted);
});

it.each(['${}', '${HOST', '${a.b}', '${list[0]}', '${UNSET:=x'])('refuses %s, as Flux does', (text) => {
  expect(() => substitute(text, variables)).toThrow();
});
