// Retention and masking for files that no process has open, such as those of a deleted cluster.
import { existsSync, rmSync, statSync } from 'node:fs';
import { pruneToEnd } from '@/server/history/database/retention';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { filesOf, openToWrite } from './files';
import { BASELINES, HISTORY } from './schema';
import { LOCK_SUFFIXES, WriteLock } from './write-lock';

/** Deletes the file once all of it has expired. Throws, and touches nothing, for one that is newer or damaged. */
export async function pruneUnopened(path: string, redactor: Redactor, maxAgeMs: number, now: number): Promise<void> {
  const lock = new WriteLock(path);
  try {
    if (!existsSync(path) || !lock.take() || !existsSync(path) || !(await pruneFile(path, redactor, maxAgeMs, now)))
      return;
    const locks = Object.values(LOCK_SUFFIXES).map((suffix) => path + suffix);
    for (const file of [...filesOf(path), ...locks]) rmSync(file, { force: true });
  } finally {
    lock.release();
  }
}

export async function maskUnopenedBaselines(path: string, redactor: Redactor): Promise<void> {
  if (existsSync(path)) (await openToWrite(path, BASELINES, redactor, { keepsRules: true })).sqlite.close();
}

/** True if nothing is left to keep. */
async function pruneFile(path: string, redactor: Redactor, maxAgeMs: number, now: number): Promise<boolean> {
  const { mtimeMs } = statSync(path);
  const db = await openToWrite(path, HISTORY, redactor, { keepsRules: true });
  try {
    if (await pruneToEnd(db, maxAgeMs, now, mtimeMs)) return true;
    await db.all('PRAGMA incremental_vacuum');
    await db.all('PRAGMA wal_checkpoint(TRUNCATE)');
    return false;
  } finally {
    db.sqlite.close();
  }
}
