import type { Generated, Kysely } from 'kysely';
import { Connection } from '@/server/history/postgres/connection';
import { migrate, type Steps } from '@/server/history/postgres/migrations';

const SCHEMA = 'driftmap';
const STEPS: Steps = [
  `CREATE TABLE replicas (
     id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, lock text NOT NULL, pid integer NOT NULL DEFAULT pg_backend_pid(),
     installation text NOT NULL, host text NOT NULL, port integer NOT NULL, public_key text NOT NULL,
     digest_key_id text NOT NULL, clusters text NOT NULL
   );
   CREATE TABLE sign_ins (
     id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, kind text NOT NULL, key text NOT NULL UNIQUE, json text NOT NULL,
     expires bigint NOT NULL
   );
   CREATE INDEX ON sign_ins (kind, id);`,
];
const QUERY_MS = 5000;

/** A replica is alive while its session holds `lock`. `clusters` is a JSON array of the names that it offers. */
type ReplicaRow = {
  id: Generated<number>;
  lock: string;
  pid: Generated<number>;
  installation: string;
  host: string;
  port: number;
  public_key: string;
  digest_key_id: string;
  clusters: string;
};
type SignInRow = { id: Generated<number>; kind: string; key: string; json: string; expires: number };

export type SharedSession = { connection: Connection; db: Kysely<{ replicas: ReplicaRow; sign_ins: SignInRow }> };

/** The main thread's one connection, for the tables that all replicas share and for the locks on clusters. */
export class SharedDatabase {
  private latest?: SharedSession;

  constructor(private readonly url: string) {}

  /** Undefined while the database is down, so that no request waits for it. */
  get session(): SharedSession | undefined {
    return this.latest?.connection.isOpen ? this.latest : undefined;
  }

  /** Opens a new session if the last has ended. A new session holds no locks. */
  async connect(): Promise<SharedSession> {
    if (this.session) return this.session;
    const connection = await Connection.open(this.url, QUERY_MS);
    try {
      await migrate(connection, SCHEMA, STEPS);
    } catch (error) {
      await connection.close();
      throw error;
    }
    return (this.latest = { connection, db: connection.kysely() });
  }

  async close(): Promise<void> {
    await this.latest?.connection.close();
  }
}
