// Which kept objects are from before their namespace was deleted and made again. A time alone cannot tell: after a gap,
// the old objects and the new are both in history until each kind has been listed.
import { isEventId, readEvent } from '@/lib/k8s/events';
import { Field } from '@/lib/k8s/field';
import { objectId, type KubeObject } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { Incarnation } from '@/lib/k8s/scope';
import { NEVER, type FormerItem } from '@/server/history/protocol';
import type { Queries } from './database';
import { gapBegunBy } from './gaps';
import { prunedSeq, seqAt } from './marks';
import { valueAt } from './rewind';
import { unseenSince } from './unseen';

/** An object first stored this long after its namespace was made is not examined. It allows for clocks that differ. */
const SLACK_MS = 86_400_000;
/** The changes after which an item may be another object. */
const BOUNDARY = "(patch IS NULL OR type = 'recreated')";

/** `seq` is the last state known to hold the earlier Namespace. No object was created in it after `closedAt`. */
type Ending = { seq: number; closedAt: number };
type Scan = { key: string; seq: number; former: Map<number, FormerItem> };
type Candidate = Pick<FormerItem, 'item' | 'key' | 'kind'> & { first_seq: number };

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
    for (const candidate of candidates) {
      const former = await this.examine(candidate, present, ending);
      if (former) scan.former.set(candidate.item, former);
    }
    scan.seq = await seqAt(db);
    this.scans.set(namespace, scan);
    return [...scan.former.values()];
  }

  private async examine(
    { first_seq, ...item }: Candidate,
    present: Incarnation,
    ending?: Ending,
  ): Promise<FormerItem | undefined> {
    const first = Math.max(first_seq, await prunedSeq(this.db));
    const sql = `SELECT seq FROM changes WHERE item = ? AND seq > ? AND ${BOUNDARY} ORDER BY seq`;
    const uids: string[] = [];
    for (const { seq } of [{ seq: first }, ...(await this.db.all<{ seq: number }>(sql, item.item, first))]) {
      const object = (await valueAt(this.db, item.item, seq)) as KubeObject | undefined;
      if (object === undefined) continue;
      const { uid = '' } = object.metadata;
      const createdAt =
        timeOf(object, 'creationTimestamp') ?? (isEventId(item.key) ? readEvent(object).lastSeen : undefined);
      // Timestamps are in whole seconds, so the Namespace's uid decides a tie.
      const wasInEarlier = ending !== undefined && seq <= ending.seq && (createdAt ?? 0) <= ending.closedAt;
      const isFormer =
        wasInEarlier || (createdAt ?? Infinity) < present.createdAt || (uid !== '' && uids.includes(uid));
      if (!isFormer) return uids.length > 0 ? { ...item, uids, until: seq } : undefined;
      uids.push(uid);
    }
    return uids.length > 0 ? { ...item, uids, until: NEVER } : undefined;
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

function timeOf({ metadata }: KubeObject, field: string): number | undefined {
  return new Field(metadata).get(field).time;
}
