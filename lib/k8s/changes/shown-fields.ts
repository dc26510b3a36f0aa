import type { Json } from '@/lib/k8s/json';
import { excerpt } from '@/lib/k8s/text';
import type { FieldChange } from './field-changes';

/** With `clipped`, a long value was cut short and made a string. */
export type ShownField = FieldChange & { clipped?: true };

const MOST_FIELDS = 50;
const LONGEST_VALUE = 2000;
const LONGEST_IN_LINE = 70;

/** Limits the fields shown, so that a page of changes stays small. Status fields come last. */
export function shownFields(changes: readonly FieldChange[]): { fields: ShownField[]; moreFields?: number } {
  const rank = ({ field }: FieldChange): number => Number(field.startsWith('status'));
  const fields = changes
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, MOST_FIELDS)
    .map(clip);
  return changes.length > MOST_FIELDS ? { fields, moreFields: changes.length - MOST_FIELDS } : { fields };
}

/** `data.mode: "a" -> (none)`. A long value is shown around the place where it differs. */
export function fieldLine({ field, before, after }: ShownField, isBeforeUnknown = false): string {
  const spelt = (value: Json | undefined): string => (value === undefined ? '(none)' : JSON.stringify(value));
  const [old, now] = [spelt(before), spelt(after)];
  return `${field}: ${isBeforeUnknown ? '(unknown)' : excerpt(old, now, LONGEST_IN_LINE)} -> ${excerpt(now, old, LONGEST_IN_LINE)}`;
}

/** Both sides are cut at the same place, a little before they first differ. */
function clip(change: FieldChange): ShownField {
  const [before, after] = [textOf(change.before), textOf(change.after)];
  if (Math.max(before.length, after.length) <= LONGEST_VALUE) return change;
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const start = Math.max(0, same - LONGEST_VALUE / 4);
  const cut = (text: string): string => text.slice(start, start + LONGEST_VALUE);
  return {
    ...change,
    ...(change.before !== undefined && { before: cut(before) }),
    ...(change.after !== undefined && { after: cut(after) }),
    clipped: true,
  };
}

function textOf(value: Json | undefined = ''): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
