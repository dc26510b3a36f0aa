import { load, YAMLException, type LoadOptions } from 'js-yaml';
import { isRecord, type Json } from '@/lib/k8s/json';
import { MAX_DEPTH, TOO_DEEP } from '@/lib/k8s/nesting';
import { InputError, MAX_ALIAS_GROWTH } from './limits';
import { KUBECTL_SCHEMA, MERGE_MARK } from './yaml-schema';

/** `json` lets the last of two equal keys win. */
export const YAML_OPTIONS: LoadOptions & { maxDepth: number } = {
  schema: KUBECTL_SCHEMA,
  json: true,
  maxDepth: MAX_DEPTH,
};

/** How many more characters the documents of one file may expand to. */
export type Budget = { left: number };

export class YamlError extends InputError {
  /** The line counts from 0. */
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message);
  }
}

export const UNKNOWN_ALIAS = 'a value starts with * but names no anchor; quote the value';

/** The parser's reasons are fixed sentences, but for those about aliases and tags, which quote the input. */
const REWORDED: [RegExp, string][] = [
  [/alias/, UNKNOWN_ALIAS],
  [/\btag\b/i, 'a value starts with ! but is not a valid tag; quote the value'],
  [/maxDepth/, TOO_DEEP],
  [/null byte|non-printable/, 'it holds control characters, so it may not be a text file'],
  [
    /^end of the stream or/,
    'this line, or the one before, is neither "key: value" nor a list item; check its indentation',
  ],
  [/^unexpected end of the stream/, 'a bracket or quote is never closed; the file may be cut short'],
];

/** Common copy-and-paste mistakes. The parser reports these on a later line, and with an unhelpful message. */
const SLIPS: [RegExp, string][] = [
  [/^```/, 'this line is a Markdown code fence; remove it'],
  [/^ *\u00a0|^[\w ./"-]+:\u00a0/, 'a no-break space stands where a plain space belongs'],
  [/^\s*\/\/ /, 'neither JSON nor YAML has // comments; remove this line'],
];
const LINES_BEFORE_ERROR = 2;

/** Parses one document to the value that kubectl would read. */
export function parseYaml(text: string, budget: Budget): Json {
  try {
    return expand(load(text, YAML_OPTIONS) as Json | undefined, budget, 0);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw explain(error, text);
  }
}

function explain({ reason, mark }: Pick<YAMLException, 'reason'> & Partial<YAMLException>, text: string): YamlError {
  const line = mark?.line ?? 0;
  const lines = text.split('\n', line + 1);
  for (let suspect = Math.max(0, line - LINES_BEFORE_ERROR); suspect <= line; suspect++) {
    const slip = SLIPS.find(([pattern]) => pattern.test(lines[suspect] ?? ''));
    if (slip) return new YamlError(slip[1], suspect);
  }
  return new YamlError(REWORDED.find(([pattern]) => pattern.test(reason))?.[1] ?? reason, line);
}

/** Copies aliases out and applies merge keys in the order written. */
function expand(value: Json | undefined, budget: Budget, depth: number): Json {
  spend(budget, typeof value === 'string' ? value.length + 1 : 1);
  if (depth > MAX_DEPTH) throw new InputError(TOO_DEEP);
  if (typeof value === 'string') return value.startsWith(MERGE_MARK) ? '<<' : value;
  if (Array.isArray(value)) return value.map((item) => expand(item, budget, depth + 1));
  if (!isRecord(value)) return value ?? null;
  const entries: [string, Json | undefined][] = [];
  for (const [key, item] of Object.entries(value)) {
    spend(budget, key.length);
    const expanded = expand(item, budget, depth + 1);
    if (!key.startsWith(MERGE_MARK)) entries.push([key, expanded]);
    else for (const entry of mergedEntries(expanded)) entries.push(entry);
  }
  return Object.fromEntries(entries);
}

/** Of several mappings merged at once, the first wins. */
function mergedEntries(merged: Json): [string, Json | undefined][] {
  return (Array.isArray(merged) ? merged.toReversed() : [merged]).flatMap((mapping) => {
    if (!isRecord(mapping)) throw new InputError('a merge key (<<) names something that is not a mapping');
    return Object.entries(mapping);
  });
}

function spend(budget: Budget, size: number): void {
  budget.left -= size;
  if (budget.left < 0) throw new InputError(`its aliases expand past the limit of ${MAX_ALIAS_GROWTH} times its size`);
}
