import { durationOf } from '@/lib/k8s/duration';
import { USUAL_MAX_AGE, WARM_UP_MS, type Retention } from '@/server/history/protocol';
import { dropOldWrites } from './audited-writes';
import type { Database, Queries } from './database';
import { dropOldIncidents } from './incidents';
import { getMark, lastWrittenAt, prunedSeq, raiseMark, seqAt, setMark } from './marks';

const CHANGES_PER_STEP = 100;
/** Pruning shares a thread with writing, so the work of one call is bounded. */
const MOST_STEPS = 100;
/** However small the limit, this much of the past stays. */
const ALWAYS_KEPT_MS = 60_000;

/** Drops the oldest changes. Returns true if the history that must be kept still exceeds the size limit. */
export async function prune(db: Database, { maxAgeMs, maxBytes }: Retention, now: number): Promise<boolean> {
  if ((await getMark(db, 'since')) === undefined) return false;
  const expired = await seqAt(db, now - maxAgeMs - WARM_UP_MS);
  const expendable = await seqAt(db, now - ALWAYS_KEPT_MS);
  return db.transaction('write', async () => {
    await raiseMark(db, 'since', Math.floor(now - maxAgeMs));
    await db.run("DELETE FROM gaps WHERE ended < (SELECT value FROM marks WHERE name = 'since')");
    await dropOldWrites(db);
    await dropOldIncidents(db);
    for (let step = 0; step < MOST_STEPS; step++) {
      const pruned = await prunedSeq(db);
      const isTooLarge = (await db.usedBytes()) > maxBytes;
      const last = Math.min(pruned + CHANGES_PER_STEP, isTooLarge ? Math.max(expendable, expired) : expired);
      if (last <= pruned) return isTooLarge;
      await dropChanges(db, pruned, last, now);
    }
    return false;
  });
}

/** Some changes stay from before the window, since a past graph is built by replaying them. */
async function dropChanges(db: Queries, after: number, upTo: number, now: number): Promise<void> {
  const at = (await db.number('SELECT at FROM changes WHERE seq = ?', upTo)) ?? 0;
  const dropped = 'FROM changes WHERE seq > ?1 AND seq <= ?2';
  await db.run(
    `DELETE FROM items WHERE body IS NULL AND last_seq <= ?2 AND id IN (SELECT item ${dropped})`,
    after,
    upTo,
  );
  await db.run(`DELETE ${dropped}`, after, upTo);
  await raiseMark(db, 'pruned', upTo);
  await raiseMark(db, 'since', at + Math.floor(Math.min(WARM_UP_MS, (now - at) / 4)));
  await dropOldWrites(db);
}

/**
 * For a history that no process has open. True if all of it has expired, and the caller is to delete it. `touchedAt`
 * dates a history that holds no time.
 */
export async function pruneToEnd(db: Database, givenAgeMs: number, now: number, touchedAt: number): Promise<boolean> {
  const maxAgeMs = await ageFor(db, givenAgeMs);
  if (((await lastWrittenAt(db)) ?? touchedAt) < now - maxAgeMs) return true;
  let pruned: number;
  do {
    pruned = await prunedSeq(db);
    await prune(db, { maxAgeMs, maxBytes: Infinity }, now);
  } while ((await prunedSeq(db)) !== pruned);
  return false;
}

/**
 * A history with a longer retention than the default keeps it, so that a run without `--history-max-age` cannot
 * truncate it. Without a `max-age` mark, the length of the window is used.
 */
async function ageFor(db: Queries, givenAgeMs: number): Promise<number> {
  const own =
    (await getMark(db, 'max-age')) ?? ((await getMark(db, 'watched')) ?? 0) - ((await getMark(db, 'since')) ?? 0);
  await setMark(db, 'max-age', own);
  return own > durationOf(USUAL_MAX_AGE) ? Math.max(own, givenAgeMs) : givenAgeMs;
}
