import { isRecord, own, type Json } from './json';

const PLAIN_KEY = /^[A-Za-z_][\w-]*$/;

/** Extends a field path by a map key: `spec.replicas`, or `data["app.yaml"]` when the key needs quoting. */
export function keyPath(parent: string, key: string): string {
  if (!PLAIN_KEY.test(key)) return `${parent}[${JSON.stringify(key)}]`;
  return parent === '' ? key : `${parent}.${key}`;
}

/** Extends a field path by a list item: by the merge keys it has (`[name=app]`), else by position. */
export function itemPath(parent: string, item: Json | undefined, index: number, mergeKeys: readonly string[]): string {
  let pairs = '';
  for (const key of mergeKeys) {
    const value = isRecord(item) ? own(item, key) : undefined;
    if (typeof value === 'string' || typeof value === 'number') pairs += `${pairs && ','}${key}=${value}`;
  }
  return `${parent}[${pairs || index}]`;
}

/** The last key of a path: `mode` of `data.mode`, and `a.b/c` of `labels["a.b/c"]`. */
export function lastKey(field: string): string {
  const quoted = /\[("(?:[^"\\]|\\.)*")]$/.exec(field)?.[1];
  return quoted === undefined ? field.slice(field.lastIndexOf('.') + 1) : (JSON.parse(quoted) as string);
}

/** Whether a field path is `outer` or lies below it. The empty path is the whole object. */
export function isWithin(field: string, outer: string): boolean {
  return outer === '' || field === outer || field.startsWith(`${outer}.`) || field.startsWith(`${outer}[`);
}

export function overlaps(a: string, b: string): boolean {
  return isWithin(a, b) || isWithin(b, a);
}

type Step = string | { index: number; mergeKeys: readonly string[] };

/**
 * A position inside an object that knows its own path. Reads never throw: an absent, null or wrongly typed value
 * reads as undefined or empty, so rules need no guards of their own.
 */
export class Field {
  constructor(
    readonly value: Json | undefined,
    private readonly parent?: Field,
    private readonly step?: Step,
  ) {}

  get path(): string {
    if (this.parent === undefined || this.step === undefined) return '';
    if (typeof this.step === 'string') return keyPath(this.parent.path, this.step);
    return itemPath(this.parent.path, this.value, this.step.index, this.step.mergeKeys);
  }

  get(...keys: string[]): Field {
    let field: Field | undefined;
    for (const key of keys) {
      const parent: Field = field ?? this;
      field = new Field(isRecord(parent.value) ? own(parent.value, key) : undefined, parent, key);
    }
    return field ?? this;
  }

  /** The same position, with another value. */
  with(value: Json): Field {
    return new Field(value, this.parent, this.step);
  }

  items(...mergeKeys: string[]): Field[] {
    return Array.isArray(this.value)
      ? this.value.map((item, index) => new Field(item, this, { index, mergeKeys }))
      : [];
  }

  /** The items of the list at a path. Their own paths go by position. */
  itemsAt(...keys: string[]): Field[] {
    return this.get(...keys).items();
  }

  get keys(): string[] {
    return isRecord(this.value) ? Object.keys(this.value) : [];
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  /** Kubernetes treats an empty string as unset, and so does this. */
  get string(): string | undefined {
    return typeof this.value === 'string' && this.value !== '' ? this.value : undefined;
  }

  get number(): number | undefined {
    return typeof this.value === 'number' ? this.value : undefined;
  }

  get intOrString(): number | string | undefined {
    return this.number ?? this.string;
  }

  get isTrue(): boolean {
    return this.value === true;
  }

  /** A timestamp, in milliseconds. */
  get time(): number | undefined {
    const time = typeof this.value === 'string' ? Date.parse(this.value) : NaN;
    return Number.isNaN(time) ? undefined : time;
  }

  get strings(): string[] {
    return Array.isArray(this.value) ? this.value.filter((item) => typeof item === 'string') : [];
  }

  /** A map of strings, such as labels. Numbers and booleans left unquoted in a manifest read as their text. */
  get stringMap(): Record<string, string> {
    if (!isRecord(this.value)) return {};
    if (Object.values(this.value).every((value) => typeof value === 'string'))
      return { ...this.value } as Record<string, string>;
    const pairs: [string, string][] = [];
    for (const key in this.value) {
      const value = this.value[key];
      if (value !== undefined && typeof value !== 'object') pairs.push([key, String(value)]);
    }
    return Object.fromEntries(pairs);
  }
}
