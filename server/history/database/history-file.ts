import { statSync } from 'node:fs';
import type { TargetedWrite } from '@/lib/analysis/audit/write';
import { COVERAGE_PREFIX } from '@/lib/k8s/changes/items';
import type { Incarnation } from '@/lib/k8s/scope';
import type { Coverage } from '@/lib/k8s/source-event';
import type { IncidentRecord } from '@/lib/views/timeline/incidents';
import {
  StoreError,
  type Entry,
  type FormerItem,
  type KeptGap,
  type RecentChanges,
  type Opened,
  type KindNamespace,
  type Retention,
  type StoredAlert,
} from '@/server/history/protocol';
import { watchesMore } from '@/server/history/watched-places';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { addWrites } from './audited-writes';
import { CoverageLog } from './coverage-log';
import { faultOf } from './faults';
import { openToRead, openToWrite, setAside } from './files';
import { FormerObjects } from './former-objects';
import { gapsIn } from './gaps';
import { saveIncidents } from './incidents';
import { getMark, seqAt, setMark } from './marks';
import { prune, shrink } from './retention';
import { HISTORY } from './schema';
import { unpack, type Blob, type Sqlite } from './sqlite';
import { WriteLock } from './write-lock';
import { Writer } from './writer';

/** One history, which one process writes and any number read. */
export class HistoryFile {
  private readonly lock?: WriteLock;
  private db?: Sqlite;
  private coverage?: CoverageLog;
  private former?: FormerObjects;
  private writer?: Writer;
  /** Of the file that is open only for reading. Its writer may set it aside and begin another. */
  private inode?: number;
  private damage?: string;

  constructor(
    private readonly path: string | undefined,
    private readonly redactor: Redactor,
  ) {
    this.lock = path === undefined ? undefined : new WriteLock(path);
  }

  /**
   * Takes the right to write if it is free, and claims it if `watched` goes beyond the writer's coverage. Call again
   * after any failure, and to see whether it has become free.
   */
  open(watched: readonly Coverage[]): Opened {
    const { path, lock } = this;
    this.writer = undefined;
    if (path === undefined || lock === undefined) return this.beginWriting();
    if (!lock.take()) {
      const opened = this.follow(path);
      lock.setClaim(this.db !== undefined && watchesMore(watched, this.read(writersCoverage)));
      return { ...opened, isClaiming: lock.isClaiming };
    }
    try {
      if (this.damage === undefined) return this.beginWriting();
    } catch (error) {
      if (faultOf(error).code !== 'damaged') throw error;
      this.damage = faultOf(error).message;
    }
    this.disconnect();
    const damage = { cause: this.damage, movedTo: setAside(path) };
    this.damage = undefined;
    return { ...this.beginWriting(), damage };
  }

  /** Gives up the right to write if another process has claimed it. */
  handOver(): boolean {
    if (!this.lock?.isClaimedByAnother()) return false;
    this.writer = undefined;
    this.lock.release();
    return true;
  }

  write(entries: readonly Entry[]): void {
    this.guarded(() => {
      if (this.damage !== undefined) throw new StoreError('damaged', this.damage);
      const { writer } = this;
      if (writer === undefined) throw new StoreError('failed', 'it is not open for writing');
      this.writer = undefined;
      writer.write(entries);
      this.writer = writer;
    });
  }

  addWrites(writes: readonly TargetedWrite[]): void {
    this.guarded(() => this.connected().transaction('IMMEDIATE', () => addWrites(this.connected(), writes)));
  }

  saveIncidents(open: readonly IncidentRecord[], now: number): IncidentRecord[] {
    if (this.writer === undefined) return [];
    return this.guarded(() =>
      this.connected().transaction('IMMEDIATE', () => saveIncidents(this.connected(), open, now)),
    );
  }

  saveAlerts(saved: readonly StoredAlert[], deleted: readonly string[]): void {
    if (this.writer === undefined) throw new StoreError('failed', 'it is not open for writing');
    const db = this.connected();
    this.guarded(() =>
      db.transaction('IMMEDIATE', () => {
        for (const key of deleted) db.run('DELETE FROM alerts WHERE key = ?', key);
        for (const { key, json } of saved) db.run('INSERT OR REPLACE INTO alerts VALUES (?, ?)', key, json);
      }),
    );
  }

  /** For a command, which never writes. False if there is no history that this version can read as it is. */
  openToRead(): boolean {
    if (this.path !== undefined) this.follow(this.path);
    return this.db !== undefined;
  }

  prune(retention: Retention, now: number): boolean {
    return this.guarded(() => {
      setMark(this.connected(), 'max-age', Math.floor(retention.maxAgeMs));
      const isOverLimit = prune(this.connected(), retention, now);
      shrink(this.connected(), retention);
      return isOverLimit;
    });
  }

  read<T>(work: (db: Sqlite) => T): T {
    return this.guarded(() => this.connected().transaction('DEFERRED', () => work(this.connected())));
  }

  /** The window, and the places that have entries after `seq`. */
  recentChanges(seq: number | undefined): RecentChanges {
    if (this.db === undefined) return { seq: 0, places: [] };
    return this.read((db) => {
      const sql = 'SELECT DISTINCT kind, namespace FROM changes NOT INDEXED WHERE seq > ? AND type IS NOT NULL';
      const places = seq === undefined ? [] : db.all<KindNamespace>(sql, seq);
      return { since: getMark(db, 'since'), watched: getMark(db, 'watched'), seq: seqAt(db), places };
    });
  }

  gaps(from: number, to: number): KeptGap[] {
    return this.read((db) => gapsIn(db, (this.coverage ??= new CoverageLog(db)), from, to));
  }

  formerItems(namespaces: readonly [string, Incarnation][]): FormerItem[] {
    return this.read((db) => namespaces.flatMap((each) => (this.former ??= new FormerObjects(db)).in(...each)));
  }

  close(): void {
    this.disconnect();
    this.lock?.release();
  }

  private beginWriting(): Opened {
    const isNew = this.db === undefined || this.inode !== undefined;
    if (isNew) {
      const db = openToWrite(this.path, HISTORY, this.redactor);
      this.disconnect();
      this.db = db;
    }
    // The cache may hold what a failed write has rolled back.
    this.coverage = new CoverageLog(this.connected());
    this.writer = new Writer(this.connected(), this.coverage);
    return { role: 'writer', isNew };
  }

  private follow(path: string): Opened {
    const inode = statSync(path, { throwIfNoEntry: false })?.ino;
    if (this.db && inode === this.inode) return { role: 'reader', isNew: false };
    this.disconnect();
    this.damage = undefined;
    this.db = openToRead(path, HISTORY);
    this.inode = this.db && inode;
    return { role: 'reader', isNew: true };
  }

  private connected(): Sqlite {
    if (this.db === undefined) throw new StoreError('failed', 'it is not open');
    return this.db;
  }

  private disconnect(): void {
    this.db?.close();
    this.db = this.writer = this.coverage = this.former = this.inode = undefined;
  }

  /** Damage is remembered, and the next `open` sets the file aside. */
  private guarded<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      const fault = faultOf(error);
      if (fault.code === 'damaged') this.damage = fault.message;
      throw fault;
    }
  }
}

function writersCoverage(db: Sqlite): Coverage[] {
  const sql = 'SELECT body FROM items WHERE key > ? AND key < ? AND body IS NOT NULL';
  const rows = db.all<{ body: Blob }>(sql, COVERAGE_PREFIX, `${COVERAGE_PREFIX}\u{10ffff}`);
  return rows.map(({ body }) => (unpack(body) as { coverage: Coverage }).coverage);
}
