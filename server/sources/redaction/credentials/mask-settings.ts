// Masks credentials by name in text: YAML, JSON, ini, properties, XML, query strings, commands and messages.
import { assignmentsIn } from './assignments';
import { NAME } from './nesting';
import { kindOf, NEIGHBOURHOOD, type Setting, type TextContext } from './setting';
import { extentAt, type Extent, type Syntax } from './value-extent';
import { maskNamed } from './values';

/** `--token text`, also as two items of a list in YAML or JSON, or as the end of `command` and the start of `args`. */
const FLAG = new RegExp(
  `(?<![\\w./-])(--?[A-Za-z][\\w.-]{0,200})(?:(\\0)|(["']?\\r?\\n(?: *args:\\r?\\n)?[ \\t]*- +)|` +
    `((?:["']|(?<=(?:\\[|, )[\\w.-]{1,200})),\\s*|["']?\\],?\\s+"?args"?: *\\[)|[ \\t]+(?:\\\\\\r?\\n\\s*)?)(?![\\s\\0|&;<>=:-])`,
  'g',
);
/** `auth_pass text` or `proxy_set_header X-Api-Key "text";`, alone on a line. */
const DIRECTIVE =
  /(?:^|\0)[ \t]*((?:[\w-]{1,64}[ \t]+){0,3}\$?)([A-Za-z][\w.-]{0,200})[ \t]+(?=("[^"\n]*"|[^\s=:{(-][^\s\0]*);?\r?$)/gm;
/** `define('DB_PASSWORD', 'text')`. */
const CALL = new RegExp(`\\w\\( ?["'](${NAME})["'], *(?=["'])`, 'g');
/** An XML element with text in it. Its name may be in the element before it, or in an attribute. */
const ELEMENT = new RegExp(
  `<(?:(?=[\\w-]{0,32}(?:value|string)>)(?<=(?:name|key)>(${NAME})</[\\w-]{1,32}>\\s{0,80}<)|)([\\w.:-]{1,100})` +
    `(?: (?:name|key)="(${NAME})")?(?: [^<>]{0,200})?>\\s*(?:(<!\\[CDATA\\[)|(?=[^<\\s][^<]*</\\2>))`,
  'g',
);
/** A script computes these: `get_token()`, `os.environ["X"]`, `process.env.X`, a YAML alias. */
const CODE =
  /^([\w.]+[([].*[)\]]|(await|new|lambda|function|not) .*|(process|os|self|this|var|local|data|config|settings|args|req)\.[\w.]+( .*)?|`.*|\*[a-z][a-z_-]*)$/;
const OUTCOME = /^([A-Za-z]+ed|invalid|missing|empty|forbidden|unknown|timeout|mismatch|incorrect|EOF|error)\.?$/i;

export function maskSettings(text: string, context: TextContext): string {
  return [assignmentsIn, flagsIn, directivesIn, callsIn, elementsIn].reduce(
    (current, find) => maskEach(current, find(current, context), context),
    text,
  );
}

function maskEach(text: string, settings: Iterable<Setting>, { mask }: TextContext): string {
  let [result, copied] = ['', 0];
  for (const setting of settings) {
    const { name, kind, start, syntax } = setting;
    if (kind === undefined || kind === 'descriptive' || kind === 'exempt' || start < copied) continue;
    // Test only the start of the value. Otherwise a long line would be scanned once for each unmasked setting in it.
    const head = extentAt(text, start, syntax, NEIGHBOURHOOD);
    const beginning = text.slice(head.start, head.end);
    if (!isValue(text, head, setting) || maskNamed(name, kind, beginning, () => '') === beginning) continue;
    const extent = extentAt(text, start, syntax, Infinity);
    result += text.slice(copied, extent.start) + maskNamed(name, kind, text.slice(extent.start, extent.end), mask);
    copied = extent.end;
  }
  return copied === 0 ? text : result + text.slice(copied);
}

function isValue(text: string, { start, end, isQuoted }: Extent, { kind, syntax, mayBeProse }: Setting): boolean {
  const value = text.slice(start, end);
  // In `"Password: " + name + "!"`, the quote after the name closes a string.
  if (isQuoted) return !/^[\s,;)+]/.test(value) || /["']\s*:\s*.$/.test(text.slice(Math.max(0, start - 8), start));
  if (kind === 'always' || syntax.type === 'element' || syntax.type === 'cdata') return true;
  if (/^["']([\s,;)]|$)/.test(value) || CODE.test(value)) return false;
  if (!mayBeProse) return true;
  const isSentence =
    /^([A-Za-z][a-z']*|i\/o|[Bb]earer [a-z]+)$/.test(value) && /^ [A-Za-z"(]/.test(text.slice(end, end + 2));
  return !isSentence && !value.endsWith(':') && !OUTCOME.test(value);
}

function* flagsIn(text: string, context: TextContext): Generator<Setting> {
  for (const { 0: whole, 1: name = '', 2: joint, 3: dash, 4: comma, index } of text.matchAll(FLAG)) {
    const syntax: Syntax = joint
      ? { type: 'argument' }
      : dash
        ? { type: 'line', indent: 0, isYaml: false }
        : { type: comma ? 'flow' : 'word' };
    const start = index + whole.length;
    if (/^["']-/.test(text.slice(start, start + 2))) continue;
    yield { name, kind: kindOf(name, context), start, syntax, mayBeProse: context.isProse };
  }
}

function* directivesIn(text: string, context: TextContext): Generator<Setting> {
  if (context.isProse) return;
  const isFile = text.includes('\n');
  for (const { 0: whole, 1: lead = '', 2: name = '', index } of text.matchAll(DIRECTIVE)) {
    const kind = kindOf(name, context);
    const isCertain = lead === '' ? isFile || name.includes('_') : /header |^set \$/i.test(lead);
    const setting = { name, start: index + whole.length, syntax: { type: 'word' }, mayBeProse: true } as const;
    if (kind === 'always' || (kind === 'credential' && isCertain)) yield { ...setting, kind };
    // The line may be a title or a command, so a plain word is not masked.
    else if (kind === 'credential' && (lead === '' || /[_-]/.test(name))) yield { ...setting, kind: 'ambiguous' };
    else if (isCertain && /[_-]/.test(name)) yield { ...setting, kind };
  }
}

function* callsIn(text: string, context: TextContext): Generator<Setting> {
  for (const { 0: whole, 1: name = '', index } of text.matchAll(CALL)) {
    const start = index + whole.length;
    yield { name, kind: kindOf(name, context), start, syntax: { type: 'word' }, mayBeProse: false };
  }
}

function* elementsIn(text: string, context: TextContext): Generator<Setting> {
  if (!text.includes('</')) return;
  for (const { 0: whole, 1: sibling, 2: tag = '', 3: attribute, 4: cdata, index } of text.matchAll(ELEMENT)) {
    const name = sibling ?? (kindOf(tag, context) ? tag : (attribute ?? tag));
    const syntax: Syntax = { type: cdata ? 'cdata' : 'element' };
    yield { name, kind: kindOf(name, context), start: index + whole.length, syntax, mayBeProse: false };
  }
}
