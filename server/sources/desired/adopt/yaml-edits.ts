// Each edit splices the text at a node's range, since printing the document again would change its layout.
import { isMap, isPair, isScalar, isSeq, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { isRecord, type Json } from '@/lib/k8s/json';
import { yamlScalar } from '@/lib/k8s/yaml-scalar';
import { NotAdoptable } from './refusal';
import { rangeOf } from './yaml-nodes';

type Collection = YAMLMap | YAMLSeq;

/** Starts with a digit, but every YAML parser reads it as a string: `500m`, `2Gi`, `1.2.3`. */
const QUANTITY_OR_VERSION = /^(\d+(\.\d+)?(m|k|[KMGTP]i?|s|h)|\d+(\.\d+){2,})$/;
const BLOCK_TEXT = /^\S[\P{C}\n\t]*$/u;

export class YamlText {
  private readonly newline: string;
  private readonly isJson: boolean;

  constructor(readonly text: string) {
    this.newline = text.includes('\r\n') ? '\r\n' : '\n';
    this.isJson = /^\uFEFF?\s*[{[]\s*["{]/.test(text);
  }

  /** Replaces a scalar, keeping its quoting style if the new value allows. */
  withScalar(node: Scalar, value: Json, isInFlow: boolean): string {
    const [start, end] = rangeOf(node);
    if (node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED') return this.withBlock(start, end, value);
    const isLine = typeof value === 'string' && !/[\p{C}\u2028\u2029]/u.test(value);
    if (isLine && node.type === 'QUOTE_SINGLE') return this.splice(start, end, `'${value.replaceAll("'", "''")}'`);
    const written = isLine && node.type === 'QUOTE_DOUBLE' ? JSON.stringify(value) : this.inline(value, isInFlow);
    return this.splice(start, end, start === end ? this.spaced(start, written) : written);
  }

  /** `key` is undefined for a list's item. */
  withEntry(parent: Collection, position: number, key: string | undefined, value: Json): string {
    if (parent.flow) return this.withFlowEntry(parent, position, key, value);
    const first = this.startOf(parent, 0);
    const indent = ' '.repeat(first - this.lineStart(first));
    const lines = this.block(key === undefined ? [value] : { [key]: value });
    const added = lines.map((line) => indent + line).join(this.newline);
    if (position === 0) return this.splice(first, first, added.trimStart() + this.newline + indent);
    const at = this.lineEnd(this.endOf(parent.items[position - 1]));
    return this.splice(at, at, this.newline + added);
  }

  without(parent: Collection, position: number): string {
    const { items } = parent;
    const [start, end] = [this.startOf(parent, position), this.endOf(items[position])];
    const isLast = position === items.length - 1;
    if (parent.flow) {
      if (!isLast) return this.splice(start, this.startOf(parent, position + 1), '');
      const [open, close] = rangeOf(parent);
      return position > 0
        ? this.splice(this.endOf(items[position - 1]), end, '')
        : this.splice(open + 1, close - 1, '');
    }
    if (items.length === 1) {
      const empty = isMap(parent) ? '{}' : '[]';
      const gap = /(?<=^[^#]*:)\s+$/.exec(this.text.slice(this.lineStart(this.lineStart(start) - 1), start))?.[0];
      // After a comment, the value gets its own line, indented deeper than a list that is level with its key.
      return this.splice(start - (gap?.length ?? 0), this.lineEnd(end), gap ? ` ${empty}` : `  ${empty}`);
    }
    // The first key of an item shares its line with the dash, which the next key takes over.
    if (this.text.slice(this.lineStart(start), start).trim() !== '')
      return this.splice(start, this.startOf(parent, position + 1), '');
    return this.splice(this.lineEnd(this.lineStart(start) - 1), this.lineEnd(end), '');
  }

  private withBlock(start: number, end: number, value: Json): string {
    const [headEnd, last] = [this.lineEnd(start), this.contentEnd(start, end)];
    const remark = /\s+#.*/.exec(this.text.slice(start, headEnd))?.[0] ?? '';
    const indent = /\n( +)\S/.exec(this.text.slice(headEnd, last))?.[1];
    const isBlock = typeof value === 'string' && BLOCK_TEXT.test(value) && !/\s\n$|[ \t]$/.test(value);
    if (!isBlock || indent === undefined)
      return this.splice(start, Math.max(last, headEnd), this.inline(value, false) + remark);
    const lines = value
      .replace(/\n$/, '')
      .split('\n')
      .map((line) => line && indent + line);
    return this.splice(start, last, [(value.endsWith('\n') ? '|' : '|-') + remark, ...lines].join(this.newline));
  }

  private withFlowEntry(parent: Collection, position: number, key: string | undefined, value: Json): string {
    const entry = (key === undefined ? '' : `${this.inline(key, true)}: `) + this.inline(value, true);
    const [open] = rangeOf(parent);
    if (parent.items.length === 0) return this.splice(open + 1, open + 1, entry);
    const first = this.startOf(parent, 0);
    const lead = this.text.slice(this.lineStart(first), first);
    const comma = lead.trim() === '' ? `,${this.newline}${lead}` : ', ';
    if (position === 0) return this.splice(first, first, entry + comma);
    const at = this.endOf(parent.items[position - 1]);
    return this.splice(at, at, comma + entry);
  }

  private inline(value: Json, isInFlow: boolean): string {
    if (this.isJson) return JSON.stringify(value);
    if (Array.isArray(value)) return `[${value.map((item) => this.inline(item, true)).join(', ')}]`;
    if (isRecord(value)) {
      const pairs = Object.entries(value).map(
        ([key, item]) => `${this.inline(key, true)}: ${this.inline(item ?? null, true)}`,
      );
      return pairs.length === 0 ? '{}' : `{ ${pairs.join(', ')} }`;
    }
    if (typeof value !== 'string') return yamlScalar(value);
    // Older parsers end a plain scalar in a flow collection at a colon.
    if (isInFlow && value.includes(':')) return JSON.stringify(value);
    return QUANTITY_OR_VERSION.test(value) || /^--?[a-z][\w./=-]*$/i.test(value) ? value : yamlScalar(value);
  }

  /** Formats a value in block style, with the file's own indent width and list indentation. */
  private block(value: Json): string[] {
    const isNested = (item: Json): boolean => typeof item === 'object' && Object.keys(item ?? {}).length > 0;
    const deeper = (next: string): string | undefined =>
      new RegExp(`^( *)[\\w"'][^#\\n]*:\\r?\\n\\1( *)${next}`, 'm').exec(this.text)?.[2];
    const step = deeper(' [\\w"\']') ?? ' ';
    if (Array.isArray(value)) {
      return value.flatMap((item) =>
        (isNested(item) ? this.block(item) : [this.inline(item, false)]).map(
          (line, at) => (at === 0 ? '- ' : '  ') + line,
        ),
      );
    }
    return Object.entries(isRecord(value) ? value : {}).flatMap(([key, item = null]) => {
      const name = this.inline(key, false);
      if (!isNested(item)) return `${name}: ${this.inline(item, false)}`;
      const indent = (Array.isArray(item) ? deeper('- ') : undefined) ?? `${step} `;
      return [`${name}:`, ...this.block(item).map((line) => indent + line)];
    });
  }

  /** The offset of a key, or of a list item's dash. */
  private startOf(parent: Collection, position: number): number {
    const item = parent.items[position];
    if (isPair(item)) return rangeOf(item.key)[0];
    const token = parent.srcToken;
    if (token?.type !== 'block-seq') return rangeOf(item)[0];
    const dash = token.items.flatMap(({ start }) => start.filter(({ type }) => type === 'seq-item-ind'))[position];
    if (dash === undefined) throw new NotAdoptable('It is written in a form that cannot be edited.');
    return dash.offset;
  }

  /** The offset after an entry's last value, before any comment. */
  private endOf(entry: unknown): number {
    if (isPair(entry)) return this.endOf(entry.value ?? entry.key);
    if ((isMap(entry) || isSeq(entry)) && !entry.flow) return this.endOf(entry.items.at(-1));
    const [start, end] = rangeOf(entry);
    return isScalar(entry) ? this.contentEnd(start, end) : end;
  }

  private contentEnd(start: number, end: number): number {
    return start + this.text.slice(start, end).trimEnd().length;
  }

  private spaced(at: number, written: string): string {
    return (this.text[at - 1] === ' ' ? '' : ' ') + written + (this.text[at] === '#' ? ' ' : '');
  }

  private lineStart(offset: number): number {
    const start = offset <= 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
    return start === 0 && this.text.startsWith('\uFEFF') ? 1 : start;
  }

  /** The offset just before the line break. */
  private lineEnd(offset: number): number {
    const end = this.text.indexOf('\n', offset);
    return end < 0 ? this.text.length : end - Number(this.text[end - 1] === '\r');
  }

  private splice(start: number, end: number, text: string): string {
    return this.text.slice(0, start) + text + this.text.slice(end);
  }
}
