import type { Change } from '@/lib/analysis/changes/change';
import { ChangeLog } from '@/lib/analysis/changes/change-log';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { EVERYTHING } from '@/lib/k8s/scope';
import { errorMessage, formatTime } from '@/lib/k8s/text';
import { CURRENT_MS, MOST_RESTORED } from '@/server/engine/incident-keeper';
import { readChanges } from '@/server/history/read-changes';
import { storageName, type Storage } from '@/server/history/storage';
import { log } from '@/server/platform/log';
import { openEngine, readOnce, requireObjects } from './read-once';
import type { SourceOptions } from './source-options';

const HELD = 'only the changes that the objects keep a trace of are known, and no deletions.';

export type HistoryReadOptions = SourceOptions & Storage;

/** `note` names the period without history, for which changes are inferred from the objects alone. */
type Read = { db: ClusterView; seen: Change[]; note?: string };

/** Reads a source once, with the changes that a dashboard has stored: all since `reachMs` ago, or else the latest. */
export async function readWithChanges(options: HistoryReadOptions, reachMs?: number): Promise<Read> {
  const engine = await openEngine(options);
  const { now } = requireObjects(await readOnce(options, engine));
  const from = reachMs === undefined ? undefined : now - reachMs;
  const kept = await readChanges(engine, options, {
    from,
    most: from === undefined ? MOST_RESTORED : undefined,
  }).catch((error: unknown) => {
    log(`warning: The history in ${storageName(options)} cannot be read: ${errorMessage(error)}.`);
    return undefined;
  });
  const replayed = engine.read(EVERYTHING).topology.graph.index(ChangeLog).all();
  const isCurrent = kept !== undefined && now - kept.watched < CURRENT_MS;
  if (kept) engine.restoreChanges(kept.changes.toReversed(), isCurrent ? kept.since : undefined);
  const db = engine.read(EVERYTHING);
  if (kept === undefined)
    return {
      db,
      seen: replayed,
      note: engine.source.info.type === 'recording' ? undefined : `There is no history, so ${HELD}`,
    };
  const isWhole = isCurrent && kept.since <= (from ?? Infinity);
  const range = `History runs from ${formatTime(kept.since) ?? ''} to ${formatTime(kept.watched) ?? ''}.`;
  return { db, seen: kept.changes, note: isWhole ? undefined : `${range} Outside it, ${HELD}` };
}
