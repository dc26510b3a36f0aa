import { WARM_UP_MS, type Retention } from '@/server/history/protocol';
import { dropOldWrites } from './audited-writes';
import { dropOldIncidents } from './incidents';
import { getMark, raiseMark, seqAt } from './marks';
import type { Sqlite } from './sqlite';

const CHANGES_PER_STEP = 100;
/** Pruning shares its thread with writing, so one call does only so much. */
const MOST_STEPS = 100;
/** However small the limit, this much of the past stays. */
const ALWAYS_KEPT_MS = 60_000;

/** Drops the oldest changes. Returns whether what must stay is itself over the limit. */
export function prune(db: Sqlite, { maxAgeMs, maxBytes }: Retention, now: number): boolean {
  if (getMark(db, 'since') === undefined) return false;
  const expired = seqAt(db, now - maxAgeMs - WARM_UP_MS);
  const expendable = seqAt(db, now - ALWAYS_KEPT_MS);
  return db.transaction('IMMEDIATE', () => {
    if (now - maxAgeMs > (getMark(db, 'since') ?? 0)) raiseMark(db, 'since', Math.floor(now - maxAgeMs));
    db.run("DELETE FROM gaps WHERE ended < (SELECT value FROM marks WHERE name = 'since')");
    dropOldWrites(db);
    dropOldIncidents(db);
    for (let step = 0; step < MOST_STEPS; step++) {
      const pruned = getMark(db, 'pruned') ?? 0;
      const isTooLarge = usedBytes(db) > maxBytes;
      const last = Math.min(pruned + CHANGES_PER_STEP, isTooLarge ? Math.max(expendable, expired) : expired);
      if (last <= pruned) return isTooLarge;
      dropUpTo(db, last, now);
    }
    return false;
  });
}

/** Some changes stay from before the window, since a past graph is built by replaying them. */
function dropUpTo(db: Sqlite, seq: number, now: number): void {
  const at = db.number('SELECT at FROM changes WHERE seq = ?', seq) ?? 0;
  db.run('DELETE FROM changes WHERE seq <= ?', seq);
  db.run('DELETE FROM items WHERE body IS NULL AND last_seq <= ?', seq);
  raiseMark(db, 'pruned', seq);
  raiseMark(db, 'since', at + Math.floor(Math.min(WARM_UP_MS, (now - at) / 4)));
  dropOldWrites(db);
}

function usedBytes(db: Sqlite): number {
  const pragma = (name: string): number => db.number(`PRAGMA ${name}`) ?? 0;
  return (pragma('page_count') - pragma('freelist_count')) * pragma('page_size');
}

/** Free pages are used again, so the file is made smaller only when it is over the limit. */
export function shrink(db: Sqlite, { maxBytes }: Retention): void {
  const excess = (db.number('PRAGMA page_count') ?? 0) - maxBytes / (db.number('PRAGMA page_size') ?? 1);
  if (excess > 0) db.all(`PRAGMA incremental_vacuum(${CHANGES_PER_STEP * MOST_STEPS})`);
}
