import { unique } from '@/lib/k8s/collections';
import type { EngineFeed } from './engine-feed';
import { stemsBeside, SUFFIXES } from './owners';
import { sqliteStore } from './sqlite-store';

/** Masks and prunes the other files in the data folder, each in a thread that writing never waits for. */
export async function tendOtherFiles(
  { redactor, source }: EngineFeed,
  ownStem: string,
  maxAgeMs: number,
  signal: AbortSignal,
): Promise<void> {
  for (const stem of unique([SUFFIXES.history, SUFFIXES.baselines].flatMap((suffix) => stemsBeside(ownStem, suffix)))) {
    if (signal.aborted) return;
    const store = sqliteStore(redactor, stem);
    // A file that cannot be used is reported by the dashboard that opens it.
    await store.maskUnopenedBaselines().catch(() => undefined);
    if (stem !== ownStem) await store.pruneUnopened(maxAgeMs, source.now()).catch(() => undefined);
    await store.close();
  }
}
