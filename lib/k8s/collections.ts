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

/** A map to sets that keeps no empty set, so that it cannot leak keys. */
export class MultiMap<K, V> {
  private readonly sets = new Map<K, Set<V>>();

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
    getOrCreate(this.sets, key, () => new Set()).add(value);
  }

  delete(key: K, value: V): void {
    const set = this.sets.get(key);
    if (set?.delete(value) && set.size === 0) this.sets.delete(key);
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
