// The lines of every answer that name its source and its blind spots.
import { watchedSince } from '@/lib/analysis/changes/change-log';
import { groupBy, unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { EVERY_KIND } from '@/lib/k8s/source-event';
import { counted, formatTime, listed } from '@/lib/k8s/text';
import { whyIncomplete } from '@/lib/views/completeness';
import { sourceStatus } from '@/lib/views/source-status';
import type { RouteContext } from '@/server/http/route';

const MOST_NAMED = 6;
const MOST_GAPS = 3;
/** Gaps in history up to this long before an incident are reported, since they could hide its cause. */
const LOOK_BACK_MS = 3_600_000;

export const ONLY_TRACES = 'only the changes that the objects keep a trace of are known, and no deletions';

export function sourceSentence({ source, db }: RouteContext): string {
  const what = {
    cluster: `cluster ${source.name}`,
    files: 'files, not a live cluster',
    recording: `${source.isDemo ? 'the demo' : 'a recording'}, not a live cluster`,
  };
  return `Source: ${what[source.type]}, as of ${timeOf(db.now)}.`;
}

/** Formats a time to the second. */
export function timeOf(milliseconds: number): string {
  return formatTime(Math.floor(milliseconds / 1000) * 1000) ?? '';
}

export function blindSpots({ db, source, past, params }: RouteContext): string[] {
  const { blindSpots: unlisted, limits, unreadable } = sourceStatus(db, source);
  const coverage = db.topology.coverage();
  const asked = params.get('namespace') ?? undefined;
  const kinds = (keys: readonly KindKey[]): string =>
    listed(unique(keys.map((key) => splitKindKey(key).kind)).sort(), MOST_NAMED);
  const everywhere = new Set(coverage.flatMap(({ kind, namespace }) => (namespace === null ? kind : [])));
  const only = unique(coverage.flatMap(({ kind, namespace }) => (everywhere.has(kind) ? [] : (namespace ?? []))));
  const relevant = unlisted.filter(({ namespace }) => asked === undefined || (namespace ?? asked) === asked);
  const places = limits?.namespaces.filter((name) => name !== CLUSTER_SCOPE) ?? [];
  const morePlaces = limits ? limits.namespaceTotal - limits.namespaces.length : 0;
  return [
    past ? past.gap && 'Driftmap was not watching at that time, so this is what was last seen.' : whyIncomplete(db),
    limits &&
      `Whatever RBAC does not let you list${places.length > 0 ? `. Your namespaces: ${places.join(', ')}` : ''}` +
        `${morePlaces > 0 ? ` and ${morePlaces} more` : ''}.`,
    limits && limits.hiddenKinds.length > 0 && `Kinds that you may not list: ${kinds(limits.hiddenKinds)}.`,
    !limits && only.length > 0 && `Some kinds are listed only in ${listed(only.sort(), MOST_NAMED)}.`,
    ...[...groupBy(relevant, ({ status }) => status)].map(
      ([status, entries]) => `Kinds that are ${status}: ${kinds(entries.map(({ kind }) => kind))}.`,
    ),
    source.type === 'files' &&
      !coverage.some(({ kind }) => kind === EVERY_KIND) &&
      'Whatever the files leave out. An object that they lack may still exist.',
    unreadable[0]?.message,
    unreadable.length > 1 && `In all, ${counted(unreadable.length, 'input')} could not be read.`,
  ].filter((note) => typeof note === 'string');
}

/** Describes the periods since `from` in which changes were not recorded. `context.db` is invalid afterwards. */
export async function unwatchedSince(context: RouteContext, from: number, namespace?: string): Promise<string[]> {
  const { cluster, scope, db } = context;
  const { history } = cluster;
  const kept = history?.status.from;
  const start = kept ?? watchedSince(db.topology);
  if (start === undefined) return [`There is no history, so ${ONLY_TRACES}.`];
  const gaps =
    history && kept !== undefined ? await history.unwatched(Math.max(from, kept), db.now, scope, namespace) : [];
  const latest = gaps.toSorted((a, b) => b.from - a.from).slice(0, MOST_GAPS);
  return [
    ...(start > from ? [`Watching began at ${timeOf(start)}. Before that, ${ONLY_TRACES}.`] : []),
    ...latest.map(({ from: first, to, kinds }) => {
      const span = `from ${timeOf(first)} ${to === undefined ? 'on' : `to ${timeOf(to)}`}`;
      return `History has a gap${kinds ? ` for ${counted(kinds.length, 'kind')}` : ''} ${span}.`;
    }),
    ...(gaps.length > latest.length ? [`History has ${counted(gaps.length - latest.length, 'earlier gap')}.`] : []),
  ];
}

/** Describes the gaps before the incidents, in which the real cause may lie. `onsets` has each incident's start. */
export async function unwatchedBefore(
  context: RouteContext,
  onsets: readonly (string | undefined)[],
  namespace?: string,
): Promise<string[]> {
  if (onsets.length === 0) return [];
  const first = onsets.reduce((time, onset) => Math.min(time, Date.parse(onset ?? '') || time), context.db.now);
  const notes = await unwatchedSince(context, first - LOOK_BACK_MS, namespace);
  return notes.map((note, index) => (index === 0 ? `A change that is the real cause may be missing. ${note}` : note));
}
