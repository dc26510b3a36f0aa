import { EVERYTHING } from '@/lib/k8s/scope';
import { indexFor } from '@/lib/views/search-index';
import { inTurns } from '@/server/platform/slices';
import type { Engine } from './engine';

const LOOK_EVERY_MS = 1000;
const REST_MS = 10_000;

/** Keeps the index of search nearly current, in slices, so that a search has only the latest changes to take in. */
export class SearchIndexer {
  private readonly timer = setInterval(() => void this.index(), LOOK_EVERY_MS).unref();
  private indexed = 0;
  private restsUntil = 0;
  private isClosed = false;

  constructor(private readonly engine: Engine) {}

  close(): void {
    this.isClosed = true;
    clearInterval(this.timer);
  }

  private async index(): Promise<void> {
    const { engine } = this;
    const applied = engine.applied.upsert + engine.applied.delete;
    if (!engine.isReady || applied === this.indexed || performance.now() < this.restsUntil) return;
    [this.indexed, this.restsUntil] = [applied, Infinity];
    await engine.settle(EVERYTHING);
    if (this.isClosed) return;
    // The runs are the graph's own lists, so they stay current between slices.
    const db = engine.read(EVERYTHING);
    const runs = db.topology.runsIn(null);
    await inTurns((mustStop) => {
      while (runs.length > 0 && !mustStop()) indexFor(db, runs.pop() ?? []);
      return runs.length === 0 || this.isClosed;
    });
    this.restsUntil = performance.now() + REST_MS;
  }
}
