import { statSync } from 'node:fs';
import { COVERAGE_PREFIX } from '@/lib/k8s/changes/items';
import type { Coverage } from '@/lib/k8s/source-event';
import { unpack, type Blob } from '@/server/history/database/blobs';
import { keyRange, type Queries } from '@/server/history/database/database';
import { faultOf } from '@/server/history/database/faults';
import { HistoryDatabase } from '@/server/history/database/history-database';
import { StoreError, type Entry, type Opened, type Retention } from '@/server/history/protocol';
import { watchesMore } from '@/server/history/watched-places';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { openToRead, openToWrite, setAside } from './files';
import { HISTORY } from './schema';
import type { SqliteDatabase } from './sqlite-database';
import { WriteLock } from './write-lock';

const PAGES_PER_SHRINK = 10_000;

/** A history in a SQLite file, or without a path in memory. */
export class HistoryFile extends HistoryDatabase {
  private readonly lock?: WriteLock;
  private db?: SqliteDatabase;
  /** The inode of a file that is open read-only, to detect when its writer replaces it. */
  private inode?: number;
  private damage?: string;

  constructor(
    private readonly path: string | undefined,
    private readonly redactor: Redactor,
  ) {
    super();
    this.lock = path === undefined ? undefined : new WriteLock(path);
  }

  /** If another process holds the write lock, requests it when `watched` covers more than that writer does. */
  async open(watched: readonly Coverage[]): Promise<Opened> {
    const { path, lock } = this;
    this.endWriting();
    if (path === undefined || lock === undefined) return this.openToWrite();
    if (!lock.take()) {
      const opened = await this.follow(path);
      lock.setClaim(this.db !== undefined && watchesMore(watched, await this.read(writersCoverage)));
      return { ...opened, isClaiming: lock.isClaiming };
    }
    try {
      if (this.damage === undefined) return await this.openToWrite();
    } catch (error) {
      if (faultOf(error).code !== 'damaged') throw error;
      this.damage = faultOf(error).message;
    }
    this.disconnect();
    const damage = { cause: this.damage, movedTo: setAside(path) };
    this.damage = undefined;
    return { ...(await this.openToWrite()), damage };
  }

  handOver(): boolean {
    if (!this.lock?.isClaimedByAnother()) return false;
    this.endWriting();
    this.lock.release();
    return true;
  }

  async openToRead(): Promise<boolean> {
    if (this.path !== undefined) await this.follow(this.path);
    return this.db !== undefined;
  }

  override async write(entries: readonly Entry[]): Promise<void> {
    if (this.damage !== undefined) throw new StoreError('damaged', this.damage);
    await super.write(entries);
  }

  /** Free pages are used again, so the file is made smaller only when it is over the limit. */
  override async prune(retention: Retention, now: number): Promise<boolean> {
    const isOverLimit = await super.prune(retention, now);
    const { db } = this.requireWriting();
    await this.guarded(async () => {
      const bytes = ((await db.number('PRAGMA page_count')) ?? 0) * ((await db.number('PRAGMA page_size')) ?? 0);
      if (bytes > retention.maxBytes) await db.all(`PRAGMA incremental_vacuum(${PAGES_PER_SHRINK})`);
    });
    return isOverLimit;
  }

  /** Holds a read transaction for an export, so that all its calls see one state until the file is closed. */
  snapshot(): SqliteDatabase {
    const { db } = this;
    if (db === undefined) throw new StoreError('failed', 'an older Driftmap is writing it, and must be stopped first');
    if (!db.sqlite.isInTransaction) db.sqlite.exec('BEGIN DEFERRED');
    return db;
  }

  close(): void {
    this.disconnect();
    this.lock?.release();
  }

  protected readable(): Promise<SqliteDatabase | undefined> {
    return Promise.resolve(this.db);
  }

  /** Damage is remembered, and the next `open` sets the file aside. */
  protected override async guarded<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const fault = faultOf(error);
      if (fault.code === 'damaged') this.damage = fault.message;
      throw fault;
    }
  }

  private async openToWrite(): Promise<Opened> {
    const kept = this.inode === undefined ? this.db : undefined;
    const db = kept ?? (await openToWrite(this.path, HISTORY, this.redactor));
    if (db !== kept) this.disconnect();
    this.db = db;
    await this.beginWriting(db);
    return { role: 'writer', isNew: db !== kept };
  }

  private async follow(path: string): Promise<Opened> {
    const inode = statSync(path, { throwIfNoEntry: false })?.ino;
    if (this.db && inode === this.inode) return { role: 'reader', isNew: false };
    this.disconnect();
    this.damage = undefined;
    this.db = await openToRead(path, HISTORY);
    this.inode = this.db && inode;
    return { role: 'reader', isNew: true };
  }

  private disconnect(): void {
    this.endWriting();
    this.db?.sqlite.close();
    this.db = this.inode = undefined;
  }
}

async function writersCoverage(db: Queries): Promise<Coverage[]> {
  const sql = 'SELECT body FROM items WHERE key > ? AND key < ? AND body IS NOT NULL';
  const rows = await db.all<{ body: Blob }>(sql, ...keyRange(COVERAGE_PREFIX));
  return rows.map(({ body }) => (unpack(body) as { coverage: Coverage }).coverage);
}
