// Markdown as the model's data. Nothing here makes HTML, and no address is ever fetched.
import type { Nodes, PhrasingContent, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import type { Block, Span } from '@/lib/learn/model';

/** The addresses of reference links, by their label. */
export type Definitions = ReadonlyMap<string, string>;

/** With HTML parsing disabled, a tag is ordinary text, and cannot swallow the steps after it. */
const WITHOUT_HTML = { extensions: [{ disable: { null: ['htmlFlow', 'htmlText'] } }] };
const OWN_PAGE = /^\/[a-z]*(\?.*)?$/;

export function parseMarkdown(text: string): RootContent[] {
  return fromMarkdown(text, WITHOUT_HTML).children;
}

export function everyNode(nodes: readonly Nodes[]): Nodes[] {
  return nodes.flatMap((node) => [node, ...('children' in node ? everyNode(node.children) : [])]);
}

export function definitionsIn(nodes: readonly Nodes[]): Definitions {
  const definitions = everyNode(nodes).filter((node) => node.type === 'definition');
  return new Map(definitions.reverse().map(({ identifier, url }) => [identifier, url]));
}

export function plainText(node: Nodes): string {
  if ('children' in node) return node.children.map(plainText).join('');
  if ('value' in node) return node.value.replaceAll('\n', ' ');
  return 'alt' in node ? (node.alt ?? '') : ' ';
}

export function blocksOf(nodes: readonly RootContent[], definitions: Definitions): Block[] {
  return nodes.flatMap((node): Block[] => {
    switch (node.type) {
      case 'paragraph':
        return [{ paragraph: spansOf(node.children, definitions) }];
      case 'heading':
        return [{ paragraph: [{ strong: plainText(node) }] }];
      case 'code':
        return [
          {
            command: node.value
              .split('\n')
              .map((line) => line.trimEnd())
              .join('\n'),
          },
        ];
      case 'blockquote':
        return blocksOf(node.children, definitions);
      case 'list': {
        const items = node.children.map(({ children }) => blocksOf(children, definitions));
        return node.ordered ? numbered(items, node.start ?? 1) : bulleted(items);
      }
      default:
        return [];
    }
  });
}

function numbered(items: Block[][], start: number): Block[] {
  return items.flatMap((blocks, index): Block[] => {
    const [first, ...rest] = blocks;
    const number = `${start + index}. `;
    if (first && 'paragraph' in first) return [{ paragraph: [number, ...first.paragraph] }, ...rest];
    return [{ paragraph: [number] }, ...blocks];
  });
}

/** The model's lists are flat, so a nested list joins the outer one, and a code block splits the list. */
function bulleted(items: Block[][]): Block[] {
  const blocks: Block[] = [];
  for (const block of items.flat()) {
    const last = blocks.at(-1);
    if ('command' in block) blocks.push(block);
    else {
      const entries = 'list' in block ? block.list : [block.paragraph];
      if (last && 'list' in last) last.list.push(...entries);
      else blocks.push({ list: entries });
    }
  }
  return blocks;
}

function spansOf(nodes: readonly PhrasingContent[], definitions: Definitions): Span[] {
  return nodes.flatMap((node): Span[] => {
    switch (node.type) {
      case 'inlineCode':
        return [{ code: plainText(node) }];
      case 'strong':
      case 'emphasis':
        // Spans do not nest, so a link or code inside keeps its own look.
        return spansOf(node.children, definitions).map((span) => {
          if (typeof span !== 'string') return span;
          return node.type === 'strong' ? { strong: span } : { emphasis: span };
        });
      case 'link':
      case 'image':
        return [linkTo(node.url, plainText(node))];
      case 'linkReference':
      case 'imageReference':
        return [linkTo(definitions.get(node.identifier) ?? '', plainText(node))];
      default:
        return [plainText(node)];
    }
  });
}

function linkTo(address: string, label: string): Span {
  if (isFollowable(address)) return { link: address, label: label || address };
  return label === '' || label === address ? address : `${label} (${address})`;
}

function isFollowable(address: string): boolean {
  return OWN_PAGE.test(address) || (/^https?:\/\//i.test(address) && URL.canParse(address));
}
