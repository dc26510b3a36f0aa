import { expect, it } from 'vitest';
import { compileJq } from './jq-paths';

const OBJECT = {
  'a.b/c': 1,
  items: [
    { name: 'app', port: 80 },
    { name: 'istio-proxy', on: true },
  ],
};

it.each([
  ['.items', ['items']],
  ['."a.b/c", .["a.b/c"]', ['a.b/c', 'a.b/c']],
  ['.items[]?.name', ['items 0 name', 'items 1 name']],
  ['.items.[-1]', ['items 1']],
  ['.items[] | select(.name == "app") | .port', ['items 0 port']],
  ['.items[] | select(.name != "app" and .on).name', ['items 1 name']],
  ['.items[] | select(.port == 81 or (.name | startswith("istio")))', ['items 1']],
  ['.items[] | select(.name | test("^is.*y$") | not)', ['items 0']],
  ['.items[] | select(has("port"))', ['items 0']],
  ['.absent[]', []],
])('finds the paths of %s', (expression, paths) => {
  expect(compileJq(expression)?.(OBJECT).map((path) => path.join(' '))).toEqual(paths);
});

it.each([
  '..',
  '.a | map(.b)',
  '.a[',
  'def f: f; f',
  '.a[1:2]',
  'select(test("(a+)+$"))',
  '',
  '.a // .b',
  '('.repeat(2000),
])('refuses %.40s', (expression) => expect(compileJq(expression)).toBeUndefined());
