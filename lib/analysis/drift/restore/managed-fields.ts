// The entries of `managedFields` that a restore leaves behind.
import type { FieldCursor } from '@/lib/analysis/drift/compare/field-cursor';
import { isPlainList, pairItems } from '@/lib/analysis/drift/compare/lists';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { isRecord, own, type JsonObject } from '@/lib/k8s/json';
import { parseRecord } from '@/lib/k8s/nesting';
import { compareText } from '@/lib/k8s/text';
import { ownedWhole } from './units';

/** The manager of a restore whose applier is unknown. The command then removes this manager's ownership. */
export const RESTORER = 'kubectl-restore';

/**
 * The manager's entries after restoring `units`, with the `claimed` units owned by its server-side apply again. Never
 * empty: on an object without entries, the next apply conflicts with `before-first-apply`.
 */
export function entriesAfter(
  live: KubeObject,
  manager: string,
  units: readonly FieldCursor[],
  claimed: readonly FieldCursor[],
): JsonObject[] {
  const held = new Field(live)
    .get('metadata', 'managedFields')
    .items()
    .flatMap(({ value }) => (isRecord(value) && value.manager === manager ? [value] : []));
  const isApply = ({ operation, subresource }: JsonObject): boolean => operation === 'Apply' && !subresource;
  // A manager that has lost all its fields has lost its entry too.
  if (!held.some(isApply))
    held.push({ manager, operation: 'Apply', apiVersion: live.apiVersion, fieldsType: 'FieldsV1' });
  const entries = held.flatMap((entry) => {
    let fields = isRecord(entry.fieldsV1) ? entry.fieldsV1 : {};
    for (const unit of units) fields = withPart(fields, stepsTo(ownedWhole(unit)), undefined);
    for (const whole of isApply(entry) ? claimed.map(ownedWhole) : []) {
      if (whole.declared !== undefined) fields = withPart(fields, stepsTo(whole), declaredSet(whole));
    }
    return Object.keys(fields).length > 0 ? [{ ...entry, fieldsV1: fields }] : [];
  });
  return entries.length > 0 ? entries : [placeholder(live.apiVersion)];
}

/** An entry that owns only the object's name, so it can never conflict. */
export function placeholder(apiVersion: string): JsonObject {
  const fieldsV1 = { 'f:metadata': { 'f:name': {} } };
  return { manager: RESTORER, operation: 'Update', apiVersion, fieldsType: 'FieldsV1', fieldsV1 };
}

/** The FieldsV1 set that applying the declared value would own. */
function declaredSet(place: FieldCursor): JsonObject {
  const { declared, schema, isItem } = place;
  const isDivided = Array.isArray(declared) ? !isPlainList(place) : isRecord(declared) && !schema.shape.atomic;
  const parts = !isDivided ? [] : Array.isArray(declared) ? itemsOf(place) : place.children();
  const entries = parts.flatMap((part) =>
    part.declared === undefined ? [] : [[stepTo(part), declaredSet(part)] as const],
  );
  return { ...(isItem && entries.length > 0 && { '.': {} }), ...Object.fromEntries(entries) };
}

/** Empty for an unkeyed list, which is owned as a whole. */
function itemsOf(list: FieldCursor): FieldCursor[] {
  const { declared, schema } = list;
  if (schema.shape.set && Array.isArray(declared))
    return declared.map((_, declaredIndex) => list.item({ declaredIndex }));
  return pairItems(list, () => false).filter(({ step }) => typeof step === 'object' && step.key);
}

function stepsTo(place: FieldCursor): string[] {
  return place.lineage.map(stepTo);
}

function stepTo({ step, declared, live }: FieldCursor): string {
  if (typeof step === 'string') return `f:${step}`;
  return step?.key ? keyStep(step.key) : `v:${JSON.stringify(declared ?? live)}`;
}

function keyStep(key: JsonObject): string {
  return `k:${JSON.stringify(Object.fromEntries(Object.entries(key).sort(([a], [b]) => compareText(a, b))))}`;
}

/**
 * Copies the field set, replacing the part at `steps`. An undefined part is removed, along with any emptied parents.
 */
function withPart(set: JsonObject, [step = '', ...rest]: readonly string[], part: JsonObject | undefined): JsonObject {
  // The server escapes a few more characters in a key than JSON.stringify does.
  const isStep = (name: string): boolean =>
    name === step ||
    (name.includes('\\') && name.startsWith('k:') && keyStep(parseRecord(name.slice(2)) ?? {}) === step);
  const name = Object.keys(set).find(isStep) ?? step;
  const { [name]: replaced, ...others } = set;
  if (rest.length === 0) return part ? { ...others, [name]: part } : others;
  const before = own(set, name);
  const inner = withPart(isRecord(before) ? before : {}, rest, part);
  if (Object.keys(inner).length > 0) return { ...set, [name]: inner };
  return isRecord(before) && Object.keys(before).length === 0 ? set : others;
}
