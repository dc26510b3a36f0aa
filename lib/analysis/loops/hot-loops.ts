import type { FieldChange } from '@/lib/k8s/changes/field-changes';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { resumed, type Loop, type Trail } from './loop';
import { Recent } from './recent';
import { excerpt } from './writes';

const WRITES = 10;
const WITHIN_MS = 30_000;
const RFC_3339 = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.]* ?(Z|[+-]\d\d:?\d\d)?$/;
/** A Unix time, in seconds to nanoseconds. A byte count looks the same, so the field's name must suggest a time too. */
const EPOCH = /^[12]\d{9}(\d{3}){0,3}$/;
const NAMES_A_TIME = /(time|stamp|[a-z]At|[-_]at)("])?$|Time/;

/** Finds objects that are written repeatedly while only timestamps or the generation change. */
export class HotLoops {
  private readonly trails = new Recent<Trail>();
  readonly memories = [this.trails];

  notice(id: ObjectId, changes: readonly FieldChange[], at: number): Loop | undefined {
    const [first] = changes;
    if (first === undefined) return undefined;
    if (!changes.every(isIdle)) {
      this.forget(id);
      return undefined;
    }
    const trail = resumed(this.trails.get(id), at, WITHIN_MS / 3);
    trail.add({ at, value: excerpt(first.after), manager: first.managers?.[0] });
    this.trails.set(id, trail);
    return trail.hasRun(WRITES, WITHIN_MS) ? trail.toLoop('hot-loop', id, first.field) : undefined;
  }

  forget(id: ObjectId): void {
    this.trails.delete(id);
  }
}

export function isIdle({ field, before, after }: FieldChange): boolean {
  const isTime = (value: Json | undefined): boolean =>
    (typeof value === 'string' || typeof value === 'number') &&
    (RFC_3339.test(String(value)) || (EPOCH.test(String(value)) && NAMES_A_TIME.test(field)));
  return field === 'metadata.generation' || (isTime(before) && isTime(after));
}
