import { Field } from './field';
import { deepEqual, isRecord, own, type Json, type JsonObject } from './json';
import { parseRecord } from './nesting';

/** One entry of `managedFields`. Its time is that of its latest write, to any of its fields. */
export type Writer = { manager: string; operation: string; subresource?: string; time?: string };

type ManagedFieldsEntry = { writer: Writer; fields: JsonObject };

/** Who owns one position in an object. It is walked beside the object itself. */
export class Ownership {
  private keyedItems?: { writer: Writer; key: JsonObject; fields: JsonObject }[];

  private constructor(
    private readonly claims: readonly ManagedFieldsEntry[],
    /** The position lies inside a value that is owned as a whole, so its writer need not have written this part. */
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

  /** Of a whole object: the writers of more than a status, a finalizer or Argo CD's sync request. Only they may have applied it. */
  get contentWriters(): Writer[] {
    const isContent = ([step, inner]: [string, Json | undefined]): boolean =>
      step === 'f:metadata'
        ? new Field(inner).keys.some((key) => key !== 'f:finalizers')
        : step !== 'f:status' && step !== 'f:operation';
    return this.claims
      .filter(({ writer, fields }) => !writer.subresource && Object.entries(fields).some(isContent))
      .map(({ writer }) => writer);
  }

  /** The writers of the position itself: of a value, or of a struct's or item's being there. */
  get owners(): Writer[] {
    return this.claims.filter(({ fields }) => isLeaf(fields) || '.' in fields).map(({ writer }) => writer);
  }

  /** No writer names anything below this position. */
  get isUndivided(): boolean {
    return this.claims.every(({ fields }) => isLeaf(fields));
  }

  /** The fields by which the API server tells this list's items apart, where the claims show them. */
  get itemKeys(): string[] | undefined {
    const keys = new Set(this.keyed().flatMap(({ key }) => Object.keys(key)));
    return keys.size > 0 ? [...keys] : undefined;
  }

  only(...writers: Writer[]): Ownership {
    return new Ownership(this.claims.filter(({ writer }) => writers.includes(writer)));
  }

  /** `mayBeAtomic` is false where the schema shows that a claim on the parent says nothing of its content. */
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
