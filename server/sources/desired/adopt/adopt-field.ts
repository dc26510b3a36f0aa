// Puts one live value into the text of the file that declares the field.
import { diffArrays } from 'diff';
import { isCollection, isMap, isScalar, isSeq, visit, type Scalar } from 'yaml';
import type { DriftedPlace, PlaceStep } from '@/lib/analysis/drift/places';
import { deepEqual, isRecord, type Json } from '@/lib/k8s/json';
import { NotAdoptable } from './refusal';
import { YamlText } from './yaml-edits';
import {
  documentsOf,
  keyOf,
  lineAt,
  pairOf,
  positionOf,
  rangeOf,
  refuseShared,
  spansLine,
  valueOf,
  walk,
} from './yaml-nodes';

/**
 * Locates a manifest or patch even after edits have moved its lines: its document, and its path in a List or
 * kustomization.
 */
export type Locator = { document: number; steps: PlaceStep[]; isEmbedded?: true };

const ELSEWHERE =
  'The file does not hold this value as it is, so a generator, a transformer or a patch stands between.';
const VARIABLE = 'A variable gives this value, so change the variable.';

/** Undefined where the line is in no manifest or strategic merge patch of this kind. */
export function locate(text: string, line: number, kind: string): Locator | undefined {
  const documents = documentsOf(text);
  const document = documents.findIndex(({ contents }) => spansLine(text, contents, line));
  const root = documents[document]?.contents;
  const isOfKind = (node: unknown): boolean => isMap(node) && valueOf(pairOf(node, 'kind')?.value) === kind;
  if (isOfKind(root)) return { document, steps: [] };
  let found: Locator | undefined;
  const search = (node: unknown, steps: PlaceStep[]): void => {
    if (!spansLine(text, node, line)) return;
    if (isOfKind(node)) found = { document, steps };
    else if (isMap(node)) for (const pair of node.items) search(pair.value, [...steps, keyOf(pair)]);
    else if (isSeq(node))
      for (const [declaredIndex, item] of node.items.entries()) search(item, [...steps, { declaredIndex }]);
    else if (
      isScalar(node) &&
      node.type === 'BLOCK_LITERAL' &&
      new RegExp(`^kind: ["']?${kind}\\b`, 'm').test(String(node.value))
    ) {
      found = { document, steps, isEmbedded: true };
    }
  };
  search(root, []);
  return found;
}

/** Edits a manifest or a strategic merge patch, in which the field has its own path. */
export function adoptAtPath(text: string, locator: Locator, place: DriftedPlace): string {
  const contents = documentsOf(text)[locator.document]?.contents;
  const root = contents && walk(contents, locator.steps).at(-1);
  if (locator.isEmbedded) return inBlock(text, root, (inner) => adoptAtPath(inner, { document: 0, steps: [] }, place));
  if (!isMap(root)) throw new NotAdoptable(ELSEWHERE);
  const { steps, declared, live } = place;
  const nodes = walk(root, steps);
  refuseShared(nodes);
  if (declared === undefined) return added(text, nodes, place);
  const [parent, node, step] = [nodes.at(-2), nodes.at(-1), steps.at(-1)];
  if (nodes.length <= steps.length || step === undefined || !isCollection(parent)) throw new NotAdoptable(ELSEWHERE);
  const [editor, position] = [new YamlText(text), positionOf(parent, step)];
  // A list in an overlay has different indexes from the rendered list.
  if (live === undefined && (typeof step === 'string' || step.key)) return editor.without(parent, position);
  requireValue(node, declared);
  if (live === undefined) return editor.without(parent, position);
  if (isScalar(node))
    return editor.withScalar(
      node,
      live,
      nodes.some((each) => isCollection(each) && each.flow),
    );
  if (!Array.isArray(declared) || !Array.isArray(live)) throw new NotAdoptable('Its type has changed.');
  return itemEdits(declared, live).reduce(
    (edited, { index, ...values }) =>
      adoptAtPath(edited, locator, {
        ...place,
        ...values,
        declaredDepth: steps.length,
        steps: [...steps, { declaredIndex: values.declared === undefined ? undefined : index, liveIndex: index }],
      }),
    text,
  );
}

/** Turns one list of values into another an item at a time, so that the other items keep their comments. */
function itemEdits(from: Json[], to: Json[]): { index: number; declared: Json | undefined; live: Json | undefined }[] {
  const parts = diffArrays(from, to, { comparator: deepEqual });
  let index = 0;
  return parts.flatMap(({ added: isAdded, removed, value }, at) => {
    if (isAdded && parts[at - 1]?.removed) return [];
    if (!isAdded && !removed) {
      index += value.length;
      return [];
    }
    const [old, fresh] = isAdded ? [[], value] : [value, parts[at + 1]?.added ? (parts[at + 1]?.value ?? []) : []];
    return Array.from({ length: Math.max(old.length, fresh.length) }, (_, each) => ({
      index: each < fresh.length ? index++ : index,
      declared: old[each],
      live: fresh[each],
    }));
  });
}

/** Writes the field, and whatever maps and items above it the file lacks. */
function added(text: string, nodes: readonly unknown[], { steps, live = null, declaredDepth }: DriftedPlace): string {
  const [depth, parent, editor] = [nodes.length - 1, nodes.at(-1), new YamlText(text)];
  const nested = (from: number): Json =>
    steps.slice(from).reduceRight<Json>((value, step) => {
      return typeof step === 'string'
        ? { [step]: value }
        : [step.key && isRecord(value) && value !== live ? { ...step.key, ...value } : value];
    }, live);
  if (depth < declaredDepth) throw new NotAdoptable(ELSEWHERE);
  if (isScalar(parent) && valueOf(parent) === null) return editor.withScalar(parent, nested(depth), false);
  const step = steps[depth];
  if (typeof step === 'string' && isMap(parent))
    return editor.withEntry(parent, parent.items.length, step, nested(depth + 1));
  if (typeof step !== 'object' || !isSeq(parent)) throw new NotAdoptable(ELSEWHERE);
  const [item = null] = nested(depth) as Json[];
  return editor.withEntry(parent, Math.min(step.liveIndex ?? Infinity, parent.items.length), undefined, item);
}

function requireValue(node: unknown, declared: Json): void {
  const written = valueOf(node);
  if (!deepEqual(written, declared))
    throw new NotAdoptable(JSON.stringify(written ?? '').includes('${') ? VARIABLE : ELSEWHERE);
}

/**
 * Edits a value that is written under another path: in a JSON patch, or a kustomization's `images`, `replicas` or
 * `literals`.
 */
export function adoptOnLine(text: string, line: number, place: DriftedPlace): string {
  const { declared, live, steps } = place;
  if (declared === undefined || live === undefined || typeof declared === 'object' || typeof live === 'object')
    throw new NotAdoptable(ELSEWHERE);
  const edits: (() => string)[] = [];
  const consider = (node: Scalar, key: string, path: readonly unknown[]): void => {
    const start = lineAt(text, rangeOf(node)[0]);
    if (node.type === 'BLOCK_LITERAL' && /^patch/.test(key) && spansLine(text, node, line)) {
      edits.push(() => inBlock(text, node, (inner) => adoptOnLine(inner, line - start, place)));
    }
    // An `images` or `replicas` entry is identified by its first line.
    const entry = /^(newTag|count)$/.test(key) ? lineAt(text, rangeOf(path.at(-2))[0]) : start;
    const value = entry === line ? replacementFor(key, valueOf(node), declared, live, steps.at(-1)) : undefined;
    if (value === undefined) return;
    edits.push(() => {
      refuseShared([...path, node]);
      return new YamlText(text).withScalar(
        node,
        value,
        path.some((each) => isCollection(each) && each.flow),
      );
    });
  };
  for (const document of documentsOf(text)) {
    visit(document, {
      Pair(_, pair, path) {
        const values = isSeq(pair.value) ? pair.value.items : [pair.value];
        for (const node of values) if (isScalar(node)) consider(node, keyOf(pair), [...path, pair.value]);
      },
    });
  }
  const [only, ...others] = edits;
  if (only === undefined || others.length > 0)
    throw new NotAdoptable(text.split('\n')[line - 1]?.includes('${') ? VARIABLE : ELSEWHERE);
  return only();
}

type Plain = string | number | boolean;

/** Edits only settings that set this one field or image. Editing a common label would change every object. */
function replacementFor(
  key: string,
  written: Json | undefined,
  declared: Plain,
  live: Plain,
  step: PlaceStep | undefined,
): Json | undefined {
  if (['value', 'count'].includes(key)) return written === declared ? live : undefined;
  if (typeof written !== 'string' || typeof declared !== 'string' || typeof live !== 'string') return undefined;
  if (key === 'literals' && typeof step === 'string')
    return written === `${step}=${declared}` ? `${step}=${live}` : undefined;
  const name = declared.slice(0, -written.length);
  const tag = live.startsWith(name) ? live.slice(name.length) : '';
  return key === 'newTag' && declared.endsWith(`:${written}`) && /^[\w.-]+$/.test(tag) ? tag : undefined;
}

/** An inline patch is YAML inside a block of text. Its lines are edited as they stand, with their indent. */
function inBlock(text: string, block: unknown, edit: (inner: string) => string): string {
  const [head, end] = rangeOf(block);
  const start = text.indexOf('\n', head) + 1;
  return text.slice(0, start) + edit(text.slice(start, end)) + text.slice(end);
}
