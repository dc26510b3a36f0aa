import type { StoredAcceptance } from '@/lib/analysis/acceptances/acceptances';
import { hasEnded } from '@/lib/analysis/acceptances/settings';
import type { BaselineInfo } from '@/lib/analysis/drift/baselines/baseline';
import { unpackText, type Blob } from './blobs';
import type { Access, Queries } from './database';

/** Baselines and acceptances. Retention never touches them, and any process may write them. */
export abstract class BaselineDatabase {
  /** Reading creates nothing. */
  protected abstract exists(): Promise<boolean>;

  /** Runs the work in a transaction, and creates the tables if needed. Writers are serialized. */
  protected abstract use<T>(access: Access, work: (db: Queries) => Promise<T>): Promise<T>;

  /** Atomic. False if the name is taken and may not be replaced. */
  save({ name, at, objects }: BaselineInfo, parts: readonly Buffer[], mayReplace: boolean): Promise<boolean> {
    return this.use('write', async (db) => {
      if (!mayReplace && (await infoOf(db, name))) return false;
      await deleteBaseline(db, name);
      await db.run('INSERT INTO baselines VALUES (?, ?, ?)', name, Math.floor(at), objects);
      for (const [position, part] of parts.entries())
        await db.run('INSERT INTO parts VALUES (?, ?, ?)', name, position, part);
      return true;
    });
  }

  async list(): Promise<BaselineInfo[]> {
    return (await this.exists()) ? this.use('read', (db) => db.all('SELECT name, at, objects FROM baselines')) : [];
  }

  async part(name: string, position: number): Promise<{ info: BaselineInfo; events?: string } | undefined> {
    if (!(await this.exists())) return undefined;
    return this.use('read', async (db) => {
      const info = await infoOf(db, name);
      const sql = 'SELECT events FROM parts WHERE baseline = ? AND position = ?';
      const row = await db.first<{ events: Blob }>(sql, name, position);
      return info && { info, events: row && unpackText(row.events) };
    });
  }

  /** False if there is none of that name. */
  async delete(name: string): Promise<boolean> {
    if (!(await this.exists())) return false;
    return this.use('write', async (db) => {
      const isThere = (await infoOf(db, name)) !== undefined;
      await deleteBaseline(db, name);
      return isThere;
    });
  }

  saveAcceptance(acceptance: StoredAcceptance, now: number): Promise<void> {
    return this.use('write', async (db) => {
      const ended = (await acceptancesIn(db)).filter((each) => hasEnded(each, now));
      await deleteAcceptances(
        db,
        [acceptance, ...ended].map(({ finding }) => finding),
      );
      await db.run('INSERT INTO acceptances VALUES (?, ?)', acceptance.finding, JSON.stringify(acceptance));
    });
  }

  async acceptances(): Promise<StoredAcceptance[]> {
    return (await this.exists()) ? this.use('read', acceptancesIn) : [];
  }

  async deleteAcceptance(finding: string): Promise<void> {
    if (await this.exists()) await this.use('write', (db) => deleteAcceptances(db, [finding]));
  }
}

async function deleteBaseline(db: Queries, name: string): Promise<void> {
  await db.run('DELETE FROM parts WHERE baseline = ?', name);
  await db.run('DELETE FROM baselines WHERE name = ?', name);
}

function deleteAcceptances(db: Queries, findings: readonly string[]): Promise<void> {
  return db.run(`DELETE FROM acceptances WHERE finding ${db.dialect.inList}`, findings);
}

async function acceptancesIn(db: Queries): Promise<StoredAcceptance[]> {
  const rows = await db.all<{ json: string }>('SELECT json FROM acceptances ORDER BY finding');
  return rows.map(({ json }) => JSON.parse(json) as StoredAcceptance);
}

function infoOf(db: Queries, name: string): Promise<BaselineInfo | undefined> {
  return db.first('SELECT name, at, objects FROM baselines WHERE name = ?', name);
}
