// What a person has seen of each walkthrough, and the text in which a browser keeps it.
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { tryParseJson } from '@/lib/k8s/json';

const VERSION = 1;
/** A limit on bookmarks, since each explained namespace or workload adds one. */
const MOST_KEPT = 100;

/** `last` and `seen` are keys of steps. */
export type Bookmark = { tour: string; last: string; seen: string[]; finished: boolean };
/** The latest first. */
export type Progress = readonly Bookmark[];

type Steps = { id: string; steps: readonly { key: string }[] };
export type Standing = { seen: ReadonlySet<string>; finished: boolean; /** The step to open. */ resume?: string };

/** Stored text that cannot be parsed counts as no progress. */
export function parseProgress(text: string | null): Progress {
  const root = new Field(tryParseJson(text ?? ''));
  const bookmarks = root.get('version').number === VERSION ? root.itemsAt('bookmarks') : [];
  return bookmarks.flatMap((entry) => {
    const [tour, last] = [entry.get('tour').string, entry.get('last').string];
    if (tour === undefined || last === undefined) return [];
    return { tour, last, seen: entry.get('seen').strings, finished: entry.get('finished').isTrue };
  });
}

export function formatProgress(bookmarks: Progress): string {
  return JSON.stringify({ version: VERSION, bookmarks });
}

export function withVisit(progress: Progress, tour: string, step: string, finishes = false): Progress {
  const before = progress.find((each) => each.tour === tour);
  const seen = unique([...(before?.seen ?? []), step]);
  const bookmark = { tour, last: step, seen, finished: finishes || (before?.finished ?? false) };
  return [bookmark, ...progress.filter((each) => each.tour !== tour)].slice(0, MOST_KEPT);
}

/** Steps that the walkthrough no longer has are forgotten. A finished walkthrough reopens at its first step. */
export function standingIn(progress: Progress, { id, steps }: Steps): Standing {
  const { last, seen = [], finished = false } = progress.find(({ tour }) => tour === id) ?? {};
  const keys = steps.map(({ key }) => key);
  const resume = finished ? undefined : (keys.find((key) => key === last) ?? keys.find((key) => !seen.includes(key)));
  return { seen: new Set(keys.filter((key) => seen.includes(key))), finished, resume: resume ?? keys[0] };
}
