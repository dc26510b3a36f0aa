import { keyPath } from '@/lib/k8s/field';
import { isRecord, own, type JsonObject } from '@/lib/k8s/json';
import { parseRecord } from '@/lib/k8s/nesting';

/** Two managers that both own one field. */
export type Rivalry = { managers: [string, string]; field: string };

/** The first field of the content that two of these `managedFields` entries own together. */
export function rivalryAmong(entries: readonly JsonObject[]): Rivalry | undefined {
  for (const [index, { manager: first, fieldsV1: a }] of entries.entries()) {
    for (const { manager: second, fieldsV1: b } of entries.slice(index + 1)) {
      if (typeof first !== 'string' || typeof second !== 'string' || first === second) continue;
      const field = isRecord(a) && isRecord(b) ? sharedField(a, b, '', ['metadata', 'status']) : undefined;
      if (field !== undefined) return { managers: first < second ? [first, second] : [second, first], field };
    }
  }
  return undefined;
}

/** Appends a `fieldsV1` key to a path, in the notation of findings. */
function stepPath(parent: string, step: string): string {
  if (step.startsWith('f:')) return keyPath(parent, step.slice(2));
  const key = Object.entries(parseRecord(step.slice(2)) ?? {});
  const pairs = key.map(([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`);
  return `${parent}[${pairs.join() || step.slice(2)}]`;
}

/** Every writer of a list item co-owns the item's key, so a shared key is not a conflict. */
function sharedField(a: JsonObject, b: JsonObject, path: string, skipped: readonly string[]): string | undefined {
  for (const [step, mine] of Object.entries(a)) {
    const theirs = own(b, step);
    if (step === '.' || skipped.includes(step.slice(2)) || !isRecord(mine) || !isRecord(theirs)) continue;
    const here = stepPath(path, step);
    if (Object.keys(mine).length + Object.keys(theirs).length === 0) return here;
    const below = sharedField(mine, theirs, here, step.startsWith('k:') ? keysOf(step) : []);
    if (below !== undefined) return below;
  }
  return undefined;
}

function keysOf(step: string): string[] {
  return Object.keys(parseRecord(step.slice(2)) ?? {});
}
