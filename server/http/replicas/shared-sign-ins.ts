import type { SignInStore, StoredSignIn } from '@/server/http/auth/sign-in-store';
import { StoreError } from '@/server/history/protocol';
import type { SharedDatabase, SharedSession } from './shared-database';

/** The most sessions, and the most attempts. Anyone can start an attempt, so their number needs a bound. */
const MOST_KEPT = 10_000;

export class SharedSignIns implements SignInStore {
  private seen?: string;

  constructor(private readonly database: SharedDatabase) {}

  async save(kind: 'session' | 'attempt', record: StoredSignIn): Promise<void> {
    const { db } = this;
    await db
      .insertInto('sign_ins')
      .values({ kind, ...record })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const newestDropped = db
      .selectFrom('sign_ins')
      .select('id')
      .where('kind', '=', kind)
      .orderBy('id', 'desc')
      .offset(MOST_KEPT)
      .limit(1);
    await db
      .deleteFrom('sign_ins')
      .where('kind', '=', kind)
      .where((row) => row('expires', '<', Date.now()).or('id', '<=', newestDropped))
      .execute();
  }

  async take(key: string): Promise<StoredSignIn | undefined> {
    return this.db
      .deleteFrom('sign_ins')
      .where('key', '=', key)
      .returning(['key', 'json', 'expires'])
      .executeTakeFirst();
  }

  async changedSessions(): Promise<StoredSignIn[] | undefined> {
    const sessions = this.db.selectFrom('sign_ins').where('kind', '=', 'session');
    // Rows are never updated and ids only rise, so each change moves the count or the sum.
    const version = JSON.stringify(
      await sessions.select(({ fn }) => [fn.countAll().as('count'), fn.sum('id').as('sum')]).execute(),
    );
    if (version === this.seen) return undefined;
    const records = await sessions.select(['key', 'json', 'expires']).orderBy('id').execute();
    this.seen = version;
    return records;
  }

  private get db(): SharedSession['db'] {
    const { session } = this.database;
    if (session === undefined) throw new StoreError('failed', 'the database is down');
    return session.db;
  }
}
