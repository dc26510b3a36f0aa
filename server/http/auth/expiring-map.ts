type Entry<Value> = { value: Value; expiresAt: number; timer: NodeJS.Timeout };

/** Holds each value for one lifetime, and at most `most` of them: the oldest makes room. */
export class ExpiringMap<Value> {
  private readonly entries = new Map<string, Entry<Value>>();

  constructor(
    private readonly lifetimeMs: number,
    private readonly most: number,
    private readonly onEnd?: (value: Value) => void,
  ) {}

  add(key: string, value: Value): void {
    const [oldest] = this.entries.keys();
    if (oldest !== undefined && this.entries.size >= this.most) this.delete(oldest);
    const timer = setTimeout(() => this.delete(key), this.lifetimeMs).unref();
    this.entries.set(key, { value, expiresAt: Date.now() + this.lifetimeMs, timer });
  }

  get(key: string): Value | undefined {
    // Timers stand still while a machine sleeps.
    if ((this.entries.get(key)?.expiresAt ?? Infinity) <= Date.now()) this.delete(key);
    return this.entries.get(key)?.value;
  }

  delete(key: string): void {
    const entry = this.entries.get(key);
    if (entry === undefined) return;
    this.entries.delete(key);
    clearTimeout(entry.timer);
    this.onEnd?.(entry.value);
  }

  /** Oldest first. */
  keysWhere(matches: (value: Value) => boolean): string[] {
    return [...this.entries].filter(([, { value }]) => matches(value)).map(([key]) => key);
  }
}
