import { Field } from './field';
import { deepEqual, isRecord, own, type Json, type JsonObject } from './json';
import { parseRecord } from './nesting';

/** One entry of `managedFields`. Its time is that of its latest write, to any of its fields. */
export type Writer = { manager: string; operation: string; subresource?: string; time?: string };

type ManagedFieldsEntry = { writer: Writer; fields: JsonObject };

/** The field managers that own one field of an object. Traverse it in parallel with the object. */
export class Ownership {
  private keyedItems?: { writer: Writer; key: JsonObject; fields: JsonObject }[];

  private constructor(
    private readonly claims: readonly ManagedFieldsEntry[],
    /** The field is inside an atomic value, so the value's manager may not have written this part. */
    readonly isInherited = false,
  ) {}

  static of(object: Json | undefined): Ownership {
    const entries = new Field(object).itemsAt('metadata', 'managedFields');
    return new Ownership(
      entries.flatMap((entry) => {
        const { manager = 'unknown', operation = 'Update', subresource, time } = entry.stringMap;
        const fields = entry.get('fieldsV1').value;
        return isRecord(fields) ? [{ writer: { manager, operation, subresource, time }, fields }] : [];
      }),
    );
  }

  /** The writers of this position or of anything below it. */
  get writers(): Writer[] {
    return this.claims.map(({ writer }) => writer);
  }

  /**
   * For a whole object: the managers that wrote more than status, finalizers or Argo CD's `operation`. Only these can
   * have applied the manifest.
   */
  get contentWriters(): Writer[] {
    const isContent = ([step, inner]: [string, Json | undefined]): boolean =>
      step === 'f:metadata'
        ? new Field(inner).keys.some((key) => key !== 'f:finalizers')
        : step !== 'f:status' && step !== 'f:operation';
    return this.claims
      .filter(({ writer, fields }) => !writer.subresource && Object.entries(fields).some(isContent))
      .map(({ writer }) => writer);
  }

  /** The managers of this field itself, not of its children. For a struct or list item, they own its presence. */
  get owners(): Writer[] {
    return this.claims.filter(({ fields }) => isLeaf(fields) || '.' in fields).map(({ writer }) => writer);
  }

  /** No `managedFields` entry lists a child of this field. */
  get isUndivided(): boolean {
    return this.claims.every(({ fields }) => isLeaf(fields));
  }

  /** The list's merge keys, if `managedFields` shows them. */
  get itemKeys(): string[] | undefined {
    const keys = new Set(this.keyed().flatMap(({ key }) => Object.keys(key)));
    return keys.size > 0 ? [...keys] : undefined;
  }

  only(...writers: Writer[]): Ownership {
    return new Ownership(this.claims.filter(({ writer }) => writers.includes(writer)));
  }

  /** Pass `mayBeAtomic: false` if the schema says that owning the parent does not imply owning its children. */
  field(key: string, mayBeAtomic = true): Ownership {
    if (this.isInherited || (mayBeAtomic && this.isUndivided)) return new Ownership(this.claims, true);
    return this.below(`f:${key}`);
  }

  item(item: Json | undefined, mayBeAtomic = true): Ownership {
    if (this.isInherited || (mayBeAtomic && this.isUndivided)) return new Ownership(this.claims, true);
    if (!isRecord(item)) return this.below(`v:${JSON.stringify(item)}`);
    const isMeant = (key: JsonObject): boolean =>
      Object.entries(key).every(([name, value]) => deepEqual(own(item, name), value));
    return new Ownership(this.keyed().filter(({ key }) => isMeant(key)));
  }

  private below(step: string): Ownership {
    return new Ownership(
      this.claims.flatMap(({ writer, fields }) => {
        const inner = own(fields, step);
        return isRecord(inner) ? [{ writer, fields: inner }] : [];
      }),
    );
  }

  private keyed(): NonNullable<Ownership['keyedItems']> {
    return (this.keyedItems ??= this.claims.flatMap(({ writer, fields: all }) =>
      Object.entries(all).flatMap(([step, fields]) => {
        const key = step.startsWith('k:') ? parseRecord(step.slice(2)) : undefined;
        return key && isRecord(fields) ? [{ writer, key, fields }] : [];
      }),
    ));
  }
}

/** The latest first. `kubectl scale` records no time, and so comes last. */
export function latestFirst(writers: readonly Writer[]): Writer[] {
  const timeOf = ({ time }: Writer): number => new Field(time).time ?? 0;
  return writers.toSorted((a, b) => timeOf(b) - timeOf(a));
}

function isLeaf(fields: JsonObject): boolean {
  return Object.keys(fields).length === 0;
}
