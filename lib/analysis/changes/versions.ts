// Works out an object's earlier versions, by undoing its changes one by one.
import type { Operation } from '@/lib/analysis/drift/restore/json-patch';
import type { KubeObject } from '@/lib/k8s/identity';
import { deepEqual, isRecord, own, type Json } from '@/lib/k8s/json';
import { replacedFields, wantedPart, type Change } from './change';

/** `before` or `after` is undefined where the object did not exist. Neither has a status. */
export type Step = { change: Change; before?: KubeObject; after?: KubeObject };

/** Oldest first. Stops at a change that cannot be undone, such as a change to a masked value. */
export function stepsTo(present: KubeObject | undefined, changes: readonly Change[]): Step[] {
  const steps: Step[] = [];
  let after = present && wantedPart(present);
  for (const change of changes.toReversed()) {
    const before = change.type === 'changed' ? after && change.undo && patched(after, change.undo) : change.former;
    if (before === undefined && change.type !== 'created') break;
    steps.unshift({ change, before, after });
    after = before;
  }
  return steps;
}

/** Whether the change at `index` recreated what the previous change deleted, as `kubectl replace --force` does. */
export function isReplacement(changes: readonly Change[], index: number): boolean {
  const previous = changes[index - 1];
  return changes[index]?.type === 'created' && previous?.type === 'deleted' && previous.former !== undefined;
}

/**
 * History stores a replacement as a deletion and a creation. This joins them into one change with the differing fields.
 */
export function joinReplacements(present: KubeObject | undefined, changes: readonly Change[]): Change[] {
  const steps = stepsTo(present, changes);
  return changes.flatMap((change, index) => {
    if (isReplacement(changes, index + 1)) return [];
    const former = isReplacement(changes, index) ? changes[index - 1]?.former : undefined;
    const made = steps.find((step) => step.change === change)?.after;
    return former
      ? { ...change, former, deletedAt: changes[index - 1]?.at, fields: made ? replacedFields(former, made) : [] }
      : change;
  });
}

/** Undefined if the patch does not fit. */
function patched(object: KubeObject, operations: readonly Operation[]): KubeObject | undefined {
  const copy = structuredClone(object);
  return operations.every((operation) => perform(copy, operation)) ? copy : undefined;
}

function perform(root: Json, { op, path, value = null }: Operation): boolean {
  const keys = path.split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  const [parent, key] = [keys.slice(1, -1).reduce(childOf, root), keys.at(-1) ?? ''];
  if (op === 'test') return deepEqual(childOf(parent, key), value);
  const added = op === 'remove' ? [] : [structuredClone(value)];
  if (Array.isArray(parent)) parent.splice(Number(key), op === 'add' ? 0 : 1, ...added);
  else if (!isRecord(parent)) return false;
  else if (op === 'remove') Reflect.deleteProperty(parent, key);
  else Object.defineProperty(parent, key, { value: added[0], enumerable: true, configurable: true });
  return true;
}

function childOf(value: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(value)) return value[Number(key)];
  return isRecord(value) ? own(value, key) : undefined;
}
