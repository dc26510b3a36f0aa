// Retention and masking for files that no process has open, such as those of a deleted cluster.
import { existsSync, rmSync, statSync } from 'node:fs';
import { durationOf } from '@/lib/k8s/duration';
import { USUAL_MAX_AGE } from '@/server/history/protocol';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { filesOf, openToWrite } from './files';
import { getMark, setMark } from './marks';
import { prune } from './retention';
import { BASELINES, HISTORY } from './schema';
import type { Sqlite } from './sqlite';
import { LOCK_SUFFIXES, WriteLock } from './write-lock';

/** Deletes the file once all of it has expired. Throws, and touches nothing, for one that is newer or damaged. */
export function pruneUnopened(path: string, redactor: Redactor, maxAgeMs: number, now: number): void {
  const lock = new WriteLock(path);
  try {
    if (!existsSync(path) || !lock.take() || !existsSync(path) || !pruneToEnd(path, redactor, maxAgeMs, now)) return;
    const locks = Object.values(LOCK_SUFFIXES).map((suffix) => path + suffix);
    for (const file of [...filesOf(path), ...locks]) rmSync(file, { force: true });
  } finally {
    lock.release();
  }
}

export function maskUnopenedBaselines(path: string, redactor: Redactor): void {
  if (existsSync(path)) openToWrite(path, BASELINES, redactor, { keepsRules: true }).close();
}

/** True if nothing is left to keep. */
function pruneToEnd(path: string, redactor: Redactor, givenAgeMs: number, now: number): boolean {
  const { mtimeMs } = statSync(path);
  const db = openToWrite(path, HISTORY, redactor, { keepsRules: true });
  try {
    const maxAgeMs = ageFor(db, givenAgeMs);
    const times = [getMark(db, 'watched'), db.number('SELECT max(at) FROM changes')].filter((at) => at !== undefined);
    if ((times.length > 0 ? Math.max(...times) : mtimeMs) < now - maxAgeMs) return true;
    let pruned: number | undefined;
    do {
      pruned = getMark(db, 'pruned');
      prune(db, { maxAgeMs, maxBytes: Infinity }, now);
    } while (getMark(db, 'pruned') !== pruned);
    db.all('PRAGMA incremental_vacuum');
    db.all('PRAGMA wal_checkpoint(TRUNCATE)');
    return false;
  } finally {
    db.close();
  }
}

/**
 * A history that was given more than the usual age keeps it, so that a run without the flag cannot cut it short. A file
 * that does not record its age shows it by the length of its window.
 */
function ageFor(db: Sqlite, givenAgeMs: number): number {
  const own = getMark(db, 'max-age') ?? (getMark(db, 'watched') ?? 0) - (getMark(db, 'since') ?? 0);
  setMark(db, 'max-age', own);
  return own > durationOf(USUAL_MAX_AGE) ? Math.max(own, givenAgeMs) : givenAgeMs;
}
