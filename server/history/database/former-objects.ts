// Finds the stored objects from before their namespace was deleted and recreated. Time alone cannot decide: after a
// gap, history holds both old and new objects until each kind has been relisted.
import { groupBy } from '@/lib/k8s/collections';
import { isEventId, readEvent } from '@/lib/k8s/events';
import { Field } from '@/lib/k8s/field';
import { objectId, type KubeObject } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { Incarnation } from '@/lib/k8s/scope';
import { NEVER, type FormerItem } from '@/server/history/protocol';
import type { Queries } from './database';
import { gapBegunBy } from './gaps';
import { prunedSeq, seqAt } from './marks';
import { readValues, valueAt, type Moment } from './rewind';
import { unseenSince } from './unseen';

/** An object first stored this long after its namespace was made is not examined. It allows for clocks that differ. */
const SLACK_MS = 86_400_000;
const ITEMS_AT_ONCE = 100;
/** Matches the changes after which an item may be a different object with the same name. */
const BOUNDARY = "(patch IS NULL OR type = 'recreated')";

/** `seq` is the last state known to hold the earlier Namespace. No object was created in it after `closedAt`. */
type Ending = { seq: number; closedAt: number };
type Scan = { key: string; seq: number; former: Map<number, FormerItem> };
type Candidate = Pick<FormerItem, 'item' | 'key' | 'kind'> & { first_seq: number };
type Version = { seq: number; object?: KubeObject };

/** It caches each namespace's answer, and examines only the items that have changed since. */
export class FormerObjects {
  private readonly scans = new Map<string, Scan>();

  constructor(private readonly db: Queries) {}

  async in(namespace: string, present: Incarnation): Promise<FormerItem[]> {
    const { db } = this;
    const ending = await this.endingOf(namespace, present);
    const key = JSON.stringify([present, ending]);
    const cached = this.scans.get(namespace);
    const scan: Scan = cached?.key === key ? cached : { key, seq: -1, former: new Map() };
    const bound = Math.max(await seqAt(db, Math.min(present.createdAt + SLACK_MS, NEVER)), ending?.seq ?? 0);
    const columns = 'SELECT id AS item, key, kind, first_seq FROM items WHERE first_seq <= ?';
    const changed = 'id IN (SELECT item FROM changes WHERE namespace = ? AND seq > ?)';
    const candidates =
      scan.seq < 0
        ? await db.all<Candidate>(`${columns} AND namespace = ?`, bound, namespace)
        : await db.all<Candidate>(`${columns} AND ${changed}`, bound, namespace, scan.seq);
    for (let start = 0; start < candidates.length; start += ITEMS_AT_ONCE) {
      for (const [{ first_seq, ...item }, versions] of await this.versionsOf(
        candidates.slice(start, start + ITEMS_AT_ONCE),
      )) {
        const former = examine(item, versions, present, ending);
        if (former) scan.former.set(item.item, former);
      }
    }
    scan.seq = await seqAt(db);
    this.scans.set(namespace, scan);
    return [...scan.former.values()];
  }

  /** Each item's oldest kept value, and its value after each change that may have made it another object. */
  private async versionsOf(candidates: readonly Candidate[]): Promise<[Candidate, Version[]][]> {
    const { db } = this;
    const pruned = await prunedSeq(db);
    const sql = `SELECT item, seq FROM changes WHERE item ${db.dialect.inList} AND ${BOUNDARY} ORDER BY item, seq`;
    const boundaries = groupBy(
      await db.all<{ item: number; seq: number }>(
        sql,
        candidates.map(({ item }) => item),
      ),
      ({ item }) => item,
    );
    const seqsOf = ({ item, first_seq }: Candidate): number[] => {
      const first = Math.max(first_seq, pruned);
      return [first, ...(boundaries.get(item) ?? []).map(({ seq }) => seq).filter((seq) => seq > first)];
    };
    const valueOf = await readValues(
      db,
      candidates.flatMap((each) => seqsOf(each).map((seq): Moment => [each.item, seq])),
    );
    return candidates.map((each) => [
      each,
      seqsOf(each).map((seq) => ({ seq, object: valueOf(each.item, seq) as KubeObject | undefined })),
    ]);
  }

  /** Undefined unless history holds a Namespace of this name with another uid. */
  private async endingOf(namespace: string, { uid, createdAt }: Incarnation): Promise<Ending | undefined> {
    if (uid === undefined) return undefined;
    const { db } = this;
    const boundaries = await db.all<{ item: number; seq: number; at: number; found_later: number }>(
      `SELECT item, seq, at, found_later FROM changes
       WHERE item = (SELECT id FROM items WHERE key = ?) AND ${BOUNDARY} ORDER BY seq DESC`,
      objectId(NAMESPACE, null, namespace),
    );
    for (const { item, seq, at, found_later } of boundaries) {
      const before = (await valueAt(db, item, seq - 1)) as KubeObject | undefined;
      if (before === undefined || before.metadata.uid === uid) continue;
      const closedAt = timeOf(before, 'deletionTimestamp') ?? createdAt;
      if (found_later === 0) return { seq, closedAt };
      const unwatchedSince = await gapBegunBy(db, (await unseenSince(db, item, seq)) ?? at);
      return { seq: await seqAt(db, unwatchedSince ?? 0), closedAt };
    }
    return undefined;
  }
}

function examine(
  item: Omit<Candidate, 'first_seq'>,
  versions: readonly Version[],
  present: Incarnation,
  ending?: Ending,
): FormerItem | undefined {
  const uids: string[] = [];
  for (const { seq, object } of versions) {
    if (object === undefined) continue;
    const { uid = '' } = object.metadata;
    const createdAt =
      timeOf(object, 'creationTimestamp') ?? (isEventId(item.key) ? readEvent(object).lastSeen : undefined);
    // Timestamps are in whole seconds, so the Namespace's uid decides a tie.
    const wasInEarlier = ending !== undefined && seq <= ending.seq && (createdAt ?? 0) <= ending.closedAt;
    const isFormer = wasInEarlier || (createdAt ?? Infinity) < present.createdAt || (uid !== '' && uids.includes(uid));
    if (!isFormer) return uids.length > 0 ? { ...item, uids, until: seq } : undefined;
    uids.push(uid);
  }
  return uids.length > 0 ? { ...item, uids, until: NEVER } : undefined;
}

function timeOf({ metadata }: KubeObject, field: string): number | undefined {
  return new Field(metadata).get(field).time;
}
