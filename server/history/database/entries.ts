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
import type { Blob } from './blobs';
import { mapInTurn, type Dialect, type Queries, type SqlValue } from './database';
import { ownerKey } from './lineage';
import { asRevision, revisionsReaching } from './revision-entries';
import { patchIn, readValues, requireKept, type Lookup, type Moment } from './rewind';
import { unseenSince, whileUnseen } from './unseen';

const IS_EVENT = "type IN ('event', 'warning')";

/** An object and all that it has owned, with their Events. Only a cluster-scoped owner reaches into other namespaces. */
function familyIn({ keyText, isEventKey }: Dialect): string {
  return `(WITH RECURSIVE family (id, name, home) AS (
    SELECT (SELECT id FROM items WHERE key = ?), ${keyText}, CAST(? AS TEXT)
    UNION
    SELECT items.id, CASE WHEN NOT (${isEventKey}) THEN kind || substr(key, length(kind) + length(namespace) + 2) END, namespace
    FROM family JOIN items ON owner = name AND home IN (namespace, '${CLUSTER_SCOPE}')
  ) SELECT id FROM family)`;
}

function changesBeforeCuts({ jsonElements }: Dialect): string {
  return `(SELECT former.seq FROM ${jsonElements} AS cut CROSS JOIN changes AS former
    WHERE former.item = CAST(cut.value ->> 0 AS BIGINT) AND former.seq < CAST(cut.value ->> 1 AS BIGINT))`;
}

type Sql = { text: string; values: SqlValue[] };

/** A condition on a row of `changes`. */
function matching({ dialect }: Queries, filter: EntryFilter, revisions: readonly number[] = []): Sql {
  const { after, upTo, namespace, kinds, places, cuts, object, used = [], manager, events } = filter;
  const { inList } = dialect;
  const unindexed = `${dialect.hint('+')}namespace`;
  const parts: [string, ...SqlValue[]][] = [["type <> 'record' AND seq > ? AND seq <= ?", after, upTo]];
  if (namespace !== undefined && revisions.length > 0)
    parts.push([`(namespace = ? OR seq ${inList})`, namespace, revisions]);
  else if (namespace !== undefined) parts.push([`${object === undefined ? 'namespace' : unindexed} = ?`, namespace]);
  if (kinds) parts.push([`kind ${inList}`, kinds]);
  if (places) {
    parts.push([`kind || ' ' || namespace ${inList}`, places.objects]);
    parts.push([`(NOT ${IS_EVENT} OR ${unindexed} ${inList})`, places.events]);
  }
  if (cuts?.length) parts.push([`seq NOT IN ${changesBeforeCuts(dialect)}`, JSON.stringify(cuts)]);
  if (object !== undefined) {
    const family = [object, ownerKey(object), parseId(object).namespace ?? CLUSTER_SCOPE];
    const isOwned = `item IN ${familyIn(dialect)}`;
    const isUsed = `is_change AND item IN (SELECT id FROM items WHERE key ${inList})`;
    parts.push(used.length === 0 ? [isOwned, ...family] : [`(${isOwned} OR ${isUsed})`, ...family, used]);
  }
  if (manager !== undefined) parts.push([dialect.hasManager, manager]);
  if (events !== 'all') parts.push([events === 'none' ? `NOT ${IS_EVENT}` : "type <> 'event'"]);
  return { text: parts.map(([text]) => text).join(' AND '), values: parts.flatMap(([, ...values]) => values) };
}

export function countEntries(db: Queries, filter: EntryFilter, step: number): Promise<Activity[]> {
  const { text, values } = matching(db, filter);
  return db.all(
    `SELECT at - at % CAST(? AS BIGINT) AS "from", managers, count(*) FILTER (WHERE NOT ${IS_EVENT}) AS changes,
       count(*) FILTER (WHERE ${IS_EVENT}) AS events, count(*) FILTER (WHERE type = 'warning') AS warnings,
       count(*) FILTER (WHERE state_after = 'degraded' AND state_before IS DISTINCT FROM 'degraded') AS degraded
     FROM changes WHERE ${text} GROUP BY 1, 2`,
    step,
    ...values,
  );
}

type Row = {
  seq: number;
  at: number;
  item: number;
  key: string;
  type: Exclude<ChangeType, 'record'>;
  found_later: number;
  managers: string | null;
  state_before: State | null;
  state_after: State | null;
  rollout: number | null;
  patch: Blob | null;
};

/** Newest first. An entry is folded into its rollout only where the rollout's own entry passes the filter too. */
export async function listEntries(db: Queries, filter: EntryFilter, listing: Listing): Promise<StoredEntry[]> {
  const { from, before, limit, rollout, isWhole, foldsReactions = false } = listing;
  const revisions = await revisionsReaching(db, filter);
  const whole = matching(db, filter, revisions);
  const page = matching(db, { ...filter, after: from, upTo: before - 1 }, revisions);
  const fold: Sql =
    rollout === undefined
      ? {
          text: `${foldsReactions ? 'is_change AND ' : ''}(rollout IS NULL OR NOT EXISTS (SELECT 1 FROM changes ${db.dialect.hint('NOT INDEXED')} WHERE seq = entry.rollout AND ${whole.text}))`,
          values: whole.values,
        }
      : { text: `seq IN (${membersOf(foldsReactions)})`, values: foldsReactions ? [rollout, rollout] : [rollout] };
  const stored = await db.all<Row>(
    `SELECT seq, at, item, type, found_later, managers, state_before, state_after, rollout, patch,
       (SELECT key FROM items WHERE id = item) AS key FROM changes AS entry
     WHERE seq IN (SELECT seq FROM changes AS entry WHERE ${page.text} AND ${fold.text} ORDER BY seq DESC LIMIT ?)
     ORDER BY seq DESC`,
    ...[...page.values, ...fold.values, limit],
  );
  const isAudited = await hasWrites(db);
  const firstOwn = new Set(filter.cuts?.map(([, until]) => until));
  // An object that reuses a name from a deleted namespace is shown as created, not recreated.
  const rows = stored.map((row): Row =>
    firstOwn.has(row.seq) ? { ...row, type: 'created', state_before: null, patch: null } : row,
  );
  const valueOf = await readValues(
    db,
    rows.flatMap((row) => momentsFor(row, isAudited)),
  );
  const seqs = rows.map(({ seq }) => seq);
  const steps = await countMembers(db, 'rollout', seqs, whole);
  const reactionCounts = foldsReactions ? await countMembers(db, 'cause', seqs, whole) : undefined;
  return mapInTurn(rows, async (row) => {
    const entry = await entryOf(db, row, valueOf, isWhole, isAudited);
    if (entry.type === 'event') return entry;
    const reactions = reactionCounts?.get(row.seq) ?? 0;
    const told = reactions > 0 ? { ...entry, reactions } : entry;
    if (entry.type === 'deleted') return told;
    const folded = steps.has(row.seq) ? await rolloutOf(db, row, whole) : undefined;
    const result = await asRevision(db, row.item, folded ? { ...told, rollout: folded } : told, row.rollout !== null);
    if (!result.revision || !result.rollout || !(await hasFailedRollout(db, row, whole))) return result;
    return { ...result, rollout: { ...result.rollout, failed: true } };
  });
}

function membersOf(withReactions: boolean): string {
  const steps = 'SELECT seq FROM changes WHERE rollout = ?';
  return withReactions ? `${steps} UNION ALL SELECT seq FROM changes WHERE cause = ?` : steps;
}

/** How many entries that pass the filter are folded into each of these. */
async function countMembers(
  db: Queries,
  column: 'rollout' | 'cause',
  seqs: readonly number[],
  { text, values }: Sql,
): Promise<Map<number, number>> {
  const { dialect } = db;
  const sql = `SELECT ${column} AS head, count(*) AS members FROM changes ${dialect.hint(`INDEXED BY changes_by_${column}`)}
    WHERE ${column} IS NOT NULL AND ${column} ${dialect.inList} AND ${text} GROUP BY 1`;
  const rows = await db.all<{ head: number; members: number }>(sql, seqs, ...values);
  return new Map(rows.map(({ head, members }) => [head, members]));
}

/** The values that `entryOf` needs. Only the audit log needs those of a creation or a deletion. */
function momentsFor({ item, seq, type, patch }: Row, isAudited: boolean): Moment[] {
  if (type === 'event' || type === 'warning') return [[item, seq]];
  if (type === 'created') return (patch ?? isAudited) ? [[item, seq]] : [];
  if (patch) return [[item, seq - 1]];
  return isAudited
    ? [
        [item, seq - 1],
        [item, seq],
      ]
    : [];
}

async function entryOf(
  db: Queries,
  row: Row,
  valueOf: Lookup,
  isWhole: boolean,
  isAudited: boolean,
): Promise<StoredEntry> {
  const { seq: id, at, item, type } = row;
  const common = { id, at, ...(row.found_later === 1 && { foundLater: true as const }) };
  if (type === 'event' || type === 'warning') {
    const { object, warning, reason, message, count, reporter } = readEvent(valueOf(item, id) as KubeObject);
    return { ...common, type: 'event', object, warning, reason, message, count, reporter };
  }
  const object = row.key;
  const versionAt = (seq: number): KubeObject | undefined => valueOf(item, seq) as KubeObject | undefined;
  const before = type === 'created' ? undefined : versionAt(id - 1);
  const after = before && row.patch ? (applyPatch(before, patchIn(row.patch)) as KubeObject) : versionAt(id);
  const fields = before && after ? fieldChanges(before, after) : [];
  const inGapAt = isAudited && row.found_later === 1 ? ((await unseenSince(db, item, id)) ?? at) : undefined;
  const audit = isAudited && (await attributionOf(db, object, { before, after, fields, at }, inGapAt));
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

async function rolloutOf(
  db: Queries,
  { seq, item, state_after }: Row,
  { text, values }: Sql,
): Promise<Rollout | undefined> {
  const members = `FROM changes ${db.dialect.hint('INDEXED BY changes_by_rollout')} WHERE rollout = ? AND ${text}`;
  const sum = await db.first<Rollout>(`SELECT count(*) AS entries, max(at) AS "lastAt" ${members}`, seq, ...values);
  if (!sum?.entries) return undefined;
  const sql = `SELECT state_after ${members} AND item = ? ORDER BY seq DESC LIMIT 1`;
  const state = (await db.first<Row>(sql, seq, ...values, item))?.state_after ?? state_after ?? undefined;
  // A Deployment's status reports failing pods only after its progress deadline.
  const hasFailed =
    state !== 'converged' &&
    (await db.first(`SELECT 1 ${members} AND state_after = 'degraded' LIMIT 1`, seq, ...values)) !== undefined;
  return { ...sum, state, ...(hasFailed && { failed: true }) };
}

/**
 * A tool that does not wait, such as Helm without `--wait`, reports a revision as deployed even if the new pods fail.
 */
async function hasFailedRollout(db: Queries, revision: Row, whole: Sql): Promise<boolean> {
  const sql = `SELECT seq, item, state_after FROM changes ${db.dialect.hint('INDEXED BY changes_by_rollout')}
    WHERE rollout = ? AND is_change AND item <> ? AND ${whole.text}`;
  for (const member of await db.all<Row>(sql, revision.seq, revision.item, ...whole.values))
    if ((await rolloutOf(db, member, whole))?.failed) return true;
  return false;
}

/** The items of the objects that have an entry in the range. */
export async function changedItems(db: Queries, filter: EntryFilter): Promise<number[]> {
  const { text, values } = matching(db, filter);
  const rows = await db.all<{ item: number }>(`SELECT DISTINCT item FROM changes WHERE ${text}`, ...values);
  return rows.map(({ item }) => item);
}

/** An object that was changed and changed back, or created and deleted, does not count as a difference. */
export async function differences(
  db: Queries,
  items: readonly number[],
  first: number,
  second: number,
  cuts?: Cuts,
): Promise<Difference[]> {
  const until = new Map(cuts);
  await requireKept(db, Math.min(first, second));
  const valueOf = await readValues(
    db,
    items.flatMap((item): Moment[] => [
      [item, first],
      [item, second],
    ]),
  );
  const rows = await db.all<{ id: number; key: string }>(
    `SELECT id, key FROM items WHERE id ${db.dialect.inList}`,
    items,
  );
  const found = await mapInTurn(rows, async ({ id: item, key: object }): Promise<Difference[]> => {
    const [before, after] = await mapInTurn([first, second], async (seq) =>
      seq < (until.get(item) ?? 0)
        ? undefined
        : ((valueOf(item, seq) ?? (await whileUnseen(db, item, seq))) as KubeObject | undefined),
    );
    if (!before || !after) return before === after ? [] : [{ object, type: after ? 'added' : 'removed', fields: [] }];
    const fields = fieldChanges(before, after);
    const type = before.metadata.uid === after.metadata.uid ? 'changed' : 'recreated';
    return fields.length === 0 ? [] : [{ object, type, ...shownFields(fields) }];
  });
  return found.flat();
}
