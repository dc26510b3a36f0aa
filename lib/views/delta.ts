import { deepEqual, isRecord, own, type Json, type JsonObject } from '@/lib/k8s/json';

/** Sets the value at a path, or removes it when there is no value. */
type Change = { path: string[]; value?: Json };
export type Delta = Change[];

/** Objects are compared key by key and arrays are replaced whole, so views should store long collections as records. */
export function diff(before: JsonObject, after: JsonObject, path: string[] = [], delta: Delta = []): Delta {
  for (const [key, value] of Object.entries(after)) {
    const previous = own(before, key);
    if (value === undefined || value === previous) continue;
    if (isRecord(previous) && isRecord(value)) diff(previous, value, [...path, key], delta);
    else if (!deepEqual(previous, value)) delta.push({ path: [...path, key], value });
  }
  for (const [key, value] of Object.entries(before)) {
    if (value !== undefined && own(after, key) === undefined) delta.push({ path: [...path, key] });
  }
  return delta;
}

/** Copies only the changed paths, so that everything else keeps its identity and React does not re-render it. */
export function applyDelta<T extends JsonObject>(view: T, delta: Delta): T {
  const result = { ...view };
  const copies = new Set<JsonObject>();
  for (const { path, value } of delta) {
    let parent: JsonObject = result;
    for (const key of path.slice(0, -1)) {
      const child = own(parent, key);
      const copy = isRecord(child) && copies.has(child) ? child : { ...(isRecord(child) ? child : {}) };
      copies.add(copy);
      define(parent, key, copy);
      parent = copy;
    }
    const key = path.at(-1) ?? '';
    if (value === undefined) Reflect.deleteProperty(parent, key);
    else define(parent, key, value);
  }
  return result;
}

/** Plain assignment would treat a ConfigMap key named `__proto__` as the prototype. */
function define(record: JsonObject, key: string, value: Json): void {
  Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}
