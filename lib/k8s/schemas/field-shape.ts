import { own } from '@/lib/k8s/json';
import type { Schema, Shape, ShapeRef } from '@/lib/k8s/schema';

/** A position in a schema. Where the schema says nothing, its shape is empty. */
export class FieldShape {
  readonly shape: Shape;

  constructor(
    ref: ShapeRef = {},
    private readonly types: Schema['types'] = {},
  ) {
    this.shape = typeof ref === 'string' ? (own(types, ref) ?? {}) : ref;
  }

  get isStruct(): boolean {
    return this.shape.plain !== undefined;
  }

  get isMap(): boolean {
    return this.shape.values !== undefined;
  }

  get isList(): boolean {
    return this.shape.items !== undefined;
  }

  /** Whether the schema excludes the field. The API server prunes such a field, so no object can have it. */
  lacks(key: string): boolean {
    const { plain, fields = {}, open } = this.shape;
    return plain !== undefined && !open && !Object.hasOwn(fields, key) && !plain.split(' ').includes(key);
  }

  field(key: string): FieldShape {
    return new FieldShape(own(this.shape.fields ?? {}, key) ?? this.shape.values, this.types);
  }

  item(): FieldShape {
    return new FieldShape(this.shape.items, this.types);
  }
}
