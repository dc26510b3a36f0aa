// Finds the values in lists and maps that are held as text, with the name that each is nested in. The text need not
// parse, and is read once.
import type { Syntax } from './value-extent';

/** A value that begins at `start`. An item of a list has no `key`. */
export type Nested = { parent: string; key: string | undefined; start: number; syntax: Syntax };

export const NAME = '[\\w./-]{1,200}';
/** A line of YAML, or a section or setting of an ini or TOML file. */
const LINE = new RegExp(
  `^([ \\t]*(?:- +)*)(?:\\[(${NAME})\\]\\r?$|["']?([\\w.@/-]{1,200})["']?(:(?=\\s|$)| {0,80}=)[ \\t]*|(?=[^\\s#]))`,
  'gm',
);
/** `"apiKeys": [`, `tokens = [`, and Go's `secrets:map[`. Two braces begin a template's action. */
const OPENING = new RegExp(`(?<![\\w./-])(${NAME})["']?\\]? {0,80}(?:=>?|:) {0,80}(?=(?:map)?\\[|\\{(?!\\{))`, 'g');
const FLOW_TOKEN = new RegExp(
  `([\\s,]*(?:#.*\\s*)?(?:["']?([\\w.@/-]{1,200})["']? {0,80}(?::|=>|=(?= ))\\s*)?)` +
    `(?:((?:map)?\\[|\\{(?!\\{))|([\\]}])|"(?:[^"\\\\\\n]|\\\\.)*"|'[^'\\n]*'|` +
    `(?:(?:\\$\\{|\\{\\{)[^{}\\n]*\\}\\}?|(?! [\\w.-]{1,64}:)[^,[\\]{}\\n\\0])+(?![^,\\]} \\n]))`,
  'y',
);

/** `matters` selects the parent names whose nested values are returned. */
export function nestedIn(text: string, matters: (parent: string) => boolean): Nested[] {
  return [...inBlocks(text, matters), ...inBrackets(text, matters)];
}

function* inBlocks(text: string, matters: (parent: string) => boolean): Generator<Nested> {
  if (!text.includes('\n')) return;
  const open: { name: string; indent: number }[] = [];
  let section = '';
  for (const { 0: whole, 1: lead = '', 2: heading, 3: key, 4: sign, index } of text.matchAll(LINE)) {
    section = heading ?? section;
    while ((open.at(-1)?.indent ?? -1) >= lead.length) open.pop();
    const [isYaml, isItem, start] = [sign === ':', lead.includes('-'), index + whole.length];
    const parent = open.at(-1)?.name ?? section;
    if (isYaml && key !== undefined) open.push({ name: key, indent: lead.length });
    if ((key === undefined && !isItem) || /[[{]/.test(text.charAt(start)) || !matters(parent)) continue;
    yield { parent, key, start, syntax: { type: 'line', indent: lead.length, isYaml } };
  }
}

function* inBrackets(text: string, matters: (parent: string) => boolean): Generator<Nested> {
  let position = 0;
  for (const { 0: whole, 1: name = '', index } of text.matchAll(OPENING)) {
    if (index < position || !matters(name)) continue;
    position = index + whole.length;
    const open: string[] = [];
    do {
      FLOW_TOKEN.lastIndex = position;
      const [token, lead = '', key, opening, closing] = FLOW_TOKEN.exec(text) ?? [];
      if (token === undefined) break;
      const [parent, start] = [open.at(-1) ?? name, position + lead.length];
      position += token.length;
      if (opening) open.push(key ?? parent);
      else if (closing) open.pop();
      else if (matters(parent)) yield { parent, key, start, syntax: { type: 'flow' } };
      // A bracket that a log line leaves open does not reach into the next lines.
      if (!opening && !closing && /^\n[^\s\]}]/.test(text.slice(position, position + 2))) break;
    } while (open.length > 0);
  }
}
