import type { TargetedWrite } from '@/lib/analysis/audit/write';
import type { Incarnation } from '@/lib/k8s/scope';
import type { Coverage } from '@/lib/k8s/source-event';
import type { IncidentRecord } from '@/lib/views/timeline/incidents';
import {
  StoreError,
  type Entry,
  type FormerItem,
  type KeptGap,
  type KindNamespace,
  type Opened,
  type RecentChanges,
  type Retention,
  type StoredAlert,
} from '@/server/history/protocol';
import { addWrites } from './audited-writes';
import { CoverageLog } from './coverage-log';
import { mapInTurn, type Database } from './database';
import { FormerObjects } from './former-objects';
import { gapsIn } from './gaps';
import { saveIncidents } from './incidents';
import { getMark, seqAt, setMark } from './marks';
import { prune } from './retention';
import { Writer } from './writer';

/** One history, which one process writes and any number read. A subclass connects, and holds the write lock. */
export abstract class HistoryDatabase {
  /** Set while this process holds the write lock, and its last write has not failed. */
  private writing?: { db: Database; writer: Writer };
  private caches?: { db: Database; coverage: CoverageLog; former: FormerObjects };

  /** Takes the write lock if it is free. Call again after any failure, and to see whether it has become free. */
  abstract open(watched: readonly Coverage[]): Promise<Opened>;

  /** For a command, which never writes. False if there is no history that this version can read as it is. */
  abstract openToRead(): Promise<boolean>;

  /** Releases the write lock if another process has requested it. */
  abstract handOver(): boolean;

  /** Undefined while there is no history to read. */
  protected abstract readable(): Promise<Database | undefined>;

  /** Runs work on the database, and may note how it failed. */
  protected guarded<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }

  async write(entries: readonly Entry[]): Promise<void> {
    const writing = this.requireWriting();
    this.writing = undefined;
    await this.guarded(() => writing.writer.write(entries));
    this.writing = writing;
  }

  addWrites(writes: readonly TargetedWrite[]): Promise<void> {
    return this.change((db) => addWrites(db, writes));
  }

  async saveIncidents(open: readonly IncidentRecord[], now: number): Promise<IncidentRecord[]> {
    return this.writing ? this.change((db) => saveIncidents(db, open, now)) : [];
  }

  saveAlerts(saved: readonly StoredAlert[], deleted: readonly string[]): Promise<void> {
    const latest = new Map(saved.map(({ key, json }) => [key, json]));
    return this.change(async (db) => {
      await db.run(`DELETE FROM alerts WHERE key ${db.dialect.inList}`, [...deleted, ...latest.keys()]);
      await db.insert('alerts (key, json)', [...latest]);
    });
  }

  async prune(retention: Retention, now: number): Promise<boolean> {
    const { db } = this.requireWriting();
    return this.guarded(async () => {
      await setMark(db, 'max-age', Math.floor(retention.maxAgeMs));
      return prune(db, retention, now);
    });
  }

  async read<T>(work: (db: Database) => Promise<T>): Promise<T> {
    const db = await this.readable();
    if (db === undefined) throw new StoreError('failed', 'it is not open');
    return this.guarded(() => db.transaction('read', () => work(db)));
  }

  /** The history window, and the kinds and namespaces that have timeline entries after `seq`. */
  async recentChanges(seq: number | undefined): Promise<RecentChanges> {
    if ((await this.readable()) === undefined) return { seq: 0, places: [] };
    return this.read(async (db) => {
      const sql = `SELECT DISTINCT kind, namespace FROM changes ${db.dialect.hint('NOT INDEXED')} WHERE seq > ? AND type IS NOT NULL`;
      const last = await seqAt(db);
      const places = seq === undefined || seq === last ? [] : await db.all<KindNamespace>(sql, seq);
      return { since: await getMark(db, 'since'), watched: await getMark(db, 'watched'), seq: last, places };
    });
  }

  gaps(from: number, to: number): Promise<KeptGap[]> {
    return this.read((db) => gapsIn(db, this.cachesOf(db).coverage, from, to));
  }

  formerItems(namespaces: readonly [string, Incarnation][]): Promise<FormerItem[]> {
    return this.read(async (db) =>
      (await mapInTurn(namespaces, (each) => this.cachesOf(db).former.in(...each))).flat(),
    );
  }

  /** All writes use `db`, so if the lock belongs to that connection, no write can outlive the lock. */
  protected async beginWriting(db: Database): Promise<void> {
    this.writing = { db, writer: await Writer.open(db) };
  }

  protected endWriting(): void {
    this.writing = undefined;
  }

  protected requireWriting(): { db: Database; writer: Writer } {
    if (this.writing === undefined) throw new StoreError('failed', 'it is not open for writing');
    return this.writing;
  }

  private async change<T>(work: (db: Database) => Promise<T>): Promise<T> {
    const { db } = this.requireWriting();
    return this.guarded(() => db.transaction('write', () => work(db)));
  }

  private cachesOf(db: Database): { coverage: CoverageLog; former: FormerObjects } {
    if (this.caches?.db !== db) this.caches = { db, coverage: new CoverageLog(db), former: new FormerObjects(db) };
    return this.caches;
  }
}
