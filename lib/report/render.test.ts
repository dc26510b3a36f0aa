import fc from 'fast-check';
import type { ParserOptions } from 'prettier';
import { parsers } from 'prettier/plugins/markdown';
import { expect, it } from 'vitest';
import { printable } from '@/lib/k8s/printable';
import { aside, code, heading, list, note, paragraph, strong, table, type ReportDocument } from './document';
import { toHtml } from './html';
import { toMarkdown } from './markdown';

function documentWith(text: string): ReportDocument {
  const row = [text, code(text), [strong(text), ...aside(text)]];
  const blocks = [
    heading(text),
    paragraph(text),
    note(text),
    ...list([text], String, { noun: 'item' }),
    ...table(['a', 'b', text], [0], () => row, { noun: 'row' }),
  ];
  return { title: text, subtitle: text, sections: [{ title: 'Part', figures: [{ value: '1', label: text }], blocks }] };
}

const PIECES = [
  ...'\\`*_[]()<>|&~$#!-+=:."\n\ta1 '.split(''),
  ...['<script>', '</td>', '&amp;', '](http://a.test)', 'https://a.test', 'www.a.test', '1. ', '---', '\\|', '\u202e'],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => `${pieces.join('').trim()}x`);

type Tree = { type: string; value?: string; children?: Tree[] };
const treeOf = async (text: string) =>
  (await parsers.markdown.parse(toMarkdown(documentWith(text)), {} as ParserOptions)) as Tree;
const isText = ({ type }: Tree) => type === 'text' || type === 'inlineCode';
const shapeOf = ({ type, children = [] }: Tree): unknown => [
  type,
  children.filter((each) => !isText(each)).map(shapeOf),
];

it('keeps any text as text in Markdown', async () => {
  const plain = shapeOf(await treeOf('x'));
  await fc.assert(
    fc.asyncProperty(hostile, async (text) => {
      expect(shapeOf(await treeOf(text))).toEqual(plain);
    }),
    { seed: 7, numRuns: 100 },
  );
});

it('keeps any text as text in HTML', () => {
  const tagsOf = (html: string) => html.match(/<[^>]*>/g);
  const plain = tagsOf(toHtml(documentWith('x')));
  fc.assert(
    fc.property(hostile, (text) => {
      const html = toHtml(documentWith(text));
      expect(tagsOf(html)).toEqual(plain);
      const shown = /<h1>(.*)<\/h1>/
        .exec(html)?.[1]
        ?.replace(/&#(\d+);/g, (_, point) => String.fromCharCode(Number(point)));
      expect(shown).toBe(printable(text));
    }),
    { seed: 7, numRuns: 200 },
  );
});
