// Finds `name: value` and `name=value` in text, and the values in the lists and maps below such a name.
import { entriesKindOf, type NameKind } from './names';
import { NAME, nestedIn, type Nested } from './nesting';
import { isReference } from './references';
import { secretDataIn } from './secret-data';
import { kindOf, NEIGHBOURHOOD, type Setting, type TextContext } from './setting';
import { extentAt, type Syntax } from './value-extent';
import { isWords } from './values';

/** A logger may put a terminal's colour code on either side of the sign. */
const COLOUR = '(?:[^\\s -~]\\[[\\d;]{1,12}m)?';
const ASSIGNMENT = new RegExp(
  `(?<![\\w./-])(${NAME})${COLOUR}(\\\\*["']\\]?)?([ \\t]{0,80})(=>|:=|=(?![=~])|:)${COLOUR}([ \\t]*)`,
  'g',
);
const LINE_START = /(?:^|[\n\0])([ \t]*(?:- +)*)(?:(?:#|;|\/\/|export |set )[ \t]*)?["']?$/;
/** `name: DB_PASSWORD` before or after a `value`, or the key that the `value` is nested in. */
const NAME_BEFORE = new RegExp(
  `(?:\\b(?:name|key)[\\\\"']*[:=] ?[\\\\"']*(${NAME})[\\\\"']*[\\s,]+(?:(?:type|description): .*\\n *){0,2}|(?<![\\w./-])(${NAME})["']?:\\s*\\{?\\s*)[\\\\"']*$`,
  'i',
);
const NAME_AFTER = new RegExp(`^["']?[\\s,]+["']?name["']?: *["']?(${NAME})`);
/** What follows the colon in a URL, an image, a permission or the name of a Prometheus rule. */
const NO_VALUE = /^(:|\/\/|[a-z_]+:|(v?\d+\.\d+|latest|read|write|create)\b)/;

/** In order of their start. */
export function assignmentsIn(text: string, context: TextContext): Setting[] {
  const nested = nestedIn(text, (parent) => kindOf(parent, context) !== undefined);
  const parents = new Map(nested.map(({ start, parent }) => [start, parent]));
  const inherited = nested.flatMap((each) => inheritedSetting(text, each, context) ?? []);
  return [...namedSettings(text, parents, context), ...inherited].sort((a, b) => a.start - b.start);
}

/** An item of `apiKeys: […]`, or an entry of `secrets: {…}` whose own name does not suggest a credential. */
function inheritedSetting(text: string, nested: Nested, context: TextContext): Setting | undefined {
  const { parent, key, start, syntax } = nested;
  const parentKind = kindOf(parent, context);
  if (parentKind === 'exempt' || (key !== undefined && context.names.kindOf(key) !== undefined)) return undefined;
  const kind = key === undefined || parentKind === 'always' ? parentKind : entriesKindOf(parent);
  // Kubernetes joins errors in brackets: `token: [lookup failed, not found]`.
  const mayBeError = context.isProse && kind === 'credential' && /^[a-z]+ /.test(text.slice(start, start + 20));
  return { name: key ?? parent, kind: mayBeError ? 'ambiguous' : kind, start, syntax, mayBeProse: false };
}

function* namedSettings(text: string, parents: ReadonlyMap<number, string>, context: TextContext): Generator<Setting> {
  const secretData = secretDataIn(text).reverse();
  for (const match of text.matchAll(ASSIGNMENT)) {
    const { 0: whole, 1: key = '', 2: quote = '', 3: before = '', 4: sign = '', 5: after = '', index } = match;
    const start = index + whole.length;
    while ((secretData.at(-1)?.end ?? Infinity) <= index) secretData.pop();
    const isSecretData = (secretData.at(-1)?.start ?? Infinity) <= index;
    const isPair = !isSecretData && /^([Vv]alue|default)$/.test(key);
    if (!isSecretData && !isPair && !context.names.stems.test(key)) continue;

    const lead = text.slice(Math.max(0, index - NEIGHBOURHOOD), index);
    const rest = text.slice(start, start + NEIGHBOURHOOD);
    // The items of a list or a map are settings of their own, and `config["token"] = name` assigns a variable.
    if ((sign === ':' ? /^(\{|(map)?\[)/ : /^[{[]\s*["'\n]/).test(rest)) continue;
    if (quote.endsWith(']') && !/^["']/.test(rest)) continue;
    const isTight = sign === ':' && after === '' && quote === '' && !/^["'\\\r\n]/.test(rest);
    if (isTight && !isSecretData && key !== 'Value' && key !== 'value') {
      if (!isTightSetting(lead, key, kindOf(key, context), rest)) continue;
    }

    const syntax = syntaxOf(lead, key, `${before}${sign}${after}`, context.isProse && !isSecretData);
    const name = isPair ? ownerOfValue(lead, rest, syntax) : key;
    const kind = isSecretData ? 'always' : kindOf(name, context);
    if (kind === 'credential' && namesSecret(name, parents.get(start) ?? '', lead, rest)) continue;
    const mayBeProse = sign === ':' && after !== '' && !isPair && (syntax.type === 'word' || context.isProse);
    yield { name, kind, start: start + schemeLength(name, rest), syntax, mayBeProse };
  }
}

/** Without a space, `db.password:text` is a setting, but `redis-auth:6379` is an address and `get-token:v1` an image. */
function isTightSetting(lead: string, key: string, kind: NameKind | undefined, rest: string): boolean {
  if (/(map\[([^\]\n]* )?|(-H|--header)[ =\0]["']?)$/.test(lead)) return true;
  if (kind !== 'credential' && kind !== 'always') return false;
  if (/(:|@|\$\{)$/.test(lead) || /\/|^[a-z\d]+-[a-z\d-]+$/.test(key) || NO_VALUE.test(rest)) return false;
  return /pass|pw/i.test(key) || !/^\d{1,5}\b/.test(rest);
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

function ownerOfValue(lead: string, rest: string, syntax: Syntax): string {
  const [, sibling, parent] = NAME_BEFORE.exec(lead) ?? [];
  return sibling ?? NAME_AFTER.exec(rest.slice(extentAt(rest, 0, syntax, NEIGHBOURHOOD).end))?.[1] ?? parent ?? '';
}

/** The keys on the two lines before and after a setting are taken for its siblings. */
function namesSecret(name: string, parent: string, lead: string, rest: string): boolean {
  const value = /^["']?([\w.-]+)["']?(?:[,}\r\n]|$)/.exec(rest)?.[1];
  const has = (sibling: string): boolean =>
    [...lead.split('\n').slice(-3), ...rest.split('\n', 3)].some((line) =>
      new RegExp(`\\b${sibling}["']?:(?! *(""|''|null))`).test(line),
    );
  return value !== undefined && isReference(name, value, parent, has);
}

/** An Authorization header may have any scheme before its credential, as in `Authorization: SSWS text`. */
function schemeLength(name: string, rest: string): number {
  const [, scheme = '', credential = ''] =
    /^([A-Za-z-]{2,16} +)(\ufffc|[\w.~+/:-]{6,}(?==*(?![\w=])))/.exec(rest) ?? [];
  return /authorization$/i.test(name) && !isWords(credential) ? scheme.length : 0;
}
