// Documents as they are written in the repository, and the lines at which a rendered object's fields come from them.
import { readFileSync, statSync } from 'node:fs';
import { firstLine, type Lines, type Origin } from '@/lib/k8s/declaration';
import { getOrCreate } from '@/lib/k8s/collections';
import { isRecord, own, type Json } from '@/lib/k8s/json';
import { decodeText } from '@/server/platform/text/decode-text';
import { parseDocuments } from '@/server/platform/text/documents';
import { MAX_FILE_BYTES, tooLarge } from '@/server/platform/text/limits';
import type { Steps } from '@/server/platform/text/line-finder';
import { RenderError } from './errors';

/** A document, or a part of one. It is not redacted, so it must not outlast the render. */
export type Written = { file: string; value: Json | undefined; lineOf: (steps: Steps) => number };

/** Only a CRD's schema is nested deeper. Deeper fields get the line of their ancestor at this depth. */
export const DEEPEST_LINE = 14;

export function textOf(file: string): string {
  if (statSync(file).size > MAX_FILE_BYTES) throw new RenderError(`${file}: ${tooLarge(MAX_FILE_BYTES).message}`);
  return decodeText(readFileSync(file));
}

/** What cannot be parsed is left out, since the tool reports it. */
export function documentsIn(file: string, text = textOf(file)): Written[] {
  return [...parseDocuments(text)].flatMap((document) => ('value' in document ? { ...document, file } : []));
}

/** Reads the single document of a file that Driftmap itself must parse. */
export function documentIn(file: string): Written {
  const [first] = parseDocuments(textOf(file));
  if (first && 'cause' in first) throw new RenderError(`${file}:${first.line}: ${first.cause}`);
  return { file, value: first?.value, lineOf: first?.lineOf ?? (() => 1) };
}

export function valueAt(value: Json | undefined, steps: Steps): Json | undefined {
  return steps.reduce<Json | undefined>(
    (outer, step) =>
      Array.isArray(outer) ? outer[Number(step)] : isRecord(outer) ? own(outer, String(step)) : undefined,
    value,
  );
}

export function partOf({ file, value, lineOf }: Written, ...steps: Steps): Written {
  return { file, value: valueAt(value, steps), lineOf: (inner) => lineOf([...steps, ...inner]) };
}

export function itemsOf(written: Written, ...steps: Steps): Written[] {
  const list = valueAt(written.value, steps);
  return Array.isArray(list) ? list.map((_, index) => partOf(written, ...steps, index)) : [];
}

/**
 * The documents in a string field, such as an inline patch. Line numbers assume a block that starts on the next line.
 */
export function embeddedIn(written: Written): Written[] {
  const { file, value } = written;
  if (typeof value !== 'string') return [];
  const start = written.lineOf([]);
  const isBlock = value.trimEnd().includes('\n') || value.endsWith('\n');
  return documentsIn(file, value).map((inner) => ({
    ...inner,
    lineOf: (steps) => (isBlock ? start + inner.lineOf(steps) : start),
  }));
}

/** A list such as `args` is compared as one value. */
export function isLeaf(value: Json | undefined): boolean {
  return Array.isArray(value) ? !value.some(isRecord) : !isRecord(value);
}

export function* leavesOf(value: Json | undefined, steps: Steps = []): Generator<[Steps, Json | undefined]> {
  if (isLeaf(value) || steps.length >= DEEPEST_LINE) yield [steps, value];
  else for (const [step, item] of entriesOf(value)) yield* leavesOf(item, [...steps, step]);
}

export function entriesOf(value: Json | undefined): [string | number, Json | undefined][] {
  return Array.isArray(value) ? [...value.entries()] : isRecord(value) ? Object.entries(value) : [];
}

/** A `Lines` tree that holds only the path to one field. */
export function linesTo(steps: Steps, lines: Lines): Lines {
  const line = typeof lines === 'number' ? lines : lines[0];
  return steps.reduceRight<Lines>((inner, step) => [line, { [step]: inner }], lines);
}

/** The fields that one origin gives an object, as a document with that file's lines. List items keep their indexes. */
export function writtenBy({ file, lines }: Origin, object: Json): Written {
  const given = (value: Json | undefined, at: Lines | undefined): Json | undefined => {
    if (at === undefined || typeof at === 'number') return at === undefined ? undefined : value;
    if (Array.isArray(value)) return value.map((item, index) => given(item, at[1][index]) ?? null);
    return Object.fromEntries(Object.entries(at[1]).map(([key, inner]) => [key, given(valueAt(value, [key]), inner)]));
  };
  const below = (at: Lines, step: string | number): Lines =>
    typeof at === 'number' ? at : (own(at[1], String(step)) ?? at[0]);
  return { file, value: given(object, lines), lineOf: (steps) => firstLine(steps.reduce(below, lines)) };
}

/** Merges the origins that are in the same file. If two set the same field, the first wins. */
export function joinedByFile(origins: readonly Origin[]): Origin[] {
  const byFile = new Map<string, Lines[]>();
  for (const { file, lines } of origins) getOrCreate(byFile, file, () => []).push(lines);
  return [...byFile].map(([file, all]) => ({ file, lines: all.reduce(joined) }));
}

function joined(first: Lines, second: Lines): Lines {
  if (typeof first === 'number' || typeof second === 'number') return first;
  const children = new Map(Object.entries(first[1]));
  for (const [key, lines] of Object.entries(second[1])) {
    const earlier = children.get(key);
    children.set(key, earlier === undefined ? lines : joined(earlier, lines));
  }
  return [second[0], Object.fromEntries(children)];
}
