// Finds a field in YAML text. Every node keeps its range, so that an edit can leave the rest of the text alone.
import { load } from 'js-yaml';
import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseAllDocuments,
  type Document,
  type Node,
  type Pair,
  type YAMLMap,
} from 'yaml';
import type { PlaceStep } from '@/lib/analysis/drift/places';
import { deepEqual, type Json } from '@/lib/k8s/json';
import { YAML_OPTIONS } from '@/server/platform/text/parse-yaml';
import { NotAdoptable } from './refusal';

export function documentsOf(text: string): Document.Parsed[] {
  const documents = [...parseAllDocuments(text, { uniqueKeys: false, keepSourceTokens: true, logLevel: 'silent' })];
  if (documents.some(({ errors }) => errors.length > 0)) throw new NotAdoptable('Its file cannot be edited as YAML.');
  return documents;
}

export function rangeOf(node: unknown): [start: number, end: number] {
  if (!isNode(node) || !node.range) throw new NotAdoptable('It is written in a form that cannot be edited.');
  return [node.range[0], node.range[1]];
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

export function spansLine(text: string, node: unknown, line: number): boolean {
  if (!isNode(node)) return false;
  const [start, end] = rangeOf(node);
  return lineAt(text, start) <= line && line <= lineAt(text, Math.max(start, end - 1));
}

/** Parses as kubectl does, so `no` is false and `0644` is octal. */
export function valueOf(node: unknown): Json | undefined {
  if (isSeq(node)) return node.items.map((item) => valueOf(item) ?? null);
  if (isMap(node)) return Object.fromEntries(node.items.map((pair) => [keyOf(pair), valueOf(pair.value)]));
  if (!isScalar(node)) return undefined;
  const isTyped = node.type === 'PLAIN' && node.tag === undefined && /^[\w.+~-]*$/.test(node.source ?? '');
  const value = isTyped && node.source !== '-' ? load(node.source ?? '', YAML_OPTIONS) : node.value;
  return (value ?? null) as Json;
}

export function keyOf({ key }: Pair): string {
  return isScalar(key) ? (key.source ?? String(key.value)) : '';
}

/** Of two equal keys the last counts. */
export function pairOf(map: YAMLMap, key: string): Pair | undefined {
  return map.items.findLast((pair) => keyOf(pair) === key);
}

/** The position of the pair or item that a step names, or -1. */
export function positionOf(node: unknown, step: PlaceStep): number {
  if (typeof step === 'string') return isMap(node) ? node.items.findLastIndex((pair) => keyOf(pair) === step) : -1;
  if (!isSeq(node)) return -1;
  const { key, declaredIndex = -1 } = step;
  if (key === undefined) return declaredIndex < node.items.length ? declaredIndex : -1;
  // A part of the key, such as a port's protocol, may be left to its default.
  return node.items.findLastIndex((item) => {
    const stated = Object.keys(key).flatMap((name) => (isMap(item) && pairOf(item, name)) || []);
    return stated.length > 0 && stated.every((pair) => deepEqual(valueOf(pair.value), key[keyOf(pair)]));
  });
}

/** The nodes along the path from the root, as far as the path exists in the file. */
export function walk(root: Node, steps: readonly PlaceStep[]): unknown[] {
  const nodes: unknown[] = [root];
  for (const step of steps) {
    const node = nodes.at(-1);
    const position = positionOf(node, step);
    if (position < 0) break;
    nodes.push(isMap(node) ? node.items[position]?.value : isSeq(node) && node.items[position]);
  }
  return nodes;
}

/** Refuses nodes that a YAML anchor shares, since an edit would change other fields too. */
export function refuseShared(nodes: readonly unknown[]): void {
  if (nodes.some((node) => isAlias(node) || (isNode(node) && node.anchor !== undefined))) {
    throw new NotAdoptable('A YAML anchor shares it with other fields.');
  }
}
