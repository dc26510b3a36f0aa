import { randomUUID } from 'node:crypto';
import { groupBy } from '@/lib/k8s/collections';
import type { Peer } from './channel';
import type { Candidate } from './placement';
import type { SharedSession } from './shared-database';

/**
 * Replicas share clusters only within one `installation`. `host` defaults to the local address of the database
 * connection.
 */
export type Announcement = Omit<Peer, 'host'> &
  Pick<Candidate, 'offers'> & { host?: string; installation: string; digestKeyId: string };
export type Replica = Peer & Candidate & { digestKeyId: string };

/** One database session's row in the list of replicas, and its cluster locks. Both end with the session. */
export class Membership {
  private constructor(
    readonly session: SharedSession,
    private readonly installation: string,
  ) {}

  static async join(session: SharedSession, own: Announcement): Promise<Membership> {
    const { connection, db } = session;
    const { installation, port, host = connection.localAddress ?? '' } = own;
    const lock = `replica ${randomUUID()}`;
    await connection.tryLock(lock);
    const more = { public_key: own.publicKey, digest_key_id: own.digestKeyId, clusters: JSON.stringify(own.offers) };
    await db
      .insertInto('replicas')
      .values({ lock, installation, host, port, ...more })
      .execute();
    return new Membership(session, installation);
  }

  /** The live replicas, oldest first. */
  async replicas(): Promise<Replica[]> {
    const { connection, db } = this.session;
    // Read the rows before the locks. A row is written after its lock is taken, so a row without a lock is from a dead
    // session.
    const rows = await db.selectFrom('replicas').selectAll().orderBy('id').execute();
    const holderOf = await connection.lockHolders();
    const ended = rows.filter(({ lock, pid }) => holderOf(lock) !== pid);
    if (ended.length > 0)
      await db
        .deleteFrom('replicas')
        .where(
          'id',
          'in',
          ended.map(({ id }) => id),
        )
        .execute();
    // A replica that has connected again is listed twice, until the server notices that its last session is dead.
    const alive = rows.filter((row) => row.installation === this.installation && !ended.includes(row));
    return [...groupBy(alive, (row) => row.public_key)].map(([publicKey, sessions]) => {
      const [{ host, port, digest_key_id: digestKeyId, clusters }] = sessions;
      const offers = JSON.parse(clusters) as string[];
      const holds = offers.filter((name) => sessions.some(({ pid }) => pid === holderOf(this.lockOf(name))));
      return { host, port, publicKey, digestKeyId, offers, holds };
    });
  }

  take(cluster: string): Promise<boolean> {
    return this.session.connection.tryLock(this.lockOf(cluster));
  }

  release(cluster: string): Promise<void> {
    return this.session.connection.unlock(this.lockOf(cluster));
  }

  private lockOf(cluster: string): string {
    return `cluster ${this.installation} ${cluster}`;
  }
}
