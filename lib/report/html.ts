import { printable } from '@/lib/k8s/printable';
import { inlinesOf, type Block, type Figure, type Inline, type ReportDocument, type Text } from './document';
import { STYLESHEET } from './stylesheet';

/** A Content Security Policy that blocks all scripts and requests, wherever the file is opened. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

/** One file, with no script and nothing to fetch. */
export function toHtml({ title, subtitle, sections }: ReportDocument): string {
  const anchorOf = (text: string): string => text.toLowerCase().replace(/\W+/g, '-');
  const figures = sections.flatMap((section) => section.figures.map((each) => figureOf(each, anchorOf(section.title))));
  const links = sections.map((section) => `<a href="#${anchorOf(section.title)}">${escaped(section.title)}</a>`);
  const body = sections.flatMap((section) => [
    `<section id="${anchorOf(section.title)}">`,
    `<h2>${escaped(section.title)}</h2>`,
    ...section.blocks.map(blockOf),
    '</section>',
  ]);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${escaped(title)}</title>
<style>${STYLESHEET}</style>
</head>
<body>
<header>
<h1>${escaped(title)}</h1>
<p>${escaped(subtitle)}</p>
<ul class="figures">${figures.join('\n')}</ul>
</header>
<nav aria-label="Sections">${links.join('\n')}</nav>
<main>
${body.join('\n')}
</main>
</body>
</html>
`;
}

function figureOf({ value, label, tone }: Figure, anchor: string): string {
  return `<li><a href="#${anchor}"><b${tone ? ` class="${tone}"` : ''}>${escaped(value)}</b> ${escaped(label)}</a></li>`;
}

function blockOf(block: Block): string {
  switch (block.type) {
    case 'heading':
      return `<h3>${spans(block.text)}</h3>`;
    case 'paragraph':
      return `<p>${spans(block.text)}</p>`;
    case 'note':
      return `<p class="note">${spans(block.text)}</p>`;
    case 'list':
      return `<ul>${block.items.map((item) => `<li>${spans(item)}</li>`).join('\n')}</ul>`;
    case 'table': {
      const head = block.columns.map((column) => `<th scope="col">${escaped(column)}</th>`).join('');
      const rows = block.rows.map((row) => `<tr>${row.map((cell) => `<td>${spans(cell)}</td>`).join('')}</tr>`);
      // A wide table scrolls sideways, and must be focusable to be scrolled by keyboard.
      return `<div class="table" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>\n${rows.join('\n')}\n</tbody></table></div>`;
    }
  }
}

function spans(text: Text): string {
  return inlinesOf(text).map(spanOf).join('');
}

function spanOf(inline: Inline): string {
  if (typeof inline === 'string') return escaped(inline);
  const { style } = inline;
  const text = escaped(inline.text);
  if (style === 'code' || style === 'strong') return `<${style}>${text}</${style}>`;
  return style === 'aside' ? `<small>${text}</small>` : `<span class="${style}">${text}</span>`;
}

function escaped(text: string): string {
  return printable(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
