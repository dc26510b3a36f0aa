// Decides which process writes a history. Both locks are SQLite locks on empty files, so the operating system releases
// them even after a crash.
import { existsSync, statSync } from 'node:fs';
import { codeOf } from '@/server/platform/error-code';
import { createPrivately } from './files';
import { Sqlite } from './sqlite';

export const LOCK_SUFFIXES = { writer: '.lock', claim: '.claim' };

/**
 * The write lock. A reader that watches more than the writer requests it with a claim, and the writer then releases it.
 */
export class WriteLock {
  private held?: Sqlite;
  private claims?: Sqlite;
  private hasClaim = false;

  constructor(private readonly path: string) {}

  get isClaiming(): boolean {
    return this.hasClaim;
  }

  /** False while another process holds the lock, or has claimed it. */
  take(): boolean {
    if (this.held) return true;
    if (this.isClaimedByAnother()) return false;
    const path = this.path + LOCK_SUFFIXES.writer;
    createPrivately(path);
    const inodeOf = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.ino;
    const [inode, lock] = [inodeOf(), new Sqlite(path, 0)];
    try {
      // Retention deletes the lock file of an expired history, and a lock on a deleted file keeps nobody out.
      if (unlessBusy(lock, 'PRAGMA journal_mode = OFF; BEGIN IMMEDIATE') && inodeOf() === inode) this.held = lock;
    } finally {
      if (this.held === undefined) lock.close();
    }
    if (this.held) this.setClaim(false);
    return this.held !== undefined;
  }

  setClaim(isWanted: boolean): void {
    if (isWanted === this.hasClaim) return;
    if (isWanted) createPrivately(this.path + LOCK_SUFFIXES.claim);
    const sql = isWanted ? 'PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE' : 'COMMIT';
    this.hasClaim = unlessBusy(this.claimFile(), sql) && isWanted;
  }

  /** Probes with a shared lock, so that two processes that probe at once do not mistake each other for a claimant. */
  isClaimedByAnother(): boolean {
    if (this.hasClaim || !existsSync(this.path + LOCK_SUFFIXES.claim)) return false;
    return !unlessBusy(this.claimFile(), 'PRAGMA schema_version');
  }

  release(): void {
    this.held?.close();
    this.claims?.close();
    this.held = this.claims = undefined;
    this.hasClaim = false;
  }

  private claimFile(): Sqlite {
    return (this.claims ??= new Sqlite(this.path + LOCK_SUFFIXES.claim, 0));
  }
}

function unlessBusy(db: Sqlite, sql: string): boolean {
  try {
    db.exec(sql);
    return true;
  } catch (error) {
    if (codeOf(error) === 'SQLITE_BUSY') return false;
    throw error;
  }
}
