export function getOrCreate<K, V>(map: Map<K, V>, key: K, create: () => NoInfer<V>): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, [V, ...V[]]> {
  const groups = new Map<K, [V, ...V[]]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group === undefined) groups.set(key, [value]);
    else group.push(value);
  }
  return groups;
}

export function unique<V>(values: Iterable<V>): V[] {
  return [...new Set(values)];
}

/** Everything reachable from `starts`, themselves included, nearest first. Cycles are safe. */
export function reachable<V>(starts: Iterable<V>, next: (value: V) => Iterable<V>): Set<V> {
  const seen = new Set(starts);
  for (const value of seen) for (const neighbour of next(value)) seen.add(neighbour);
  return seen;
}

const NOTHING: ReadonlySet<never> = new Set();

/** Most keys of an index have one value, and a Set of one takes five times the memory of this. */
class Single<V> implements ReadonlySet<V> {
  constructor(private readonly value: V) {}

  get size(): 1 {
    return 1;
  }

  has(value: V): boolean {
    return value === this.value;
  }

  forEach(visit: (value: V, key: V, set: ReadonlySet<V>) => void): void {
    visit(this.value, this.value, this);
  }

  entries(): SetIterator<[V, V]> {
    return new Set(this).entries();
  }

  keys(): SetIterator<V> {
    return this.values();
  }

  values(): SetIterator<V> {
    return [this.value].values();
  }

  [Symbol.iterator](): SetIterator<V> {
    return this.values();
  }
}

/** A map to sets that keeps no empty set, so that it cannot leak keys. A set that it gives holds until the next write. */
export class MultiMap<K, V> {
  private readonly sets = new Map<K, Set<V> | Single<V>>();

  get size(): number {
    return this.sets.size;
  }

  keys(): Iterable<K> {
    return this.sets.keys();
  }

  values(): Iterable<ReadonlySet<V>> {
    return this.sets.values();
  }

  get(key: K): ReadonlySet<V> {
    return this.sets.get(key) ?? NOTHING;
  }

  has(key: K): boolean {
    return this.sets.has(key);
  }

  add(key: K, value: V): void {
    const set = this.sets.get(key);
    if (set instanceof Set) set.add(value);
    else if (!set?.has(value)) this.sets.set(key, set ? new Set(set).add(value) : new Single(value));
  }

  delete(key: K, value: V): void {
    const set = this.sets.get(key);
    if (set instanceof Set ? set.delete(value) && set.size === 0 : set?.has(value)) this.sets.delete(key);
  }
}

/** The connected pieces of a graph whose pairs join both ways, each nearest first from its earliest value. */
export function connectedPieces<V>(values: Iterable<V>, pairs: Iterable<{ from: V; to: V }>): V[][] {
  const neighbours = new MultiMap<V, V>();
  for (const { from, to } of pairs) {
    neighbours.add(from, to);
    neighbours.add(to, from);
  }
  const placed = new Set<V>();
  const pieces: V[][] = [];
  for (const value of values) {
    if (!neighbours.has(value)) pieces.push([value]);
    else if (!placed.has(value)) {
      const piece = [...reachable([value], (at) => neighbours.get(at))];
      for (const member of piece) placed.add(member);
      pieces.push(piece);
    }
  }
  return pieces;
}
