/** A tenth of the maximum age, within these bounds. */
const EVERY_MS = { shortest: 2000, longest: 3_600_000 };

/** Runs retention for the histories that no process has open: now and then, and in the background. */
export class Upkeep {
  private dueAt = 0;
  private running?: Promise<void>;

  /** `work` must not reject. */
  startIfDue(maxAgeMs: number, work: () => Promise<void>): void {
    if (this.running || performance.now() < this.dueAt) return;
    this.running = work().then(() => {
      this.dueAt = performance.now() + Math.min(Math.max(maxAgeMs / 10, EVERY_MS.shortest), EVERY_MS.longest);
      this.running = undefined;
    });
  }

  async idle(): Promise<void> {
    await this.running;
  }
}
