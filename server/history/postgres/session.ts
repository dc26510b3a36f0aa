import type { Queries } from '@/server/history/database/database';
import { maskBaselines, maskHistory } from '@/server/history/database/masking';
import { HISTORY_TABLES } from '@/server/history/database/tables';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { Connection } from './connection';
import { migrate, useSchema } from './migrations';
import { PostgresDatabase } from './postgres-database';
import { HISTORY_STEPS } from './schema';

export const QUERY_MS = 15_000;
/** While the server is down, the calls that queue up behind one failed attempt share its error. */
const RECONNECT_MS = 1000;
const MASKED = {
  history: { mask: maskHistory, tables: 'items, changes, incidents' },
  baselines: { mask: maskBaselines, tables: 'parts' },
};

/** The connection to one history's schema, which is made again when it is lost. */
export class Session {
  private current?: { db: PostgresDatabase; isMigrated: boolean };
  private failure?: { error: unknown; at: number };

  constructor(
    readonly url: string,
    readonly schema: string,
    private readonly redactor: Redactor,
  ) {}

  /** Undefined until a writer has given the schema today's tables. */
  async existing(): Promise<PostgresDatabase | undefined> {
    const current = await this.connect();
    current.isMigrated ||= await useSchema(current.db.connection, this.schema, HISTORY_STEPS);
    return current.isMigrated ? current.db : undefined;
  }

  async migrated(): Promise<PostgresDatabase> {
    const current = await this.connect();
    if (!current.isMigrated) await migrate(current.db.connection, this.schema, HISTORY_STEPS);
    current.isMigrated = true;
    return current.db;
  }

  /** Masks what was stored under other rules than this process has. */
  async mask(db: PostgresDatabase, content: keyof typeof MASKED): Promise<void> {
    const { redactor } = this;
    const stored = await db.first<{ rules: string }>('SELECT rules FROM masking WHERE content = ?', content);
    if (stored?.rules === redactor.rules) return;
    await db.transaction('write', async () => {
      if (content === 'baselines') await lockBaselines(db);
      await MASKED[content].mask(db, redactor);
      const upsert = 'ON CONFLICT (content) DO UPDATE SET rules = excluded.rules';
      await db.insert('masking (content, rules)', [[content, redactor.rules]], upsert);
    });
    // The old versions of the rows are still in the tables' files.
    if (stored) await db.connection.query(`VACUUM FULL ${MASKED[content].tables}`, [], 0);
  }

  async close(): Promise<void> {
    await this.current?.db.connection.close();
  }

  private async connect(): Promise<NonNullable<Session['current']>> {
    if (this.current?.db.connection.isOpen) return this.current;
    if (this.failure && performance.now() - this.failure.at < RECONNECT_MS) throw this.failure.error;
    try {
      const db = new PostgresDatabase(await Connection.open(this.url, QUERY_MS));
      return (this.current = { db, isMigrated: false });
    } catch (error) {
      this.failure = { error, at: performance.now() };
      throw error;
    }
  }
}

export function writeLockOf(schema: string): string {
  return `history ${schema}`;
}

/** The lock lasts until the transaction ends, and does not block readers. */
export function lockBaselines(db: Queries): Promise<void> {
  return db.run('LOCK TABLE baselines IN EXCLUSIVE MODE');
}

/** Baselines and acceptances stay. The caller holds the write lock. */
export function deleteHistory(db: Queries): Promise<void> {
  return db.run(`TRUNCATE ${Object.keys(HISTORY_TABLES).join()}; UPDATE used SET bytes = 0`);
}
