// The periods that were not watched. Most are rows of `gaps`. `unlisted` gaps are derived from coverage changes.
import { unique } from '@/lib/k8s/collections';
import type { KindKey } from '@/lib/k8s/identity';
import { EVERY_KIND } from '@/lib/k8s/source-event';
import type { HistoryGap } from '@/lib/views/timeline/gaps';
import type { KeptGap } from '@/server/history/protocol';
import type { CoverageLog, CoverageStep } from './coverage-log';
import type { Queries } from './database';
import { getMark } from './marks';

export async function gapsIn(db: Queries, coverage: CoverageLog, from: number, to: number): Promise<KeptGap[]> {
  const sql = `SELECT began AS "from", ended AS "to", reason, kind, namespace FROM gaps
    WHERE began <= ? AND (ended IS NULL OR ended >= ? AND ended > began) ORDER BY began, kind, namespace`;
  const stored = (await db.all<object>(sql, to, from)).map(
    (row) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as HistoryGap,
  );
  const total = stored.filter(({ kind }) => kind === undefined);
  const isNews = ({ from: began, to: ended = Infinity }: HistoryGap): boolean =>
    began < ended &&
    began <= to &&
    ended >= from &&
    !total.some((gap) => gap.from <= began && ended <= (gap.to ?? Infinity));
  const since = (await getMark(db, 'since')) ?? Infinity;
  const { kinds, stepsOf } = await coverage.read();
  return [...stored, ...kinds.flatMap((kind) => unlistedGaps(kind, stepsOf(kind), since)).filter(isNews)];
}

/** The start of the earliest stored gap that holds the time. */
export function gapBegunBy(db: Queries, time: number): Promise<number | undefined> {
  return db.number('SELECT min(began) FROM gaps WHERE began <= ?1 AND (ended IS NULL OR ended >= ?1)', time);
}

/** When a kind was served but not listed cluster-wide: the writer ran with `-n`, was forbidden, or got no answer. */
function unlistedGaps(kind: KindKey, steps: readonly CoverageStep[], since: number): KeptGap[] {
  const entries = new Map<string, { namespace: string | null; isWatched: boolean }>();
  const keyOf = (owner: KindKey, namespace: string | null): string => `${owner} ${namespace ?? ''}`;
  // With no entry at all the kind is not served, and there is nothing to miss.
  const isWatchedIn = (namespace: string | null): boolean =>
    [kind, EVERY_KIND]
      .flatMap((owner) => [keyOf(owner, namespace), keyOf(owner, null)])
      .map((key) => entries.get(key))
      .find(Boolean)?.isWatched ?? entries.size === 0;

  const listedIn = unique(steps.filter(({ status }) => status === 'synced').map(({ namespace }) => namespace));
  const gaps: KeptGap[] = [];
  let open: KeptGap | undefined;
  let isNew = false;
  for (const { kind: owner, namespace, status, at } of steps) {
    // A new kind is reported as `syncing` in one namespace after another, which is not a gap.
    isNew = status === 'syncing' && (isNew || entries.size === 0);
    const isWatched = status === 'syncing' ? isNew || isWatchedIn(namespace) : status === 'synced';
    if (status === 'removed') entries.delete(keyOf(owner, namespace));
    else entries.set(keyOf(owner, namespace), { namespace, isWatched });

    const watched = [...entries.values()].flatMap((entry) => (entry.isWatched ? (entry.namespace ?? []) : []));
    const except = isWatchedIn(null) ? undefined : unique(watched).sort();
    if (except?.join() === open?.except?.join()) continue;
    const time = Math.max(at, since);
    if (open) open.to = time;
    open = except && { from: time, reason: 'unlisted', kind, except, listedIn };
    if (open) gaps.push(open);
  }
  return gaps;
}
