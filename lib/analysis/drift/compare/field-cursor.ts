import { itemPath, keyPath } from '@/lib/k8s/field';
import { isRecord, own, type Json, type JsonObject } from '@/lib/k8s/json';
import type { Ownership } from '@/lib/k8s/managed-fields';
import type { FieldShape } from '@/lib/k8s/schemas/field-shape';
import { OBJECT_META } from '@/lib/k8s/schemas/schemas';

/** The same position in the declaration, the live object, and the last-applied annotation. Null reads as absent. */
type Values = { declared?: Json; live?: Json; applied?: Json };

/** `key` holds the fields that identify the item. An item of a list without keys has none. */
type ItemStep = { declaredIndex?: number; liveIndex?: number; key?: JsonObject };

/** One position in a comparison, with all that is known of it. */
export class FieldCursor {
  readonly declared?: Json;
  readonly live?: Json;
  readonly applied?: Json;

  constructor(
    values: Values,
    readonly schema: FieldShape,
    readonly ownership: Ownership,
    readonly parent?: FieldCursor,
    readonly step?: string | ItemStep,
  ) {
    this.declared = values.declared ?? undefined;
    this.live = values.live ?? undefined;
    this.applied = values.applied ?? undefined;
  }

  /** The path as findings show it: `spec.containers[name=app].image`. */
  get field(): string {
    const { parent, step } = this;
    if (parent === undefined || step === undefined) return '';
    if (typeof step === 'string') return keyPath(parent.field, step);
    return itemPath(parent.field, step.key, step.declaredIndex ?? step.liveIndex ?? 0, Object.keys(step.key ?? {}));
  }

  /** The path without list keys, for patterns to match: `.spec.containers[].image`. */
  get trail(): string {
    if (this.parent === undefined) return '';
    return this.parent.trail + (typeof this.step === 'string' ? `.${this.step}` : '[]');
  }

  /** The kind followed by `trail`: `Service.spec.ports[].protocol`. */
  get kindTrail(): string {
    const { live } = this.root;
    return (isRecord(live) && typeof live.kind === 'string' ? live.kind : '') + this.trail;
  }

  get root(): FieldCursor {
    return this.parent?.root ?? this;
  }

  /** The cursors from the root's child down to this one. */
  get lineage(): FieldCursor[] {
    return this.parent === undefined ? [] : [...this.parent.lineage, this];
  }

  get isItem(): boolean {
    return typeof this.step === 'object';
  }

  /** True for a map with arbitrary keys, such as labels. False for a struct. */
  get isMap(): boolean {
    return this.schema.isMap || (!this.schema.isStruct && (this.step === 'labels' || this.step === 'annotations'));
  }

  /** The same position with other values. */
  with(values: Values): FieldCursor {
    return new FieldCursor(values, this.schema, this.ownership, this.parent, this.step);
  }

  child(key: string): FieldCursor {
    const pick = (value: Json | undefined): Json | undefined => (isRecord(value) ? own(value, key) : undefined);
    const { schema } = this;
    const mayBeAtomic =
      schema.shape.atomic === true || (this.parent !== undefined && !schema.isStruct && !schema.isMap);
    return new FieldCursor(
      { declared: pick(this.declared), live: pick(this.live), applied: pick(this.applied) },
      this.parent === undefined && key === 'metadata' ? OBJECT_META : schema.field(key),
      this.ownership.field(key, mayBeAtomic),
      this,
      key,
    );
  }

  item(step: ItemStep, applied?: Json): FieldCursor {
    const pick = (list: Json | undefined, index: number | undefined): Json | undefined =>
      Array.isArray(list) && index !== undefined ? list[index] : undefined;
    const values = {
      declared: pick(this.declared, step.declaredIndex),
      live: pick(this.live, step.liveIndex),
      applied,
    };
    const { keys, set } = this.schema.shape;
    return new FieldCursor(values, this.schema.item(), this.ownership.item(values.live, !keys && !set), this, step);
  }

  children(): FieldCursor[] {
    const keysOf = (value: Json | undefined): string[] => (isRecord(value) ? Object.keys(value) : []);
    return [...new Set([...keysOf(this.declared), ...keysOf(this.live)])].sort().map((key) => this.child(key));
  }
}

/** Whether the cursors cover more than one field in total. A list item counts as one field. */
export function areSeveral(places: readonly FieldCursor[], side: 'declared' | 'live'): boolean {
  return places.length > 1 || places.some((place) => !place.isItem && isRecord(place[side]));
}
