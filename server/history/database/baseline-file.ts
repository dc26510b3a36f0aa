import { existsSync } from 'node:fs';
import type { StoredAcceptance } from '@/lib/analysis/acceptances/acceptances';
import { hasEnded } from '@/lib/analysis/acceptances/settings';
import type { BaselineInfo } from '@/lib/analysis/drift/baselines/baseline';
import { StoreError } from '@/server/history/protocol';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { faultOf } from './faults';
import { openToWrite, setAside } from './files';
import { BASELINES } from './schema';
import { unpackText, type Blob, type Sqlite } from './sqlite';

const DELETE_ACCEPTANCE = 'DELETE FROM acceptances WHERE finding = ?';

/**
 * Baselines and acceptances have a file of their own, so that neither retention nor damage to the history touches them, and any process
 * can write one without holding up the dashboard.
 */
export class BaselineFile {
  private db?: Sqlite;

  constructor(
    private readonly path: string | undefined,
    private readonly redactor: Redactor,
  ) {}

  /** Whole or not at all. False if the name is taken and may not be replaced. */
  save({ name, at, objects }: BaselineInfo, parts: readonly Buffer[], mayReplace: boolean): boolean {
    return this.use('IMMEDIATE', (db) => {
      if (!mayReplace && infoOf(db, name)) return false;
      db.run('DELETE FROM parts WHERE baseline = ?', name);
      db.run('INSERT OR REPLACE INTO baselines VALUES (?, ?, ?)', name, Math.floor(at), objects);
      for (const [position, part] of parts.entries())
        db.run('INSERT INTO parts VALUES (?, ?, ?)', name, position, part);
      return true;
    });
  }

  list(): BaselineInfo[] {
    if (this.isAbsent()) return [];
    return this.use('DEFERRED', (db) => db.all('SELECT name, at, objects FROM baselines'));
  }

  part(name: string, position: number): { info: BaselineInfo; events?: string } | undefined {
    if (this.isAbsent()) return undefined;
    return this.use('DEFERRED', (db) => {
      const info = infoOf(db, name);
      const sql = 'SELECT events FROM parts WHERE baseline = ? AND position = ?';
      const row = db.first<{ events: Blob }>(sql, name, position);
      return info && { info, events: row && unpackText(row.events) };
    });
  }

  /** False if there is none of that name. */
  delete(name: string): boolean {
    if (this.isAbsent()) return false;
    return this.use('IMMEDIATE', (db) => {
      const isThere = infoOf(db, name) !== undefined;
      db.run('DELETE FROM parts WHERE baseline = ?', name);
      db.run('DELETE FROM baselines WHERE name = ?', name);
      db.all('PRAGMA incremental_vacuum');
      return isThere;
    });
  }

  saveAcceptance(acceptance: StoredAcceptance, now: number): void {
    this.use('IMMEDIATE', (db) => {
      for (const { finding } of acceptancesIn(db).filter((each) => hasEnded(each, now)))
        db.run(DELETE_ACCEPTANCE, finding);
      db.run('INSERT OR REPLACE INTO acceptances VALUES (?, ?)', acceptance.finding, JSON.stringify(acceptance));
    });
  }

  acceptances(): StoredAcceptance[] {
    return this.isAbsent() ? [] : this.use('DEFERRED', acceptancesIn);
  }

  deleteAcceptance(finding: string): void {
    if (!this.isAbsent()) this.use('IMMEDIATE', (db) => db.run(DELETE_ACCEPTANCE, finding));
  }

  close(): void {
    this.db?.close();
    this.db = undefined;
  }

  private isAbsent(): boolean {
    return this.path !== undefined && !existsSync(this.path);
  }

  private use<T>(mode: 'DEFERRED' | 'IMMEDIATE', work: (db: Sqlite) => T): T {
    try {
      const db = (this.db ??= openToWrite(this.path, BASELINES, this.redactor));
      return db.transaction(mode, () => work(db));
    } catch (error) {
      const fault = faultOf(error);
      if (fault.code !== 'damaged' || this.path === undefined) throw fault;
      this.close();
      throw new StoreError('damaged', `${fault.message}; the file is now ${setAside(this.path)}`);
    }
  }
}

function acceptancesIn(db: Sqlite): StoredAcceptance[] {
  const rows = db.all<{ json: string }>('SELECT json FROM acceptances ORDER BY finding');
  return rows.map(({ json }) => JSON.parse(json) as StoredAcceptance);
}

function infoOf(db: Sqlite, name: string): BaselineInfo | undefined {
  return db.first('SELECT name, at, objects FROM baselines WHERE name = ?', name);
}
