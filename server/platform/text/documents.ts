import { tryParseJson, type Json } from '@/lib/k8s/json';
import { isTooDeep, TOO_DEEP } from '@/lib/k8s/nesting';
import { ALIAS_ALLOWANCE, InputError, MAX_ALIAS_GROWTH } from './limits';
import { lineFinder, type Steps } from './line-finder';
import { parseYaml, YamlError, type Budget } from './parse-yaml';

/** Lines count from 1, from the top of the file. */
export type ParsedDocument = { value: Json; lineOf: (steps: Steps) => number };
export type BadDocument = { cause: string; line: number };

type Piece = { text: string; line: number };

const SEPARATOR = /^(?:---|\.\.\.)(?=\s|$)/m;
/** A list's items, or metadata that only an API server sets. */
const DUMP_LINE = /^(items| {2}uid| {2}resourceVersion):/m;
const CONTENT_LINE = /^[ \t]*[^\s#%]/m;

/** Parses a file's YAML or JSON documents one by one, so that a bad one does not affect the rest. Skips empty ones. */
export function* parseDocuments(content: string): Generator<ParsedDocument | BadDocument> {
  // Files joined with `cat` keep their byte order marks.
  const text = content.replace(/\r+\n?/g, '\n').replace(/^\ufeff/gm, '');
  const budget = { left: ALIAS_ALLOWANCE };
  for (const piece of [...numbered(text.split(SEPARATOR), 1)].flatMap(appendedDumps)) {
    const looksLikeJson = /^\s*[{[]/.test(piece.text);
    const whole = looksLikeJson ? tryParseJson(piece.text) : undefined;
    const parts = looksLikeJson && whole === undefined ? jsonValues(piece) : [{ ...piece, json: whole }];
    for (const part of parts) yield* parsePiece(part, part.json, budget);
  }
}

function* parsePiece(piece: Piece, json: Json | undefined, budget: Budget): Generator<ParsedDocument | BadDocument> {
  try {
    budget.left = Math.max(0, budget.left) + MAX_ALIAS_GROWTH * piece.text.length;
    if (isTooDeep(json)) throw new InputError(TOO_DEEP);
    const value = json ?? parseYaml(piece.text, budget);
    if (value === null) return;
    if (json === undefined) yield* swallowedObject(piece);
    const find = lineFinder(piece.text);
    yield { value, lineOf: (steps) => piece.line + find(steps) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const offset = Math.min(error instanceof YamlError ? error.line : 0, countLines(piece.text.trimEnd()));
    yield { cause: error.message, line: piece.line + offset };
  }
}

/** Dumps appended with `>>` have no separator. Each starts with a brace, or where a top-level key comes again. */
function appendedDumps(piece: Piece): Piece[] {
  if (!DUMP_LINE.test(piece.text)) return [piece];
  const [starts, seen] = [[0], new Set<string>()];
  for (const { 0: key, index } of piece.text.matchAll(/^(\w+:|\{$)/gm)) {
    if (key === '{' || seen.has('{') || (seen.has(key) && seen.has('kind:'))) {
      starts.push(index);
      seen.clear();
    }
    seen.add(key);
  }
  const texts = starts.map((start, at) => piece.text.slice(start, starts[at + 1]));
  return [...numbered(texts, piece.line)];
}

/** Manifests with no separator make one mapping with every key twice, of which kubectl and Helm apply the last. */
function swallowedObject({ text, line }: Piece): BadDocument[] {
  const second = (key: RegExp): number | undefined => [...text.matchAll(key)][1]?.index;
  const kind = second(/^kind:/gm);
  if (kind === undefined || second(/^metadata:/gm) === undefined) return [];
  const start = Math.min(kind, second(/^apiVersion:/gm) ?? kind);
  const cause = 'a second object starts with no "---" line before it, so only the last one was read';
  return [{ cause, line: line + countLines(text.slice(0, start)) }];
}

/** Gives consecutive texts their line numbers, and drops the blank lines and comments that lead each. */
function* numbered(texts: readonly string[], firstLine: number): Generator<Piece> {
  let line = firstLine;
  for (const text of texts) {
    const start = text.search(CONTENT_LINE);
    if (start >= 0) yield { text: text.slice(start), line: line + countLines(text.slice(0, start)) };
    line += countLines(text);
  }
}

/** Concatenated or line-delimited JSON, value by value. What holds no JSON value stays whole: it may be flow YAML. */
function jsonValues(piece: Piece): (Piece & { json?: Json })[] {
  const parts = [...numbered(splitValues(piece.text), piece.line)].map((part) => ({
    ...part,
    json: tryParseJson(part.text),
  }));
  return parts.some(({ json }) => json !== undefined) ? parts : [piece];
}

/**
 * Splits after each top-level value and before a `{` in column one, so that a truncated value does not affect the next.
 */
function splitValues(text: string): string[] {
  const values: string[] = [];
  const nextValue = /\s*[{[]|[ \t]*\n+\S/y;
  let [start, depth, inString] = [0, 0, false];
  const cut = (end: number): void => {
    values.push(text.slice(start, end));
    [start, depth, inString] = [end, 0, false];
  };
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '\n' && text[index + 1] === '{') cut(index);
    else if (character === '"') inString = !inString;
    else if (inString) index += Number(character === '\\' && text[index + 1] !== '\n');
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) {
      nextValue.lastIndex = index + 1;
      if (nextValue.test(text)) cut(index + 1);
    }
  }
  cut(text.length);
  return values;
}

function countLines(text: string): number {
  let count = 0;
  for (let index = text.indexOf('\n'); index >= 0; index = text.indexOf('\n', index + 1)) count++;
  return count;
}
