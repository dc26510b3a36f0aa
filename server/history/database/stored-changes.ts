// The changes in history, in the form that suspects are found in.
import { changeBetween, type Change } from '@/lib/analysis/changes/change';
import { attemptOf } from '@/lib/analysis/releases/attempts';
import type { ChangeRange, Slice } from '@/server/history/protocol';
import type { Queries } from './database';
import { USUAL_POLICY } from './describe';
import { objectAt, within } from './rewind';

const ROWS_PER_SLICE = 100;

type Row = { seq: number; at: number; item: number; key: string; rollout: number | null };

/** Newest first. `next` is the `upTo` of the next slice. */
export async function storedChanges(
  db: Queries,
  { after, upTo, extent, onlyFoundLater }: ChangeRange,
): Promise<Slice<Change>> {
  const [condition, ...values] = within(db, extent);
  const rows = await db.all<Row>(
    `SELECT seq, at, item, rollout, (SELECT key FROM items WHERE id = item) AS key
     FROM changes ${db.dialect.hint('INDEXED BY changes_wanted')}
     WHERE is_change AND seq > ? AND seq <= ? AND found_later >= ? AND ${condition} ORDER BY seq DESC LIMIT ${ROWS_PER_SLICE}`,
    ...[after, upTo, Number(onlyFoundLater ?? false), ...values],
  );
  const changes: Change[] = [];
  for (const { seq, at, item, key, rollout } of rows) {
    const change = changeBetween(
      key,
      await objectAt(db, item, seq - 1),
      await objectAt(db, item, seq),
      at,
      USUAL_POLICY,
    );
    if (change) changes.push({ ...change, revision: rollout === null ? undefined : await revisionAt(db, rollout) });
  }
  const last = rows.at(ROWS_PER_SLICE - 1);
  return { rows: changes, next: last && last.seq - 1 };
}

async function revisionAt(db: Queries, seq: number): Promise<string | undefined> {
  const sql = 'SELECT item, key FROM changes JOIN items ON id = item WHERE seq = ?';
  const head = await db.first<Pick<Row, 'item' | 'key'>>(sql, seq);
  const object = head && (await objectAt(db, head.item, seq));
  return head && object && attemptOf(head.key, object)?.revision;
}
