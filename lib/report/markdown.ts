import { printable } from '@/lib/k8s/printable';
import { inlinesOf, strong, type Block, type Inline, type ReportDocument, type Text } from './document';

/** What could begin emphasis, a link, a tag, an entity, a cell or a formula. An underscore inside a word cannot. */
const MARKUP = /[\\`*[\]<>|&~$#]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\.|@/gi;

/** GitHub's flavour, for its tables. */
export function toMarkdown({ title, subtitle, sections }: ReportDocument): string {
  const figures = sections.flatMap((section) => section.figures);
  return `${[
    `# ${escaped(title)}`,
    line(subtitle),
    blockOf({ type: 'list', items: figures.map(({ value, label }) => [strong(value), ` ${label}`]) }),
    ...sections.flatMap((section) => [`## ${escaped(section.title)}`, ...section.blocks.map(blockOf)]),
  ].join('\n\n')}\n`;
}

/** Blocks without a document around them. */
export function markdownOf(blocks: readonly Block[]): string {
  return blocks.map(blockOf).join('\n\n');
}

function blockOf(block: Block): string {
  switch (block.type) {
    case 'heading':
      return `### ${line(block.text)}`;
    case 'paragraph':
      return line(block.text);
    case 'note':
      return `> ${line(block.text)}`;
    case 'list':
      return block.items.map((item) => `- ${line(item)}`).join('\n');
    case 'table': {
      const rows = [
        block.columns.map(spans),
        block.columns.map(() => '---'),
        ...block.rows.map((row) => row.map(spans)),
      ];
      return rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
    }
  }
}

/** Also escapes what is Markdown syntax only at the start of a line: a bullet, a list number or an indent. */
function line(text: Text): string {
  return spans(text).replace(/^([-+=])|^(\d+)([.)])/, '$2\\$1$3');
}

function spans(text: Text): string {
  return inlinesOf(text).map(spanOf).join('').trim();
}

function spanOf(inline: Inline): string {
  if (typeof inline === 'string') return escaped(inline);
  const { style, text } = inline;
  if (text.trim() === '') return '';
  // Parsers disagree on what ends a code span in a table, so such a value goes as plain text.
  if (style === 'code') return /[`|]/.test(text) ? escaped(text) : `\`${printable(text)}\``;
  if (style === 'aside') return ` — ${escaped(text)}`;
  return style === 'good' ? escaped(text) : `**${escaped(text.trim())}**`;
}

function escaped(text: string): string {
  return printable(text).replace(MARKUP, '\\$&');
}
