// The changes in history, in the form that suspects are found in.
import { changeBetween, type Change } from '@/lib/analysis/changes/change';
import { attemptOf } from '@/lib/analysis/releases/attempts';
import type { KubeObject } from '@/lib/k8s/identity';
import type { ChangeRange, Slice } from '@/server/history/protocol';
import { USUAL_POLICY } from './describe';
import { valueAt, within } from './rewind';
import type { Sqlite } from './sqlite';

const ROWS_PER_SLICE = 100;

type Row = { seq: number; at: number; item: number; key: string; rollout: number | null };

/** Newest first. `next` is the `upTo` of the next slice. */
export function storedChanges(db: Sqlite, { after, upTo, extent, onlyFoundLater }: ChangeRange): Slice<Change> {
  const [condition, ...values] = within(extent);
  const rows = db.all<Row>(
    `SELECT seq, at, item, rollout, (SELECT key FROM items WHERE id = item) AS key FROM changes INDEXED BY changes_wanted
     WHERE is_change AND seq > ? AND seq <= ? AND found_later >= ? AND ${condition} ORDER BY seq DESC LIMIT ${ROWS_PER_SLICE}`,
    ...[after, upTo, Number(onlyFoundLater ?? false), ...values],
  );
  const changes = rows.flatMap(({ seq, at, item, key, rollout }) => {
    const [before, now] = [seq - 1, seq].map((each) => valueAt(db, item, each) as KubeObject | undefined);
    const change = changeBetween(key, before, now, at, USUAL_POLICY);
    return change === undefined ? [] : { ...change, revision: rollout === null ? undefined : revisionAt(db, rollout) };
  });
  const last = rows.at(ROWS_PER_SLICE - 1);
  return { rows: changes, next: last && last.seq - 1 };
}

function revisionAt(db: Sqlite, seq: number): string | undefined {
  const sql = 'SELECT item, key FROM changes JOIN items ON id = item WHERE seq = ?';
  const head = db.first<Pick<Row, 'item' | 'key'>>(sql, seq);
  const object = head && (valueAt(db, head.item, seq) as KubeObject | undefined);
  return head && object && attemptOf(head.key, object)?.revision;
}
