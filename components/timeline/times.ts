import { unique } from '@/lib/k8s/collections';
import { kindLabel } from '@/lib/k8s/identity';
import { listed } from '@/lib/k8s/text';
import type { Unwatched } from '@/lib/views/timeline/timeline';

export type Span = { from: number; to: number };
/** Without `to`, it runs to the present. */
export type Range = { from: number; to?: number };

const MINUTE = 60_000;
/** How far back to look, by the name that `last=` takes. */
export const REACHES = { '15m': 15 * MINUTE, '1h': 60 * MINUTE, '6h': 360 * MINUTE, '1d': 1440 * MINUTE };

const CLOCK = new Intl.DateTimeFormat('en-US', { timeStyle: 'medium', hourCycle: 'h23' });
const DAY = new Intl.DateTimeFormat('en-US', { month: 'short', day: 'numeric' });

export function parseTime(text: string | undefined): number | undefined {
  const time = Date.parse(text ?? '');
  return Number.isNaN(time) ? undefined : time;
}

/** The value of a `datetime-local` input, in the browser's zone. */
export function localInputOf(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * MINUTE).toISOString().slice(0, 19);
}

/** "14:03:27", in the browser's zone. */
export function clockOf(time: number): string {
  return CLOCK.format(time);
}

/** "Jan 31". */
export function dayOf(time: number): string {
  return DAY.format(time);
}

export function momentOf(time: number): string {
  return `${dayOf(time)}, ${clockOf(time)}`;
}

/** The ends of the range to compare. A range outside history is not clamped, so that the server reports it. */
export function endsOf(kept: Span, from = kept.from, to?: number): Range {
  if (to !== undefined && to < kept.from) return { from: Math.min(from, to), to };
  if (from > kept.to) return { from, to };
  return { from: Math.max(from, kept.from), to: to !== undefined && to <= kept.to ? to : undefined };
}

/** Where a time lies in a span, from 0 to 100. */
export function percentOf(time: number, { from, to }: Span): number {
  return 100 * Math.min(1, Math.max(0, (time - from) / Math.max(1, to - from)));
}

export function describeGap(gap: Unwatched): string {
  return `Not watched ${timesOf(gap)}: ${causeOf(gap)}.`;
}

/** Gaps that follow each other, oldest first, as one sentence. */
export function describeGaps(gaps: readonly Unwatched[]): string | undefined {
  const [first] = gaps;
  if (first === undefined || gaps.length === 1) return first && describeGap(first);
  const to = Math.max(...gaps.map((gap) => gap.to ?? Infinity));
  const times = timesOf({ from: first.from, to: to === Infinity ? undefined : to });
  return `Not watched ${gaps.length} times ${times}: ${unique(gaps.map(causeOf)).join(', or ')}.`;
}

function timesOf({ from, to }: Pick<Unwatched, 'from' | 'to'>): string {
  if (to === undefined) return `since ${momentOf(from)}`;
  return `from ${momentOf(from)} to ${dayOf(from) === dayOf(to) ? clockOf(to) : momentOf(to)}`;
}

function causeOf({ reason, kinds = [], except }: Unwatched): string {
  const labels = listed(kinds.map(kindLabel));
  return {
    stopped: 'Driftmap was not running',
    stale: `the watches of ${labels} were broken`,
    unlisted: except ? `history was kept only for ${listed(except)}` : `${labels} could not be listed`,
    unwritten: 'history could not be written',
  }[reason];
}
