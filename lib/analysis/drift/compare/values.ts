import { deepEqual, isRecord, own, type Json } from '@/lib/k8s/json';
import { compareQuantities, parseQuantity } from '@/lib/k8s/quantity';
import { areIncomparable } from '@/lib/k8s/redaction';
import { unknownCause, type UnknownCause } from '@/lib/k8s/unknown-value';
import type { FieldCursor } from './field-cursor';
import { isPlainList, listAt } from './lists';
import { isUnordered } from './order';

/** Recognises quantities in custom kinds that have no schema. */
const RESOURCE_AMOUNT = /\.resources\.(limits|requests)\.[^[]+$/;
const DURATION = /^(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/;
/** How Go writes back a duration of a minute or more. */
const GO_DURATION = /^(\d+h)?\d+m\d+s$/;

/** Undefined if the values cannot be compared, as with digests made under different keys. */
export function isSameValue(place: FieldCursor, isBuiltIn: boolean): boolean | undefined {
  const { declared, live } = place;
  if (deepEqual(declared, live)) return true;
  if (
    Array.isArray(declared) &&
    Array.isArray(live) &&
    isUnordered(place) &&
    deepEqual(declared.toSorted(), live.toSorted())
  )
    return true;
  if (areIncomparable(declared, live)) return undefined;
  if (isQuantity(place, isBuiltIn)) {
    return compareQuantities(declared, live) === 0 || (isBuiltIn && isRoundedUp(declared, live));
  }
  return isGoDuration(place, isBuiltIn) && secondsOf(declared) === secondsOf(live);
}

export function isQuantity({ schema, parent, trail }: FieldCursor, isBuiltIn: boolean): boolean {
  const isUndescribed = !isBuiltIn && !parent?.schema.isMap && !parent?.schema.isStruct;
  return Boolean(schema.shape.quantity) || (isUndescribed && RESOURCE_AMOUNT.test(trail));
}

/** A controller that updates its custom resource turns "1h" into "1h0m0s". */
export function isGoDuration({ parent, live }: FieldCursor, isBuiltIn: boolean): boolean {
  return !isBuiltIn && !parent?.isMap && typeof live === 'string' && GO_DURATION.test(live);
}

/** Why the declared value cannot be compared. A list is not comparable if an item's key is unknown. */
export function whyUnknown(place: FieldCursor): UnknownCause | undefined {
  const { declared, live, parent } = place;
  if (!Array.isArray(declared)) {
    const cause = unknownCause(declared);
    // An empty variable may remove its field, but an encrypted or generated key must exist whatever its value.
    const isLost = live === undefined && parent?.trail === '.data' && (cause === 'ciphertext' || cause === 'generated');
    return isLost ? undefined : cause;
  }
  const keys = itemKeysOf(place);
  const [cause] = declared
    .flatMap((item) => (isRecord(item) ? keys.map((key) => own(item, key)) : [item]))
    .flatMap((value) => unknownCause(value) ?? []);
  if (cause === undefined || !isPlainList(place)) return cause;
  const items = listAt(live);
  const restAgrees = declared.every((item, index) => unknownCause(item) ?? deepEqual(item, items[index]));
  return restAgrees && items.length === declared.length ? cause : undefined;
}

export function itemKeysOf({ schema, ownership }: FieldCursor): readonly string[] {
  return schema.shape.keys ?? ownership.itemKeys ?? [];
}

/** The API server rounds amounts of resources up to thousandths. */
function isRoundedUp(declared: Json | undefined, live: Json | undefined): boolean {
  const [wanted = NaN, stored = NaN] = [parseQuantity(declared), parseQuantity(live)];
  const thousandths = Math.round(stored * 1000);
  return thousandths / 1000 === stored && (thousandths - 1) / 1000 < wanted && wanted < stored;
}

export function secondsOf(value: Json | undefined): number | undefined {
  const match = typeof value === 'string' ? DURATION.exec(value) : null;
  if (match === null) return undefined;
  const [, hours = 0, minutes = 0, seconds = 0] = match;
  return Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
}
