// The timeline's entries: counted, listed and compared.
import { fieldChanges } from '@/lib/k8s/changes/field-changes';
import { applyPatch } from '@/lib/k8s/changes/patch';
import { shownFields } from '@/lib/k8s/changes/shown-fields';
import { readEvent } from '@/lib/k8s/events';
import { CLUSTER_SCOPE, parseId, type KubeObject } from '@/lib/k8s/identity';
import type { State } from '@/lib/k8s/vocabulary';
import type { Rollout } from '@/lib/views/timeline/timeline';
import type {
  Activity,
  ChangeType,
  Cuts,
  Difference,
  EntryFilter,
  Listing,
  StoredEntry,
} from '@/server/history/protocol';
import { attributionOf, hasWrites } from './audited-writes';
import { ownerKey } from './lineage';
import { asRevision, revisionsReaching } from './revision-entries';
import { patchIn, requireKept, valueAt } from './rewind';
import type { Blob, Sqlite, SqlValue } from './sqlite';
import { knownAt, unseenSince } from './unseen';

const IS_EVENT = "type IN ('event', 'warning')";
const LIST = '(SELECT value FROM json_each(?))';
/** An object and all that it has owned, with their Events. Only a cluster-scoped owner reaches into other namespaces. */
const FAMILY = `(WITH RECURSIVE family (id, name, home) AS (
    SELECT (SELECT id FROM items WHERE key = ?), ?, ?
    UNION
    SELECT items.id, iif(key GLOB '*/Event/*', NULL, kind || substr(key, length(kind) + length(namespace) + 2)), namespace
    FROM family JOIN items ON owner = name AND home IN (namespace, '${CLUSTER_SCOPE}')
  ) SELECT id FROM family)`;

const NAMED = `(SELECT id FROM items WHERE key IN ${LIST})`;

const BEFORE_CUTS = `(SELECT old.seq FROM json_each(?) AS cut CROSS JOIN changes AS old
  ON old.item = cut.value ->> 0 AND old.seq < cut.value ->> 1)`;

type Sql = { text: string; values: SqlValue[] };

/** A condition on a row of `changes`. */
function matching(filter: EntryFilter, revisions: readonly number[] = []): Sql {
  const { after, upTo, namespace, kinds, places, cuts, object, used = [], manager, events } = filter;
  const parts: [string, ...SqlValue[]][] = [["type <> 'record' AND seq > ? AND seq <= ?", after, upTo]];
  if (namespace !== undefined && revisions.length > 0)
    parts.push([`(namespace = ? OR seq IN ${LIST})`, namespace, JSON.stringify(revisions)]);
  else if (namespace !== undefined) parts.push([object === undefined ? 'namespace = ?' : '+namespace = ?', namespace]);
  if (kinds) parts.push([`kind IN ${LIST}`, JSON.stringify(kinds)]);
  if (places) {
    parts.push([`kind || ' ' || namespace IN ${LIST}`, JSON.stringify(places.objects)]);
    parts.push([`(NOT ${IS_EVENT} OR +namespace IN ${LIST})`, JSON.stringify(places.events)]);
  }
  if (cuts?.length) parts.push([`seq NOT IN ${BEFORE_CUTS}`, JSON.stringify(cuts)]);
  if (object !== undefined) {
    const family = [object, ownerKey(object), parseId(object).namespace ?? CLUSTER_SCOPE];
    if (used.length === 0) parts.push([`item IN ${FAMILY}`, ...family]);
    else parts.push([`(item IN ${FAMILY} OR is_change AND item IN ${NAMED})`, ...family, JSON.stringify(used)]);
  }
  if (manager !== undefined) parts.push(['? IN (SELECT value FROM json_each(managers))', manager]);
  if (events !== 'all') parts.push([events === 'none' ? `NOT ${IS_EVENT}` : "type <> 'event'"]);
  return { text: parts.map(([text]) => text).join(' AND '), values: parts.flatMap(([, ...values]) => values) };
}

export function countEntries(db: Sqlite, filter: EntryFilter, step: number): Activity[] {
  const { text, values } = matching(filter);
  return db.all(
    `SELECT at - at % CAST(? AS INTEGER) AS "from", managers, sum(NOT ${IS_EVENT}) AS changes, sum(${IS_EVENT}) AS events,
       sum(type = 'warning') AS warnings, sum(state_after IS 'degraded' AND state_before IS NOT 'degraded') AS degraded
     FROM changes WHERE ${text} GROUP BY 1, 2`,
    step,
    ...values,
  );
}

type Row = {
  seq: number;
  at: number;
  item: number;
  type: Exclude<ChangeType, 'record'>;
  found_later: number;
  managers: string | null;
  state_before: State | null;
  state_after: State | null;
  rollout: number | null;
  patch: Blob | null;
};

/** Newest first. An entry is folded into its rollout only where the rollout's own entry passes the filter too. */
export function listEntries(db: Sqlite, filter: EntryFilter, listing: Listing): StoredEntry[] {
  const { from, before, limit, rollout, isWhole, foldsReactions = false } = listing;
  const revisions = revisionsReaching(db, filter);
  const whole = matching(filter, revisions);
  const page = matching({ ...filter, after: from, upTo: before - 1 }, revisions);
  const fold: Sql =
    rollout === undefined
      ? {
          text: `${foldsReactions ? 'is_change AND ' : ''}(rollout IS NULL OR NOT EXISTS (SELECT 1 FROM changes NOT INDEXED WHERE seq = entry.rollout AND ${whole.text}))`,
          values: whole.values,
        }
      : { text: `seq IN (${membersOf(foldsReactions)})`, values: foldsReactions ? [rollout, rollout] : [rollout] };
  const rows = db.all<Row>(
    `SELECT seq, at, item, type, found_later, managers, state_before, state_after, rollout, patch FROM changes AS entry
     WHERE seq IN (SELECT seq FROM changes AS entry WHERE ${page.text} AND ${fold.text} ORDER BY seq DESC LIMIT ?)
     ORDER BY seq DESC`,
    ...[...page.values, ...fold.values, limit],
  );
  const isAudited = hasWrites(db);
  const firstOwn = new Set(filter.cuts?.map(([, until]) => until));
  return rows.map((stored) => {
    // An object that took the name of one from an earlier namespace is simply new.
    const row: Row = firstOwn.has(stored.seq)
      ? { ...stored, type: 'created', state_before: null, patch: null }
      : stored;
    const entry = entryOf(db, row, isWhole, isAudited);
    if (entry.type === 'event') return entry;
    const reactions = foldsReactions ? reactionsTo(db, row, whole) : 0;
    const told = reactions > 0 ? { ...entry, reactions } : entry;
    if (entry.type === 'deleted') return told;
    const folded = rolloutOf(db, row, whole);
    const result = asRevision(db, row.item, folded ? { ...told, rollout: folded } : told, row.rollout !== null);
    if (!result.revision || !result.rollout || !hasFailedRollout(db, row, whole)) return result;
    return { ...result, rollout: { ...result.rollout, failed: true } };
  });
}

function membersOf(withReactions: boolean): string {
  const steps = 'SELECT seq FROM changes WHERE rollout = ?';
  return withReactions ? `${steps} UNION ALL SELECT seq FROM changes WHERE cause = ?` : steps;
}

function reactionsTo(db: Sqlite, { seq }: Row, { text, values }: Sql): number {
  return (
    db.number(`SELECT count(*) FROM changes INDEXED BY changes_by_cause WHERE cause = ? AND ${text}`, seq, ...values) ??
    0
  );
}

function entryOf(db: Sqlite, row: Row, isWhole: boolean, isAudited: boolean): StoredEntry {
  const { seq: id, at, item, type } = row;
  const common = { id, at, ...(row.found_later === 1 && { foundLater: true as const }) };
  if (type === 'event' || type === 'warning') {
    const { object, warning, reason, message, count, reporter } = readEvent(valueAt(db, item, id) as KubeObject);
    return { ...common, type: 'event', object, warning, reason, message, count, reporter };
  }
  const object = keyOfItem(db, item);
  const versionAt = (seq: number): KubeObject | undefined =>
    row.patch || isAudited ? (valueAt(db, item, seq) as KubeObject | undefined) : undefined;
  const before = type === 'created' ? undefined : versionAt(id - 1);
  const after = before && row.patch ? (applyPatch(before, patchIn(row.patch)) as KubeObject) : versionAt(id);
  const fields = before && after ? fieldChanges(before, after) : [];
  const inGapAt = isAudited && row.found_later === 1 ? (unseenSince(db, item, id) ?? at) : undefined;
  const audit = isAudited && attributionOf(db, object, { before, after, fields, at }, inGapAt);
  return {
    ...common,
    type,
    object,
    managers: JSON.parse(row.managers ?? '[]') as string[],
    ...(audit && { audit }),
    state: { before: row.state_before ?? undefined, after: row.state_after ?? undefined },
    ...(isWhole ? { fields } : shownFields(fields)),
  };
}

function rolloutOf(db: Sqlite, { seq, item, state_after }: Row, { text, values }: Sql): Rollout | undefined {
  const members = `FROM changes INDEXED BY changes_by_rollout WHERE rollout = ? AND ${text}`;
  const sum = db.first<Rollout>(`SELECT count(*) AS entries, max(at) AS lastAt ${members}`, seq, ...values);
  if (!sum?.entries) return undefined;
  const sql = `SELECT state_after ${members} AND item = ? ORDER BY seq DESC LIMIT 1`;
  const state = db.first<Row>(sql, seq, ...values, item)?.state_after ?? state_after ?? undefined;
  // A Deployment's own status tells of failing pods only after its deadline.
  const hasFailed =
    state !== 'converged' &&
    db.first(`SELECT 1 ${members} AND state_after = 'degraded' LIMIT 1`, seq, ...values) !== undefined;
  return { ...sum, state, ...(hasFailed && { failed: true }) };
}

/** A tool that does not wait calls a revision deployed although a workload's new pods fail. */
function hasFailedRollout(db: Sqlite, revision: Row, whole: Sql): boolean {
  const sql = `SELECT seq, item, state_after FROM changes INDEXED BY changes_by_rollout
    WHERE rollout = ? AND is_change AND item <> ? AND ${whole.text}`;
  return db
    .all<Row>(sql, revision.seq, revision.item, ...whole.values)
    .some((member) => rolloutOf(db, member, whole)?.failed);
}

/** The items of the objects that have an entry in the range. */
export function changedItems(db: Sqlite, filter: EntryFilter): number[] {
  const { text, values } = matching(filter);
  const rows = db.all<{ item: number }>(`SELECT DISTINCT item FROM changes WHERE ${text}`, ...values);
  return rows.map(({ item }) => item);
}

/** What was changed and changed back, or came and went, is no difference. */
export function differences(
  db: Sqlite,
  items: readonly number[],
  first: number,
  second: number,
  cuts?: Cuts,
): Difference[] {
  const until = new Map(cuts);
  requireKept(db, Math.min(first, second));
  return items.flatMap((item): Difference[] => {
    const [before, after] = [first, second].map((seq) =>
      seq < (until.get(item) ?? 0) ? undefined : (knownAt(db, item, seq) as KubeObject | undefined),
    );
    const object = keyOfItem(db, item);
    if (!before || !after) return before === after ? [] : [{ object, type: after ? 'added' : 'removed', fields: [] }];
    const fields = fieldChanges(before, after);
    const type = before.metadata.uid === after.metadata.uid ? 'changed' : 'recreated';
    return fields.length === 0 ? [] : [{ object, type, ...shownFields(fields) }];
  });
}

function keyOfItem(db: Sqlite, item: number): string {
  return db.first<{ key: string }>('SELECT key FROM items WHERE id = ?', item)?.key ?? '';
}
