// What a computation has read, and the reverse index from each input to its readers.
import { getOrCreate, MultiMap } from '@/lib/k8s/collections';

/**
 * Something outside the queries that they read, such as the bodies of objects. A part of it is addressed by a group and
 * a key within the group, such as a namespace and an id.
 */
export type Input = symbol;

/** A wildcard. As a key it means the whole group, and as a group the whole input. */
export const ANY = '*';

export type Read = readonly [input: Input, group: string, key: string];

/** Above these limits a query depends on the whole group or input, which bounds the memory for its dependencies. */
const MOST_KEYS = 64;
const MOST_GROUPS = 256;

/** The reads of one computation. */
export class ReadSet {
  private readonly inputs = new Map<Input, Map<string, Set<string>>>();

  /** With `isExact`, reads are never widened. */
  constructor(private readonly isExact: boolean) {}

  add(input: Input, group: string, key: string): void {
    const groups = getOrCreate(this.inputs, input, () => new Map());
    if (groups.has(ANY)) return;
    const keys = groups.get(group);
    if (keys === undefined) {
      if (group !== ANY && (this.isExact || groups.size < MOST_GROUPS)) groups.set(group, new Set([key]));
      else this.inputs.set(input, new Map([[ANY, new Set([ANY])]]));
    } else if (!keys.has(ANY)) {
      if (key !== ANY && (this.isExact || keys.size < MOST_KEYS)) keys.add(key);
      else groups.set(group, new Set([ANY]));
    }
  }

  toList(): Read[] {
    const reads: Read[] = [];
    for (const [input, groups] of this.inputs) {
      for (const [group, keys] of groups) for (const key of keys) reads.push([input, group, key]);
    }
    return reads;
  }
}

export class ReaderIndex<Reader> {
  private readonly inputs = new Map<Input, Map<string, MultiMap<string, Reader>>>();

  add([input, group, key]: Read, reader: Reader): void {
    const groups = getOrCreate(this.inputs, input, () => new Map());
    getOrCreate(groups, group, () => new MultiMap()).add(key, reader);
  }

  delete([input, group, key]: Read, reader: Reader): void {
    const groups = this.inputs.get(input);
    const keys = groups?.get(group);
    keys?.delete(key, reader);
    if (keys?.size === 0) groups?.delete(group);
  }

  /** Visits the readers of this group and key. `ANY` matches everything, both in the arguments and in the reads. */
  forEach(input: Input, group: string, key: string, visit: (reader: Reader) => void): void {
    const groups = this.inputs.get(input);
    if (groups === undefined || groups.size === 0) return;
    for (const keys of group === ANY ? groups.values() : [groups.get(group), groups.get(ANY)]) {
      if (keys === undefined) continue;
      for (const readers of key === ANY ? keys.values() : [keys.get(key), keys.get(ANY)]) readers.forEach(visit);
    }
  }
}
