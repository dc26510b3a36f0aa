// For a command, which reads the history that a dashboard keeps and never writes to it.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { EVERYTHING } from '@/lib/k8s/scope';
import { formatTime } from '@/lib/k8s/text';
import { gapAt, visibleGaps } from '@/lib/views/timeline/gaps';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import type { EngineFeed } from './engine-feed';
import { HistoryError } from './history-error';
import { locator } from './location';
import { PAST_SIZES, PastGraphs } from './past-graphs';
import type { Namespaces } from './protocol';
import { storageName, storeAt, type Storage } from './storage';

/** A running dashboard marks its history at least this often. */
const MARKED_EVERY_MS = 30_000;

export type Moment = { db: ClusterView; isWatched: boolean };

/** Rejects with a HistoryError or a StoreError. */
export async function readMoment(
  engine: Pick<EngineFeed, 'redactor' | 'emptyGraph'>,
  { api, storage }: { api: ClusterClient; storage: Storage },
  at: number,
  namespaces: Namespaces,
): Promise<Moment> {
  const store = storeAt(await locator(api, storage)(), engine.redactor, storage.historyUrl);
  // A command holds no other graph, so the whole cluster costs it no more memory than a live read.
  const graphs = new PastGraphs(() => engine.emptyGraph(), { ...PAST_SIZES, most: Infinity });
  try {
    const { since, watched = since } = (await store.openToRead()) ? await store.recentChanges(undefined) : {};
    if (since === undefined || watched === undefined) {
      throw new HistoryError(
        'outside-history',
        `${storageName(storage)} has no history of this cluster. The dashboard keeps it.`,
      );
    }
    if (at < since || at > watched + MARKED_EVERY_MS) {
      const [asked, from, to] = [at, since, watched].map(formatTime) as [string, string, string];
      throw new HistoryError('outside-history', `No history is kept for ${asked}. It runs from ${from} to ${to}.`);
    }
    // A kind that was not listed shows in the graph's coverage.
    const gaps = (await store.gaps(at, at)).filter(({ reason }) => reason !== 'unlisted');
    const db = await graphs.read(store, 0, { at, scope: EVERYTHING, namespaces });
    return { db, isWatched: gapAt(visibleGaps(gaps, EVERYTHING, undefined), at) === undefined };
  } finally {
    graphs.close();
    await store.close();
  }
}
