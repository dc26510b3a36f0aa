import { unique } from '@/lib/k8s/collections';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { stemsBeside, SUFFIXES } from './owners';
import { sqliteStore } from './sqlite-store';

/** A tenth of the maximum age, within these bounds. */
const EVERY_MS = { shortest: 2000, longest: 3_600_000 };

/** Masks and prunes the other files in the data folder, each in a thread that writing never waits for. */
export class UnopenedPruner {
  private dueAt = 0;
  private running?: Promise<void>;

  constructor(
    private readonly redactor: Redactor,
    private readonly maxAgeMs: number,
    private readonly now: () => number,
    private readonly signal: AbortSignal,
  ) {}

  startIfDue(ownStem: string): void {
    if (this.running || performance.now() < this.dueAt) return;
    this.running = this.pruneAll(ownStem).then(() => {
      this.dueAt = performance.now() + Math.min(Math.max(this.maxAgeMs / 10, EVERY_MS.shortest), EVERY_MS.longest);
      this.running = undefined;
    });
  }

  async idle(): Promise<void> {
    await this.running;
  }

  private async pruneAll(ownStem: string): Promise<void> {
    for (const stem of unique(
      [SUFFIXES.history, SUFFIXES.baselines].flatMap((suffix) => stemsBeside(ownStem, suffix)),
    )) {
      if (this.signal.aborted) return;
      const store = sqliteStore(this.redactor, stem);
      // A file that cannot be used is reported by the dashboard that opens it.
      await store.maskUnopenedBaselines().catch(() => undefined);
      if (stem !== ownStem) await store.pruneUnopened(this.maxAgeMs, this.now()).catch(() => undefined);
      await store.close();
    }
  }
}
