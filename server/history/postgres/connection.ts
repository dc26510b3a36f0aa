import { createHash } from 'node:crypto';
import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kysely, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pLimit from 'p-limit';
import type { Client, QueryConfig, QueryResult } from 'pg';
import { errorMessage } from '@/lib/k8s/text';
import { StoreError } from '@/server/history/protocol';
import { encodeValue, parsersOver } from './values';

const CONNECT_MS = 3000;
const CLOSE_MS = 1000;
const HEARTBEAT_MS = 1500;
/**
 * The server ends a session that has been silent for 7 s, as that of a frozen process or a lost node is, and so frees its
 * locks. The queries are written to follow indexes. A new history has no statistics yet, and without them the planner would
 * scan whole tables.
 */
const SETTINGS = `SET idle_session_timeout = '7s'; SET idle_in_transaction_session_timeout = '7s';
  SET tcp_user_timeout = '7s'; SET tcp_keepalives_idle = 3; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 4;
  SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off`;

/** An advisory lock's number, as two positive integers. `pg_locks` shows them as `classid` and `objid`. */
export function lockKey(name: string): [number, number] {
  const hash = createHash('sha256').update(`driftmap ${name}`).digest();
  return [hash.readUInt32BE(0) >>> 1, hash.readUInt32BE(4) >>> 1];
}

/**
 * One PostgreSQL session. It never reconnects, because its advisory locks end with it, so no query can run after a lock
 * is lost. Every failure is a StoreError.
 */
export class Connection {
  private readonly oneAtATime = pLimit(1);
  private readonly heartbeat = setInterval(() => this.beat(), HEARTBEAT_MS).unref();
  private lost?: string;

  private constructor(
    private readonly client: Client,
    private readonly socket: Socket,
    private readonly timeoutMs: number,
  ) {
    client.on('error', (error) => this.drop(error));
  }

  /** The session is given up when a query takes longer than `timeoutMs`. */
  static async open(url: string, timeoutMs: number): Promise<Connection> {
    // Loaded here, so that a run without PostgreSQL does not pay for it.
    const { default: pg } = await import('pg');
    const socket = new Socket();
    let connection: Connection | undefined;
    try {
      const client = new pg.Client({
        connectionString: withVerifiedTls(url),
        fallback_application_name: 'driftmap',
        connectionTimeoutMillis: CONNECT_MS,
        stream: () => socket,
        types: parsersOver(pg.types),
      });
      await client.connect();
      connection = new Connection(client, socket, timeoutMs);
      await connection.query(SETTINGS);
      return connection;
    } catch (error) {
      connection?.drop(error);
      socket.destroy();
      const isOld = errorMessage(error).includes('idle_session_timeout');
      throw new StoreError('failed', isOld ? 'Driftmap needs PostgreSQL 14 or later' : causeOf(error));
    }
  }

  get isOpen(): boolean {
    return this.lost === undefined;
  }

  /** The address from which this machine reaches the server. */
  get localAddress(): string | undefined {
    return this.socket.localAddress;
  }

  /** A `timeoutMs` of 0 waits for as long as it takes. */
  query(text: string, values: readonly unknown[] = [], timeoutMs = this.timeoutMs): Promise<QueryResult> {
    return this.oneAtATime(async () => {
      if (this.lost !== undefined) throw new StoreError('failed', this.lost);
      try {
        const config = { text, values: values.map(encodeValue), query_timeout: timeoutMs };
        return await this.client.query(config as QueryConfig);
      } catch (error) {
        // After anything but the server's refusal of one statement, the state of the session is unknown.
        if ((error as { severity?: string }).severity !== 'ERROR') this.drop(error);
        throw new StoreError('failed', causeOf(error));
      }
    });
  }

  kysely<Tables>(): Kysely<Tables> {
    const client = { query: (text: string, values: unknown[]) => this.query(text, values), release: () => undefined };
    const pool = { connect: () => Promise.resolve(client as unknown as PostgresPoolClient), end: () => this.close() };
    return new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  }

  async tryLock(name: string): Promise<boolean> {
    return (await this.query('SELECT 1 WHERE pg_try_advisory_lock($1, $2)', lockKey(name))).rowCount === 1;
  }

  async unlock(name: string): Promise<void> {
    await this.query('SELECT pg_advisory_unlock($1, $2)', lockKey(name));
  }

  /** Returns a lookup from a lock's name to the backend PID that held it at the time of this call. */
  async lockHolders(): Promise<(name: string) => number | undefined> {
    const { rows } = await this.query(
      `SELECT classid, objid, pid FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND granted
       AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
    );
    const locks = rows as { classid: number; objid: number; pid: number }[];
    const holders = new Map(locks.map(({ classid, objid, pid }) => [[classid, objid].join(), pid]));
    return (name) => holders.get(lockKey(name).join());
  }

  /** Resolves once the server has released the locks, unless it does not answer. */
  async close(): Promise<void> {
    if (this.isOpen) await Promise.race([this.client.end(), sleep(CLOSE_MS, undefined, { ref: false })]);
    this.drop('the connection has been closed');
  }

  private beat(): void {
    if (this.oneAtATime.activeCount === 0) this.query('SELECT 1').catch(() => undefined);
  }

  private drop(cause: unknown): void {
    this.lost ??= causeOf(cause);
    clearInterval(this.heartbeat);
    this.socket.destroy();
  }
}

/** `pg` verifies the server in these modes too, but warns in each thread that its next version will not. */
function withVerifiedTls(url: string): string {
  if (url.includes('uselibpqcompat=true')) return url;
  return url.replace(/([?&]sslmode=)(prefer|require|verify-ca)\b/, '$1verify-full');
}

/** A host with several addresses fails with one error for each, and no message of its own. */
function causeOf(error: unknown): string {
  return errorMessage(error instanceof AggregateError ? error.errors[0] : error);
}
