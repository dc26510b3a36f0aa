// Where the value of a setting ends, in text whose format is not known.
import type { Range } from './secret-data';
import { AUTH_SCHEMES } from './values';

/** How a name was joined to its value. */
export type Syntax =
  /** `password: text` or `password = text` at the start of a line. The value may hold spaces. */
  | { type: 'line'; indent: number; isYaml: boolean }
  /** `{password: text, …}`. */
  | { type: 'flow' }
  /** `?token=text&…`, `PGPASSWORD=text psql` or `--token text`. */
  | { type: 'word' }
  /** A whole item of an argument list, whose items are joined with NUL. */
  | { type: 'argument' }
  /** The text of an XML element, or of a CDATA section. */
  | { type: 'element' | 'cdata' };

export type Extent = Range & { isQuoted: boolean };

const QUOTED = /"""[^]*?"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*"(?!\w)|'[^'\n]*(?:''[^'\n]*)*'(?!\w)|(\\+")[^\n]*?\1/y;
/** A comment, another flag, or the next pair of a connection string or query. */
const NEXT_SETTING = String.raw`\s#|\s--?[a-z]|\s\\$|\s(?:&&|\|\|)|[\s;&,] ?[\w.-]{1,64}(?: [A-Z]\w{1,32}){0,3}=(?![=\s\0]|$)`;
/** A command substitution and a template's action may hold spaces. */
const EXPRESSION = String.raw`\$\([^)\n]{0,400}\)|\$\{[^}\n]{0,400}\}|\{\{[^}\n]{0,400}\}\}`;
const UNQUOTED = {
  line: unquoted(String.raw`[^\n\r\0]`),
  flow: unquoted(String.raw`(?! [\w.-]{1,64}:\S)[^\n\r\0,}\]]`),
  word: unquoted(String.raw`[^\s\0"'\\]|\\(?![nrt"\\\s])|["'](?=\w)`),
  argument: /[^\0]*/y,
  element: /[^<]*/y,
  cdata: /[^]*?(?=\]\]>|$)/y,
};
const BLOCK_SCALAR = /^[|>][+\d-]{0,2}$/;
const NEXT_LINE = /(?: #.*)?\r?\n([ \t]*)([^\r\n]*)/y;
const STRUCTURE = /^(- |#|\{|["']?[\w./-]+["']?:( |$))/;

function unquoted(character: string): RegExp {
  return new RegExp(`(?:(?:${AUTH_SCHEMES}) |${EXPRESSION})?(?:(?!${NEXT_SETTING})(?:${character}))*`, 'my');
}

/** A value without quotes is read no further than `most` characters along its line. */
export function extentAt(text: string, start: number, syntax: Syntax, most: number): Extent {
  QUOTED.lastIndex = start;
  const isLiteral = syntax.type === 'argument' || syntax.type === 'element' || syntax.type === 'cdata';
  const quoted = isLiteral ? null : QUOTED.exec(text);
  if (quoted) {
    const quote = quoted[1]?.length ?? (/^"""[^]*"""$/.test(quoted[0]) ? 3 : 1);
    return { start: start + quote, end: start + quoted[0].length - quote, isQuoted: true };
  }
  const pattern = UNQUOTED[syntax.type];
  pattern.lastIndex = 0;
  const rest = pattern.exec(text.slice(start, start + most))?.[0] ?? '';
  const value = rest.trimEnd();
  const extent = {
    start,
    end: start + (isLiteral ? value.length : lengthWithoutPunctuation(value, syntax)),
    isQuoted: false,
  };
  if (syntax.type !== 'line' || !syntax.isYaml) return extent;

  const isBlock = BLOCK_SCALAR.test(value);
  const below = linesBelow(text, start + rest.length, syntax.indent, isBlock);
  if (below === undefined) return extent;
  return { start: isBlock || value === '' ? below.start : start, end: below.end, isQuoted: isBlock };
}

/** Leaves out the `,` or `;` that ends a statement, and a bracket that was opened before the value. */
function lengthWithoutPunctuation(value: string, { type }: Syntax): number {
  const endings = /[{[(]/.test(value) || type === 'line' ? ',;' : ',;)]}';
  let length = value.length;
  while (length > 0 && endings.includes(value.charAt(length - 1))) length--;
  return length;
}

/** The more deeply indented lines that continue a YAML scalar. */
function linesBelow(text: string, from: number, indent: number, isBlock: boolean): Range | undefined {
  let range: Range | undefined;
  NEXT_LINE.lastIndex = from;
  for (let match = NEXT_LINE.exec(text); match; match = NEXT_LINE.exec(text)) {
    const [, lead = '', content = ''] = match;
    if (content === '') continue;
    if (lead.length <= indent || (!isBlock && STRUCTURE.test(content))) break;
    range = { start: range?.start ?? NEXT_LINE.lastIndex - content.length, end: NEXT_LINE.lastIndex };
  }
  return range;
}
