// Field-level diffs for display, with the same field paths as findings and the managers that wrote each field.
import { DECODED_CERTIFICATES } from '@/lib/k8s/certificate';
import { unique } from '@/lib/k8s/collections';
import { DECODED_RELEASE, LAST_APPLIED } from '@/lib/k8s/declaration';
import { itemPath, keyPath } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { deepEqual, isRecord, own, type Json, type JsonObject } from '@/lib/k8s/json';
import { Ownership, type Writer } from '@/lib/k8s/managed-fields';
import { areIncomparable, maskDigests } from '@/lib/k8s/redaction';
import { heartbeatField } from './heartbeat';

/** An added field has no `before`, and a removed one no `after`. A credential reads "(redacted)" on both sides. */
export type FieldChange = { field: string; before?: Json; after?: Json; managers?: string[] };

const GENERATION = 'metadata.generation';
const BOOKKEEPING = new Set([
  'metadata.resourceVersion',
  'metadata.managedFields',
  keyPath('metadata.annotations', LAST_APPLIED),
  keyPath('', DECODED_RELEASE),
  keyPath('', DECODED_CERTIFICATES),
]);
/** Merge keys to try for a list when `managedFields` gives none. */
const USUAL_KEYS = [['name'], ['type'], ['mountPath'], ['containerPort', 'protocol'], ['port', 'protocol'], ['key']];
/** These maps are diffed key by key, even when the whole map is added or removed. */
const OPEN_MAPS = /^(data|stringData|binaryData|status)$|(^|\.)metadata\.(labels|annotations)$/;

type Position = { field: string; before?: Json; after?: Json; ownership: Ownership };

export function fieldChanges(before: KubeObject, after: KubeObject): FieldChange[] {
  return storedFieldChanges(before, after).map(maskDigests);
}

/** Keeps digests in place of "(redacted)", so that credentials can be compared. Never send the result to a client. */
export function storedFieldChanges(before: KubeObject, after: KubeObject): FieldChange[] {
  const ownership = Ownership.of(after);
  const writers = writersBetween(before, ownership);
  const changes = [...differences({ field: '', before, after, ownership }, heartbeatField(after))].map((position) => {
    const change: FieldChange = { field: position.field };
    if (position.before !== undefined) change.before = position.before;
    if (position.after !== undefined) change.after = position.after;
    const managers = managersOf(position, writers);
    if (managers.length > 0) change.managers = managers;
    return change;
  });
  // `generation` rises with every spec change, so show it only when nothing else changed.
  return changes.length > 1 ? changes.filter(({ field }) => field !== GENERATION) : changes;
}

/** Far cheaper than a diff, and true of most writes in a cluster. */
export function isStatusOnly(before: KubeObject, after: KubeObject): boolean {
  const declared = ({ status, metadata, ...rest }: KubeObject): Json => ({
    ...rest,
    metadata: { ...metadata, resourceVersion: undefined, managedFields: undefined },
  });
  return deepEqual(declared(before), declared(after));
}

/** The managers of a new object, except those of the status subresource. */
export function creatorsOf(object: KubeObject): string[] {
  const { writers } = Ownership.of(object);
  return unique(writers.filter(({ subresource }) => subresource !== 'status').map(({ manager }) => manager));
}

/** The entries of `managedFields` that are new or have a new time. A second write within a second shows neither. */
export function writersBetween(before: KubeObject, after: Ownership): Writer[] {
  const earlier = Ownership.of(before).writers;
  return after.writers.filter((writer) => !earlier.some((each) => deepEqual(each, writer)));
}

/** A removed field has no owner in `managedFields`, so it is attributed to the managers of this write. */
function managersOf({ after, ownership }: Position, wrote: readonly Writer[]): string[] {
  const owners = after === undefined ? wrote : ownership.writers;
  const active = owners.filter((owner) => wrote.includes(owner));
  return unique((active.length > 0 ? active : owners).map(({ manager }) => manager));
}

function* differences(position: Position, heartbeat: string | undefined): Generator<Position> {
  const { field, before, after } = position;
  if (BOOKKEEPING.has(field) || deepEqual(before, after)) return;
  const parts = keysIn(position, heartbeat) ?? itemsIn(position);
  if (parts) for (const part of parts) yield* differences(part, heartbeat);
  else if (!areIncomparable(before, after)) yield position;
}

function keysIn(position: Position, heartbeat: string | undefined): Position[] | undefined {
  const { field, ownership } = position;
  const absent = OPEN_MAPS.test(field) ? {} : undefined;
  const [before, after] = [position.before ?? absent, position.after ?? absent];
  if (!isRecord(before) || !isRecord(after)) return undefined;
  return unique([...Object.keys(after), ...Object.keys(before)])
    .filter((key) => key !== heartbeat && own(before, key) !== own(after, key))
    .map((key) => ({
      field: keyPath(field, key),
      before: own(before, key),
      after: own(after, key),
      ownership: ownership.field(key, field !== ''),
    }));
}

/** Undefined for a list that is best shown whole, such as a command's arguments. */
function itemsIn({ field, before = [], after = [], ownership }: Position): Position[] | undefined {
  if (!Array.isArray(before) || !Array.isArray(after) || !before.every(isRecord) || !after.every(isRecord)) {
    return undefined;
  }
  const keys = [ownership.itemKeys ?? [], ...USUAL_KEYS].find((each) => identifies(each, before, after)) ?? [];
  if (keys.length === 0 && (before.length !== after.length || after.length === 0)) return undefined;
  const byPath = (items: JsonObject[]): Map<string, JsonObject> =>
    new Map(items.map((item, index) => [itemPath(field, item, index, keys), item]));
  const [old, now] = [byPath(before), byPath(after)];
  return unique([...now.keys(), ...old.keys()]).map((path) => ({
    field: path,
    before: old.get(path),
    after: now.get(path),
    ownership: ownership.item(now.get(path)),
  }));
}

function identifies(keys: readonly string[], ...lists: JsonObject[][]): boolean {
  return lists.every((items) => {
    const names = items.map((item) => itemPath('', item, -1, keys));
    return keys.length > 0 && !names.includes('[-1]') && new Set(names).size === items.length;
  });
}
