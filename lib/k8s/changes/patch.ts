// The stored form of a change. A patch is reversible and exact, including the order of keys.
import { deepEqual, isRecord, own, type Json, type JsonObject } from '@/lib/k8s/json';

type Path = (string | number)[];
type Replacement = [path: Path, before: Json, after: Json];
/** Edits a list's items, or a map's `[key, value]` pairs. */
type Splice = [path: Path, index: number, removed: Json[], added: Json[]];
export type Patch = (Replacement | Splice)[];

/** Both values must have come from JSON text, so that neither holds an undefined. */
export function patchBetween(before: Json, after: Json, path: Path = [], patch: Patch = []): Patch {
  if (Array.isArray(before) && Array.isArray(after)) patchLists(before, after, path, patch);
  else if (isRecord(before) && isRecord(after)) patchMaps(before, after, path, patch);
  else if (before !== after) patch.push([path, before, after]);
  return patch;
}

function patchLists(before: Json[], after: Json[], path: Path, patch: Patch): void {
  if (before.length === after.length) {
    for (const [index, item] of after.entries()) descend(before[index], item, path, index, patch);
    return;
  }
  const shortest = Math.min(before.length, after.length);
  let tail = 0;
  while (tail < shortest && deepEqual(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const head = shortest - tail;
  for (let index = 0; index < head; index++) descend(before[index], after[index], path, index, patch);
  patch.push([path, head, before.slice(head, before.length - tail), after.slice(head, after.length - tail)]);
}

function patchMaps(before: JsonObject, after: JsonObject, path: Path, patch: Patch): void {
  for (const [index, key] of [...Object.keys(before).entries()].reverse()) {
    if (!Object.hasOwn(after, key)) patch.push([path, index, [[key, before[key] ?? null]], []]);
  }
  for (const [index, key] of Object.keys(after).entries()) {
    if (Object.hasOwn(before, key)) descend(before[key], after[key], path, key, patch);
    else patch.push([path, index, [], [[key, after[key] ?? null]]]);
  }
}

function descend(before: Json | undefined, after: Json | undefined, path: Path, step: Path[0], patch: Patch): void {
  if (before !== after) patchBetween(before ?? null, after ?? null, [...path, step], patch);
}

/** Copies only what lies on a changed path. */
export function applyPatch(value: Json, patch: Patch): Json {
  return patch.reduce((result, edit) => applyAt(result, edit, 0), value);
}

export function undoPatch(value: Json, patch: Patch): Json {
  return patch.reduceRight(
    (result, edit) =>
      applyAt(result, edit.length === 3 ? [edit[0], edit[2], edit[1]] : [edit[0], edit[1], edit[3], edit[2]], 0),
    value,
  );
}

function applyAt(value: Json, edit: Patch[0], depth: number): Json {
  const step = edit[0][depth];
  if (typeof step === 'number' && Array.isArray(value)) {
    return value.with(step, applyAt(value[step] ?? null, edit, depth + 1));
  }
  if (typeof step === 'string' && isRecord(value)) {
    return { ...value, [step]: applyAt(own(value, step) ?? null, edit, depth + 1) };
  }
  if (step === undefined) {
    if (edit.length === 3) return edit[2];
    const [, index, removed, added] = edit;
    if (Array.isArray(value)) return value.toSpliced(index, removed.length, ...added);
    if (isRecord(value)) return spliceMap(value, index, removed as Pair[], added as Pair[]);
  }
  throw new RangeError('A stored change does not fit its object.');
}

type Pair = [key: string, value: Json];

/** Keys are removed by name and not by position, since JavaScript reorders integer-like keys. */
function spliceMap(map: JsonObject, index: number, removed: Pair[], added: Pair[]): JsonObject {
  const kept = Object.entries(map).filter(([key]) => !removed.some(([gone]) => gone === key));
  return Object.fromEntries(kept.toSpliced(index, 0, ...added));
}
