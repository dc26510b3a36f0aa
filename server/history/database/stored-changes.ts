// The changes in history, in the form that suspects are found in.
import { changeBetween, type Change } from '@/lib/analysis/changes/change';
import { attemptOf } from '@/lib/analysis/releases/attempts';
import type { KubeObject } from '@/lib/k8s/identity';
import type { ChangeRange, Slice } from '@/server/history/protocol';
import type { Queries } from './database';
import { USUAL_POLICY } from './describe';
import { readValues, within, type Moment } from './rewind';

const ROWS_PER_SLICE = 100;

type Row = { seq: number; at: number; item: number; key: string; rollout: number | null };

/** Newest first. Pass `next` as `upTo` to get the next page. */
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
  const valueOf = await readValues(
    db,
    rows.flatMap(({ item, seq }): Moment[] => [
      [item, seq - 1],
      [item, seq],
    ]),
  );
  const revisions = await revisionsAt(
    db,
    rows.flatMap(({ rollout }) => rollout ?? []),
  );
  const changes = rows.flatMap(({ seq, at, item, key, rollout }) => {
    const [before, now] = [seq - 1, seq].map((each) => valueOf(item, each) as KubeObject | undefined);
    const change = changeBetween(key, before, now, at, USUAL_POLICY);
    return change === undefined ? [] : { ...change, revision: rollout === null ? undefined : revisions.get(rollout) };
  });
  const last = rows.at(ROWS_PER_SLICE - 1);
  return { rows: changes, next: last && last.seq - 1 };
}

async function revisionsAt(db: Queries, seqs: readonly number[]): Promise<Map<number, string | undefined>> {
  const sql = `SELECT seq, item, key FROM changes JOIN items ON id = item WHERE seq ${db.dialect.inList}`;
  const heads = seqs.length === 0 ? [] : await db.all<Pick<Row, 'seq' | 'item' | 'key'>>(sql, seqs);
  const valueOf = await readValues(
    db,
    heads.map(({ item, seq }) => [item, seq]),
  );
  return new Map(
    heads.map(({ seq, item, key }) => {
      const object = valueOf(item, seq) as KubeObject | undefined;
      return [seq, object && attemptOf(key, object)?.revision];
    }),
  );
}
