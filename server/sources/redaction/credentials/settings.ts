// Masks credentials by name in text: YAML, JSON, ini, properties, XML, query strings, commands and messages.
import type { CredentialNames, NameKind } from './names';
import { secretDataIn } from './secret-data';
import { extentAt, type Extent, type Syntax } from './value-extent';
import { maskNamed, type Mask } from './values';

/** `isProse`: the text is a message or a log, where "token: not found" is a sentence and no setting. */
export type TextContext = { names: CredentialNames; mask: Mask; isProse: boolean };

/** A name, and where its value begins. `mayBeProse`: what follows may be the rest of a sentence. */
type Setting = { name: string; kind: NameKind | undefined; start: number; syntax: Syntax; mayBeProse: boolean };

const NAME = '[\\w./-]{1,200}';
const ASSIGNMENT = new RegExp(`(?<![\\w./-])(${NAME})(\\\\*["'])?([ \\t]{0,80})(=>|:=|=(?![=~])|:)([ \\t]*)`, 'g');
/** `--token text`, also as two items of a list in YAML or JSON. */
const FLAG = new RegExp(
  `(?<![\\w./-])(--?[A-Za-z][\\w.-]{0,200})(?:(\\0)|(["']?\\r?\\n[ \\t]*- +)|["'],\\s*|[ \\t]+(?:\\\\\\r?\\n\\s*)?)(?![\\s\\0|&;<>=:-])`,
  'g',
);
/** `requirepass text`, alone on a line. */
const DIRECTIVE = /^[ \t]*([A-Za-z][\w.-]{0,200})[ \t]+(?=("[^"\n]*"|[^\s=:{(]\S*);?\r?$)/gm;
const ELEMENT = /<([\w.:-]{1,100})>([^<\n]+)(?=<\/)/g;
const LINE_START = /(?:^|[\n\0])([ \t]*(?:- +)*)(?:(?:#|;|\/\/|export |set )[ \t]*)?["']?$/;
/** `name: DB_PASSWORD` before or after a `value`, or the key that the `value` is nested in. */
const NAME_BEFORE = new RegExp(
  `(?:\\b(?:name|key)[\\\\"']*[:=] ?[\\\\"']*(${NAME})[\\\\"']*[\\s,]+|(?<![\\w./-])(${NAME})["']?:\\s*\\{?\\s*)[\\\\"']*$`,
  'i',
);
const NAME_AFTER = new RegExp(`^["']?[\\s,]+["']?name["']?: *["']?(${NAME})`);
const NEIGHBOURHOOD = 240;
/** A script computes these: `get_token()`, `os.environ["X"]`, `process.env.X`, a YAML alias. */
const CODE =
  /^([\w.]+[([].*[)\]]|(await|new|lambda|function|not) .*|(process|os|self|this|var|local|data|config|settings|args|req)\.[\w.]+( .*)?|`.*|\*[a-z][a-z_-]*)$/;
const OUTCOME = /^([A-Za-z]+ed|invalid|missing|empty|forbidden|unknown|timeout|mismatch|incorrect|EOF|error)\.?$/i;

export function maskSettings(text: string, context: TextContext): string {
  const masked = [assignmentsIn, flagsIn, directivesIn].reduce(
    (current, find) => maskEach(current, find(current, context), context),
    text,
  );
  if (!masked.includes('</')) return masked;
  return masked.replace(ELEMENT, (_, name: string, value: string) => {
    return `<${name}>${maskNamed(name, kindOf(name, context), value, context.mask)}`;
  });
}

function maskEach(text: string, settings: Iterable<Setting>, { mask }: TextContext): string {
  let [result, copied] = ['', 0];
  for (const setting of settings) {
    const { name, kind, start, syntax } = setting;
    if (kind === undefined || kind === 'descriptive' || kind === 'exempt' || start < copied) continue;
    // Only the beginning decides, or a long line of settings that stay would be read once for each of them.
    const head = extentAt(text, start, syntax, NEIGHBOURHOOD);
    const beginning = text.slice(head.start, head.end);
    if (!isValue(text, head, setting) || maskNamed(name, kind, beginning, () => '') === beginning) continue;
    const extent = extentAt(text, start, syntax, Infinity);
    result += text.slice(copied, extent.start) + maskNamed(name, kind, text.slice(extent.start, extent.end), mask);
    copied = extent.end;
  }
  return copied === 0 ? text : result + text.slice(copied);
}

function isValue(text: string, { start, end, isQuoted }: Extent, { kind, mayBeProse }: Setting): boolean {
  const value = text.slice(start, end);
  // In `"Password: " + name + "!"`, the quote after the name closes a string.
  if (isQuoted) return !/^[\s,;)+]/.test(value) || /["']\s*:\s*.$/.test(text.slice(Math.max(0, start - 8), start));
  if (kind === 'always') return true;
  if (/^["']([\s,;)]|$)/.test(value) || CODE.test(value)) return false;
  if (!mayBeProse) return true;
  const isSentence = /^[A-Za-z][a-z']*$/.test(value) && /^ [A-Za-z"(]/.test(text.slice(end, end + 2));
  return !isSentence && !value.endsWith(':') && !OUTCOME.test(value);
}

function* assignmentsIn(text: string, context: TextContext): Generator<Setting> {
  const secretData = secretDataIn(text).reverse();
  for (const match of text.matchAll(ASSIGNMENT)) {
    const { 0: whole, 1: key = '', 2: quote, 3: before = '', 4: sign = '', 5: after = '', index } = match;
    const start = index + whole.length;
    while ((secretData.at(-1)?.end ?? Infinity) <= index) secretData.pop();
    const isSecretData = (secretData.at(-1)?.start ?? Infinity) <= index;
    const isPair = key === 'value' || key === 'Value';
    if (!isSecretData && !isPair && !context.names.stems.test(key)) continue;

    const [lead, next] = [text.slice(Math.max(0, index - NEIGHBOURHOOD), index), text.charAt(start)];
    if (sign === ':') {
      // `redis-auth:6379` and `token:v1` are an address and an image. Go prints a struct as `{Password:text}`.
      const isTight = after === '' && quote === undefined && !/["'\\\r\n]/.test(next);
      if (isTight && !(isSecretData || isPair || key === 'Password')) continue;
      if (/[{[]/.test(next)) continue;
    }
    const syntax = syntaxOf(lead, key, `${before}${sign}${after}`, context.isProse && !isSecretData);
    const name = isPair && !isSecretData ? ownerOfValue(lead, () => textAfter(text, start, syntax)) : key;
    const kind = isSecretData ? 'always' : kindOf(name, context);
    yield {
      name,
      kind,
      start,
      syntax,
      mayBeProse: sign === ':' && after !== '' && !isPair && (syntax.type === 'word' || context.isProse),
    };
  }
}

function syntaxOf(lead: string, key: string, joint: string, isProse: boolean): Syntax {
  const indent = LINE_START.exec(lead.length < NEIGHBOURHOOD ? lead : `.${lead}`)?.[1]?.length;
  const isYaml = joint.trim() === ':';
  // A shell ends the value of `PGPASSWORD=text psql` at the space. An item of a list is no script.
  const isVariable = joint === '=' && /^[A-Z\d_]+$/.test(key) && !/(?<!-\w?c)\0$/.test(lead);
  if (isProse || isVariable) return { type: 'word' };
  if (indent !== undefined) return { type: 'line', indent, isYaml };
  return isYaml && joint !== ':' && /[{,]\s*["']?$/.test(lead) ? { type: 'flow' } : { type: 'word' };
}

function ownerOfValue(lead: string, following: () => string): string {
  const [, sibling, parent] = NAME_BEFORE.exec(lead) ?? [];
  return sibling ?? NAME_AFTER.exec(following())?.[1] ?? parent ?? '';
}

function textAfter(text: string, start: number, syntax: Syntax): string {
  const { end } = extentAt(text, start, syntax, NEIGHBOURHOOD);
  return text.slice(end, end + NEIGHBOURHOOD);
}

function* flagsIn(text: string, context: TextContext): Generator<Setting> {
  for (const { 0: whole, 1: name = '', 2: joint, 3: dash, index } of text.matchAll(FLAG)) {
    const syntax: Syntax = joint
      ? { type: 'argument' }
      : dash
        ? { type: 'line', indent: 0, isYaml: false }
        : { type: 'word' };
    const start = index + whole.length;
    if (/^["']-/.test(text.slice(start, start + 2))) continue;
    yield { name, kind: kindOf(name, context), start, syntax, mayBeProse: context.isProse };
  }
}

function* directivesIn(text: string, context: TextContext): Generator<Setting> {
  if (context.isProse || !text.includes('\n')) return;
  for (const { 0: whole, 1: name = '', index } of text.matchAll(DIRECTIVE)) {
    const kind = kindOf(name, context);
    if (kind !== 'credential' && kind !== 'always') continue;
    yield { name, kind, start: index + whole.length, syntax: { type: 'word' }, mayBeProse: true };
  }
}

function kindOf(name: string, { names }: TextContext): NameKind | undefined {
  return names.stems.test(name) ? names.kindOf(name) : undefined;
}
