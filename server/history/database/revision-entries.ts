// The timeline's entries that stand for a revision of a release.
import {
  attemptBegun,
  attemptOf,
  mayTellOfAttempts,
  OUTCOME_STATES,
  type Attempt,
} from '@/lib/analysis/releases/attempts';
import { applyPatch } from '@/lib/k8s/changes/patch';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import { HELM_RELEASE, RELEASE_KINDS } from '@/lib/k8s/kind-keys';
import type { ObjectChange } from '@/lib/views/timeline/timeline';
import type { EntryFilter } from '@/server/history/protocol';
import type { Blob } from './blobs';
import type { Queries } from './database';
import { objectAt, patchIn } from './rewind';

/** A sync of many waves writes its status for each. */
const MOST_WRITES_TO_END = 200;

type Change = Omit<ObjectChange, 'category'>;

/**
 * If the entry began a revision, presents it as a change to the release. A folded entry is skipped: it duplicates a
 * Helm record's.
 */
export async function asRevision(db: Queries, item: number, entry: Change, isFolded: boolean): Promise<Change> {
  const { id, object, type } = entry;
  if (isFolded || !mayTellOfAttempts(object)) return entry;
  const after = await objectAt(db, item, id);
  const begun = attemptBegun(object, type === 'changed' ? await objectAt(db, item, id - 1) : undefined, after);
  if (begun === undefined || after === undefined) return entry;
  const sql = `SELECT patch FROM changes WHERE item = ? AND seq > ? ORDER BY seq LIMIT ${MOST_WRITES_TO_END}`;
  const { revision: name, outcome } = endOf(object, begun, after, await db.all(sql, item, id));
  const { moreFields, ...rest } = entry;
  return {
    ...rest,
    type: 'changed',
    object: begun.release,
    revision: { name, outcome },
    state: { after: OUTCOME_STATES[outcome] },
    fields: entry.fields.filter(({ field }) => field.startsWith('spec')),
    ...(entry.rollout && {
      rollout: { entries: entry.rollout.entries, lastAt: entry.rollout.lastAt, state: OUTCOME_STATES[outcome] },
    }),
  };
}

/** Flux tries a failed revision again, so only success is final. */
function endOf(id: ObjectId, begun: Attempt, object: KubeObject, later: readonly { patch: Blob | null }[]): Attempt {
  let [attempt, value] = [begun, object];
  for (const { patch } of later) {
    if (patch === null || attempt.outcome === 'deployed') break;
    value = applyPatch(value, patchIn(patch)) as KubeObject;
    const next = attemptOf(id, value);
    if (next === undefined || next.id !== begun.id) break;
    // Helm marks a failed revision as superseded when it rolls back.
    if (attempt.outcome === 'failed' && begun.release !== id) break;
    attempt = next;
  }
  return attempt;
}

/**
 * The revisions that changed something in the filter's namespace, for releases in another namespace, such as Argo CD
 * Applications.
 */
export async function revisionsReaching(
  db: Queries,
  { namespace, object, after, upTo }: EntryFilter,
): Promise<number[]> {
  if (namespace === undefined || object !== undefined) return [];
  const { dialect } = db;
  const items = RELEASE_KINDS.map((kind) => {
    const column = kind === HELM_RELEASE ? 'owner' : 'key';
    return `SELECT id FROM items WHERE ${column} > '${kind}/' AND ${column} < '${kind}0' AND ${dialect.hint('+')}namespace <> ?1`;
  });
  const sql = `SELECT seq FROM changes AS head ${dialect.hint('INDEXED BY changes_by_item')}
    WHERE item IN (${items.join(' UNION ALL ')}) AND seq > ?2 AND seq <= ?3
    AND EXISTS (SELECT 1 FROM changes ${dialect.hint('INDEXED BY changes_by_rollout')} WHERE rollout = head.seq AND namespace = ?1)`;
  return (await db.all<{ seq: number }>(sql, namespace, after, upTo)).map(({ seq }) => seq);
}
