// An audit event does not name the resourceVersion that it produced. So a change is matched to successful requests by
// object, manager, subresource and the time that the object records.
import { creatorsOf, writersBetween, type FieldChange } from '@/lib/k8s/changes/field-changes';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { Ownership, type Writer } from '@/lib/k8s/managed-fields';
import { compareText } from '@/lib/k8s/text';
import type { Attribution } from '@/lib/k8s/wire';
import type { AuditedWrite } from './write';

/** Timestamps in objects are truncated to the second. */
const SECOND_MS = 999;
/** For a change with no timestamp in the object: how late a watch event may be, and how far our clock may be behind. */
const WATCH_DELAY_MS = 5000;
const CLOCK_SLACK_MS = 1000;

/** Matches the requests that were in flight between `from` and `to`. An omitted property matches anything. */
export type AuditMatcher = {
  actions: readonly AuditedWrite['action'][];
  from: number;
  to: number;
  managers?: readonly string[];
  /** The empty string means the main resource. */
  subresources?: readonly string[];
  /**
   * Also matches these managers' requests that name no object, as with `generateName`. An empty list allows any
   * manager.
   */
  unnamedBy?: readonly string[];
  /** Matchers of other changes. A request that is the only match for one of them is ruled out here. */
  except?: readonly AuditMatcher[];
  /** Driftmap was not watching during this span, so the log must cover all of it. */
  isUnwatched?: true;
};

export type SeenChange = {
  before?: KubeObject;
  after?: KubeObject;
  fields: readonly FieldChange[];
  /** When Driftmap saw the change, by this machine's clock. */
  at: number;
  /** The start of the watch gap, if the change was found after one. */
  unwatchedSince?: number;
};

type Span = Pick<AuditMatcher, 'from' | 'to' | 'isUnwatched'>;

export function matchersOf({ before, after, fields, at, unwatchedSince }: SeenChange): AuditMatcher[] {
  const seen: Span = { from: (unwatchedSince ?? at) - WATCH_DELAY_MS, to: at + CLOCK_SLACK_MS };
  if (unwatchedSince !== undefined) seen.isUnwatched = true;
  if (after === undefined) return [deletionMatcher(before, seen)];
  if (before === undefined || before.metadata.uid !== after.metadata.uid) return creationMatchers(after);
  if (deletionTime(before) === undefined && deletionTime(after) !== undefined) return [deletionMatcher(after, seen)];

  const writers = writersBetween(before, Ownership.of(after));
  // During a gap a manager may have written many times, and `managedFields` dates only the last write.
  if (writers.length > 0 && !seen.isUnwatched)
    return writers.map((writer) => writerMatcher(writer, lastWrite(writer) ?? seen));
  return [entrylessMatcher(before, fields, seen)];
}

/** Matches a write that left `managedFields` unchanged: a removal, or a second write within one second. */
function entrylessMatcher(before: KubeObject, fields: readonly FieldChange[], seen: Span): AuditMatcher {
  const all = (pattern: RegExp): boolean => fields.length > 0 && fields.every(({ field }) => pattern.test(field));
  if (all(/^metadata\.deletion/)) return { actions: ['delete'], ...seen };
  const owned = fields.filter(({ managers, after }) => managers && after !== undefined);
  // One write has one manager, but a gap may hold many writes.
  if (owned.length > 0 && (!seen.isUnwatched || owned.length === fields.length)) {
    return { actions: ['update'], managers: unique(owned.flatMap(({ managers = [] }) => managers)), ...seen };
  }
  const except = Ownership.of(before).writers.flatMap((writer) => {
    const last = lastWrite(writer);
    return last ? writerMatcher(writer, last) : [];
  });
  const subresources = all(/^status\b/) ? ['status'] : seen.isUnwatched ? undefined : ['', 'binding', 'finalize'];
  return { actions: ['update'], subresources, except, ...seen };
}

export function creationMatchers(object: KubeObject): AuditMatcher[] {
  const metadata = new Field(object.metadata);
  const from = metadata.get('creationTimestamp').time;
  if (from === undefined) return [];
  const unnamedBy = metadata.get('generateName').string ? creatorsOf(object) : undefined;
  return [{ actions: ['create'], from, to: from + SECOND_MS, unnamedBy }];
}

export function writerMatcher({ manager, subresource = '' }: Writer, span: Span): AuditMatcher {
  return { actions: ['create', 'update'], managers: [manager], subresources: [subresource], ...span };
}

/** The second in which an entry of `managedFields` was last written. `kubectl scale` records none. */
export function lastWrite({ time }: Writer): Span | undefined {
  const from = new Field(time).time;
  return from === undefined ? undefined : { from, to: from + SECOND_MS };
}

/** Matches the request that asked for the deletion, not the kubelet or finalizer that completed it. */
function deletionMatcher(object: KubeObject | undefined, seen: Span): AuditMatcher {
  const from = object && deletionTime(object);
  return { actions: ['delete'], unnamedBy: [], ...(from === undefined ? seen : { from, to: from + SECOND_MS }) };
}

function deletionTime(object: KubeObject): number | undefined {
  const metadata = new Field(object.metadata);
  const deadline = metadata.get('deletionTimestamp').time;
  return deadline && deadline - (metadata.get('deletionGracePeriodSeconds').number ?? 0) * 1000;
}

/** The writes that the log has for an object: those that name it, and those to its collection. */
export type Candidates = { named: readonly AuditedWrite[]; unnamed: readonly AuditedWrite[] };

function writesFitting(matcher: AuditMatcher, { named, unnamed }: Candidates): AuditedWrite[] {
  const { unnamedBy, except = [] } = matcher;
  const accountedFor = except
    .map((other) => named.filter((write) => isFit(other, write)))
    .flatMap((writes) => (writes.length === 1 ? writes : []));
  const mayBeMeant = ({ manager }: AuditedWrite): boolean =>
    unnamedBy !== undefined && (unnamedBy.length === 0 || unnamedBy.includes(manager));
  return [...named, ...unnamed.filter(mayBeMeant)].filter(
    (write) => isFit(matcher, write) && !accountedFor.includes(write),
  );
}

function isFit({ actions, from, to, managers, subresources }: AuditMatcher, write: AuditedWrite): boolean {
  return (
    actions.includes(write.action) &&
    write.began <= to &&
    write.ended >= from &&
    (managers?.includes(write.manager) ?? true) &&
    (subresources?.includes(write.subresource ?? '') ?? true)
  );
}

/** The users whose requests match. Undefined if any matcher has no match, since the log is then incomplete. */
export function attribute(matchers: readonly AuditMatcher[], candidates: Candidates): Attribution | undefined {
  const fits = matchers.map((matcher) => ({ matcher, writes: writesFitting(matcher, candidates) }));
  if (fits.length === 0 || fits.some(({ writes }) => writes.length === 0)) return undefined;
  const byName = new Map(
    fits.flatMap(({ writes }) => writes.map(({ user }) => [`${user.name}\n${user.as ?? ''}`, user])),
  );
  const users = [...byName].sort(([a], [b]) => compareText(a, b)).map(([, user]) => user);
  const isCutShort = fits.some(
    ({ matcher, writes }) => matcher.isUnwatched && writes.some(({ loggedSince }) => loggedSince > matcher.from),
  );
  return isCutShort ? { users, orEarlier: true } : { users };
}
