// The times that were not watched. Most are rows of `gaps`; those in which a kind was not listed follow from coverage.
import { unique } from '@/lib/k8s/collections';
import type { KindKey } from '@/lib/k8s/identity';
import { EVERY_KIND } from '@/lib/k8s/source-event';
import type { HistoryGap } from '@/lib/views/timeline/gaps';
import type { KeptGap } from '@/server/history/protocol';
import type { CoverageLog, CoverageStep } from './coverage-log';
import { getMark } from './marks';
import type { Sqlite } from './sqlite';

export function gapsIn(db: Sqlite, coverage: CoverageLog, from: number, to: number): KeptGap[] {
  const sql = `SELECT json_patch('{}', json_object(
      'from', began, 'to', ended, 'reason', reason, 'kind', kind, 'namespace', namespace)) AS json
    FROM gaps WHERE began <= ? AND (ended IS NULL OR ended >= ? AND ended > began)`;
  const stored = db.all<{ json: string }>(sql, to, from).map(({ json }) => JSON.parse(json) as HistoryGap);
  const total = stored.filter(({ kind }) => kind === undefined);
  const isNews = ({ from: began, to: ended = Infinity }: HistoryGap): boolean =>
    began < ended &&
    began <= to &&
    ended >= from &&
    !total.some((gap) => gap.from <= began && ended <= (gap.to ?? Infinity));
  const since = getMark(db, 'since') ?? Infinity;
  const { kinds, stepsOf } = coverage.read();
  return [...stored, ...kinds.flatMap((kind) => unlistedGaps(kind, stepsOf(kind), since)).filter(isNews)];
}

/** The start of the earliest stored gap that holds the time. */
export function gapBegunBy(db: Sqlite, time: number): number | undefined {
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
    // Each namespace of a new kind is announced in turn, and none has missed anything.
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
