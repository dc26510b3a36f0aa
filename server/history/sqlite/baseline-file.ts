import { existsSync } from 'node:fs';
import { BaselineDatabase } from '@/server/history/database/baseline-database';
import type { Access, Queries } from '@/server/history/database/database';
import { faultOf } from '@/server/history/database/faults';
import { StoreError } from '@/server/history/protocol';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { openToWrite, setAside } from './files';
import { BASELINES } from './schema';
import type { SqliteDatabase } from './sqlite-database';

/** Baselines have their own file, so that a corrupt history does not affect them and saving one blocks no dashboard. */
export class BaselineFile extends BaselineDatabase {
  private db?: SqliteDatabase;

  constructor(
    private readonly path: string | undefined,
    private readonly redactor: Redactor,
  ) {
    super();
  }

  override async delete(name: string): Promise<boolean> {
    const wasThere = await super.delete(name);
    if (wasThere) await this.use('write', (db) => db.all('PRAGMA incremental_vacuum'));
    return wasThere;
  }

  close(): void {
    this.db?.sqlite.close();
    this.db = undefined;
  }

  protected exists(): Promise<boolean> {
    return Promise.resolve(this.path === undefined || existsSync(this.path));
  }

  protected async use<T>(access: Access, work: (db: Queries) => Promise<T>): Promise<T> {
    try {
      const db = (this.db ??= await openToWrite(this.path, BASELINES, this.redactor));
      return await db.transaction(access, () => work(db));
    } catch (error) {
      const fault = faultOf(error);
      if (fault.code !== 'damaged' || this.path === undefined) throw fault;
      this.close();
      throw new StoreError('damaged', `${fault.message}; the file is now ${setAside(this.path)}`);
    }
  }
}
