import type { KubeObject } from './identity';
import { isRecord, tryParseJson, type Json, type JsonObject } from './json';

/** The deepest schemas in CustomResourceDefinitions stay far below this. */
export const MAX_DEPTH = 200;
export const TOO_DEEP = `it nests deeper than the limit of ${MAX_DEPTH} levels`;
/** Marks an object of which a part was left out. */
export const CUT_SHORT = 'driftmap.cutShort';

/** It runs on every object of a cluster, so it allocates nothing. */
export function isTooDeep(value: Json | undefined, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (depth >= MAX_DEPTH) return true;
  if (Array.isArray(value)) {
    for (const item of value) if (isTooDeep(item, depth + 1)) return true;
  } else for (const key in value) if (isTooDeep(value[key], depth + 1)) return true;
  return false;
}

/** An API server accepts 10,000 levels, which is more than the stack holds. A live object cannot be refused, so it is cut. */
export function withinDepth(object: KubeObject): KubeObject {
  return isTooDeep(object) ? { ...(cut(object, 0) as KubeObject), [CUT_SHORT]: true } : object;
}

function cut(value: Json | undefined, depth: number): Json {
  if (typeof value !== 'object' || value === null) return value ?? null;
  if (depth >= MAX_DEPTH) return null;
  if (Array.isArray(value)) return value.map((item) => cut(item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, cut(item, depth + 1)]));
}

/** JSON inside a string, as an annotation holds it. Undefined unless it is an object within the limit. */
export function parseRecord(text: string | undefined): JsonObject | undefined {
  const value = parseOrSkip(text);
  return isRecord(value) && !isTooDeep(value) ? value : undefined;
}

export function nestsTooDeep(text: string | undefined): boolean {
  return isTooDeep(parseOrSkip(text));
}

function parseOrSkip(text: string | undefined): Json | undefined {
  return text === undefined ? undefined : tryParseJson(text);
}
