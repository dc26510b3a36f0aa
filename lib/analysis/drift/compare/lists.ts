import { deepEqual, isRecord, own, type Json, type JsonObject } from '@/lib/k8s/json';
import type { FieldCursor } from './field-cursor';
import { isUnordered } from './order';

export function listAt(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

/** A list such as `args`, which is compared as a single value. */
export function isPlainList(place: FieldCursor): boolean {
  const items = [...listAt(place.declared), ...listAt(place.live)];
  return !place.schema.shape.set && !items.some(isRecord);
}

/** Pairs declared items with live ones. `agree` tells whether a live item has all that a declared one asks for. */
export function pairItems(list: FieldCursor, agree: (item: FieldCursor) => boolean): FieldCursor[] {
  const keys = list.schema.shape.keys ?? (list.schema.isList ? undefined : list.ownership.itemKeys);
  if (keys !== undefined) return byKey(list, keys);
  return list.schema.shape.set ? byValue(list) : byPosition(list, agree);
}

function byKey(list: FieldCursor, keys: readonly string[]): FieldCursor[] {
  const schema = list.schema.item();
  const keyOf = (item: Json | undefined): JsonObject =>
    Object.fromEntries(
      keys.map((key) => {
        const stated = isRecord(item) ? own(item, key) : undefined;
        const fallback = schema.field(key).shape.default ?? (key === 'protocol' ? 'TCP' : undefined);
        return [key, stated === undefined || stated === null || stated === '' ? fallback : stated];
      }),
    );
  // If two items share a key, as with an env var set twice, the last one wins.
  const indexOf = (value: Json | undefined): Map<string, number> =>
    new Map(listAt(value).map((item, index) => [JSON.stringify(keyOf(item)), index]));
  const [declared, live, applied] = [indexOf(list.declared), indexOf(list.live), indexOf(list.applied)] as const;
  return [...new Set([...declared.keys(), ...live.keys()])].map((key) =>
    list.item(
      { declaredIndex: declared.get(key), liveIndex: live.get(key), key: JSON.parse(key) as JsonObject },
      listAt(list.applied)[applied.get(key) ?? -1],
    ),
  );
}

function byValue(list: FieldCursor): FieldCursor[] {
  const [declared, live] = [listAt(list.declared), listAt(list.live)];
  const find = (items: Json[], value: Json): Json | undefined => items.find((item) => deepEqual(item, value));
  return [
    ...declared.flatMap((item, declaredIndex) =>
      find(live, item) === undefined ? [list.item({ declaredIndex })] : [],
    ),
    ...live.flatMap((item, liveIndex) =>
      find(declared, item) === undefined ? [list.item({ liveIndex }, find(listAt(list.applied), item))] : [],
    ),
  ];
}

/** Aligns on the matching items, so that inserting an item at the front is one difference. */
function byPosition(list: FieldCursor, agree: (item: FieldCursor) => boolean): FieldCursor[] {
  const [declared, live] = [listAt(list.declared), listAt(list.live)];
  const pair = (declaredIndex: number | undefined, liveIndex: number | undefined): FieldCursor =>
    list.item({ declaredIndex, liveIndex }, listAt(list.applied)[liveIndex ?? -1]);
  const isOrdered = !isUnordered(list);
  if (isOrdered && declared.length === live.length) return declared.map((_, index) => pair(index, index));

  const spare = new Set(live.keys());
  const paired: FieldCursor[] = [];
  const lost: number[] = [];
  let from = 0;
  const equalOf = (index: number): number | undefined =>
    [...spare].find((other) => deepEqual(declared[index], live[other]));
  // Exact matches are paired first. Otherwise a less specific item could take the match that a more specific one needs.
  const equal = new Map<number, number>();
  for (const index of isOrdered ? [] : declared.keys()) {
    const match = equalOf(index);
    if (match !== undefined && spare.delete(match)) equal.set(index, match);
  }
  for (const index of declared.keys()) {
    const match =
      equal.get(index) ?? [...spare].find((candidate) => candidate >= from && agree(pair(index, candidate)));
    if (match === undefined) lost.push(index);
    else {
      spare.delete(match);
      paired.push(pair(index, match));
      if (isOrdered) from = match;
    }
  }
  const extra = [...spare];
  if (lost.length === extra.length) return [...paired, ...lost.map((index, at) => pair(index, extra[at]))];
  return [...paired, ...lost.map((index) => pair(index, undefined)), ...extra.map((index) => pair(undefined, index))];
}
