import { LONGEST_PAUSE_MS } from './loop';

/**
 * A bounded, expiring map. An entry lasts at least `LONGEST_PAUSE_MS`, unless `capacity` newer ones arrive first. It
 * keeps two generations and drops the older one whole, so it holds at most twice `capacity`.
 */
export class Recent<V> {
  private young = new Map<string, V>();
  private old = new Map<string, V>();
  private turnedAt = -Infinity;

  constructor(private readonly capacity = 5000) {}

  get size(): number {
    return this.young.size + this.old.size;
  }

  get(key: string): V | undefined {
    return this.young.get(key) ?? this.old.get(key);
  }

  set(key: string, value: V): void {
    this.old.delete(key);
    if (this.young.set(key, value).size >= this.capacity) this.turn();
  }

  delete(key: string): void {
    this.young.delete(key);
    this.old.delete(key);
  }

  advanceTo(now: number): void {
    const elapsed = now - this.turnedAt;
    if (elapsed <= LONGEST_PAUSE_MS) return;
    this.turn();
    if (elapsed > 2 * LONGEST_PAUSE_MS) this.turn();
    this.turnedAt = now;
  }

  private turn(): void {
    this.old = this.young;
    this.young = new Map();
  }
}
