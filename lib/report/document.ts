// A report's content, independent of its output format. Every string is plain text, which each renderer escapes.
import { counted } from '@/lib/k8s/text';

export type Tone = 'good' | 'warning' | 'bad';

/** `aside` is a lesser remark, on a line of its own where the format has one. */
export type Inline = string | { style: 'code' | 'strong' | 'aside' | Tone; text: string };
export type Text = Inline | readonly Inline[];

export type Block =
  | { type: 'heading' | 'paragraph' | 'note'; text: Text }
  | { type: 'list'; items: readonly Text[] }
  | { type: 'table'; columns: readonly string[]; rows: readonly (readonly Text[])[] };

/** One figure of the summary. */
export type Figure = { value: string; label: string; tone?: Tone };
export type Section = { title: string; figures: Figure[]; blocks: Block[] };
export type ReportDocument = { title: string; subtitle: string; sections: readonly Section[] };

const MOST_ROWS = 50;

export const code = (text: string): Inline => ({ style: 'code', text });
export const strong = (text: string): Inline => ({ style: 'strong', text });
export const aside = (text: string | undefined): Inline[] => (text ? [{ style: 'aside', text }] : []);
export const heading = (text: Text): Block => ({ type: 'heading', text });
export const paragraph = (text: Text): Block => ({ type: 'paragraph', text });
export const note = (text: Text): Block => ({ type: 'note', text });

export function inlinesOf(text: Text): readonly Inline[] {
  return typeof text === 'string' || 'style' in text ? [text] : text;
}

export function figure(count: number, label: string, tone?: Tone): Figure {
  return { value: count.toLocaleString('en-US'), label, tone: count > 0 ? tone : undefined };
}

/** How a long table is truncated. `noun` names one item, and `rest` describes the omitted items. */
export type Folding<T> = { noun: string; most?: number; rest?: (items: readonly T[]) => string };

/** The first items, then an exact count of the others. A row is worked out only if it is shown. */
export function table<T>(
  columns: readonly string[],
  items: readonly T[],
  rowOf: (item: T) => readonly Text[],
  folding: Folding<T>,
): Block[] {
  return folded(items, folding, (shown) => ({ type: 'table', columns, rows: shown.map(rowOf) }));
}

export function list<T>(items: readonly T[], textOf: (item: T) => Text, folding: Folding<T>): Block[] {
  return folded(items, folding, (shown) => ({ type: 'list', items: shown.map(textOf) }));
}

function folded<T>(
  items: readonly T[],
  { noun, most = MOST_ROWS, rest }: Folding<T>,
  blockOf: (shown: readonly T[]) => Block,
): Block[] {
  if (items.length <= most) return items.length === 0 ? [] : [blockOf(items)];
  const others = items.slice(most);
  const more = `And ${counted(others.length, `more ${noun}`)}${rest ? `, ${rest(others)}` : ''}.`;
  return [blockOf(items.slice(0, most)), paragraph(more)];
}
