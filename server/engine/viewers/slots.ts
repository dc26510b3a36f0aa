/** Bounds how much work runs at once. The rest waits its turn. */
export class Slots {
  private readonly waiting = new Set<() => void>();

  constructor(private free: number) {}

  async run<T>(work: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.waiting.add(resolve));
    try {
      return await work();
    } finally {
      const [next] = this.waiting;
      if (next && this.waiting.delete(next)) next();
      else this.free++;
    }
  }
}
