import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { collect, decompressed } from './byte-stream';
import { parseDocuments } from './documents';

const parse = (text: string) => [...parseDocuments(text)].map((each) => ('cause' in each ? each.cause : each.value));

describe('YAML', () => {
  // The right-hand sides are what kubectl 1.34 prints for these (`kubectl label --local -o json`).
  it.each([
    ['[yes, No, ON, off, y, N, True, tRUE, "yes"]', '[true,false,true,false,true,false,true,"tRUE","yes"]'],
    ['[~, null, Null, NULL, nULL]', '[null,null,null,null,"nULL"]'],
    ['[0644, 0o644, 0x1F, 0b11, 1_000, +5, -0x10, 089, 0, 0_7, _1]', '[420,420,31,3,1000,5,-16,89,0,7,"_1"]'],
    ['[1.10, 1e3, .5, 1., 1e, 1.2.3, 12e03, 1e999]', '[1.1,1000,0.5,1,"1e","1.2.3",12000,"1e999"]'],
    [
      '[2024-01-02, 2024-01-02T03:04:05Z, 12:30:45, =, <<]',
      '["2024-01-02","2024-01-02T03:04:05Z","12:30:45","=","<<"]',
    ],
    ['[!!str 1, !foo 12, !!binary aGk=, !!int "3", !foo {a: 1}]', '["1","12","hi",3,{"a":1}]'],
    ['{on: 1, 80: 2, 0x10: 3, __proto__: 5}', '{"16":3,"80":2,"__proto__":5,"true":1}'],
    ['{a: 1, a: 2}', '{"a":2}'],
    ['{<<: *base, a: 9}', '{"a":9,"b":2}'],
    ['{a: 9, <<: *base}', '{"a":1,"b":2}'],
    ['{<<: [{a: 5}, *base]}', '{"a":5,"b":2}'],
    ['"one\ntwo"', '"one two"'],
  ])('reads %s as kubectl does', (text, expected) => {
    const value: unknown = JSON.parse(expected);
    expect(parse(`base: &base {a: 1, b: 2}\nvalue: ${text}`)).toEqual([{ base: { a: 1, b: 2 }, value }]);
  });

  it('keeps an indented separator inside a block of text', () => {
    expect(parse('a: |\r\n  one\r\n  ---\r\n  two\r\n')).toEqual([{ a: 'one\n---\ntwo\n' }]);
  });
});

describe('limits', () => {
  const laughs = Array.from({ length: 12 }, (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`);

  it.each([
    [['a0: &a0 lol', ...laughs].join('\n'), 'its aliases expand'],
    ['a: &a [*a]', 'nests deeper'],
    [`a: ${'['.repeat(50_000)}`, 'nests deeper'],
    [`${'['.repeat(50_000)}${']'.repeat(50_000)}`, 'nests deeper'],
  ])('stop input that would exhaust memory or the stack (%#)', (text, expected) => {
    expect(parse(`${text}\n---\nb: 1`)).toEqual([expect.stringContaining(expected), { b: 1 }]);
  });

  it('stop decompression', async () => {
    const { bytes } = await decompressed(Readable.from([gzipSync(Buffer.alloc(4 * 2 ** 20))]));
    await expect(collect(bytes, 2 ** 20)).rejects.toThrow('more than the limit of 1 MiB');
  });
});
