import { randomBytes } from 'node:crypto';
import { chownSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { freePort } from '@/lab/control-plane/ports';
import { Daemon } from '@/lab/process/daemon';
import { Janitor } from '@/lab/process/janitor';
import { run } from '@/lab/process/run';
import { findPostgres, IS_ROOT } from './programs';

const NOBODY = 65_534;

export type Postgres = {
  /** Of a user who owns the database, and is no superuser. */
  url: string;
  password: string;
  /** As the superuser, in the same database. */
  query<Row>(sql: string, values?: unknown[]): Promise<Row[]>;
  /** Ends the server at once, as a crash would. Its data stays. */
  kill(): Promise<void>;
  start(): Promise<void>;
  stop(): Promise<void>;
};

/** Starts a real server on loopback. Nothing of it outlives `stop()` or this process. Only `isDurable` waits for the disk. */
export async function startPostgres({ isDurable = false } = {}): Promise<Postgres> {
  const programs = await findPostgres();
  const folder = mkdtempSync(join(tmpdir(), 'driftmap-postgres-'));
  const janitor = new Janitor(folder);
  const [data, passwordFile, port] = [join(folder, 'data'), join(folder, 'password'), await freePort()];
  const password = randomBytes(16).toString('hex');
  const urlFor = (user: string, database: string): string =>
    `postgres://${user}:${password}@127.0.0.1:${port}/${database}`;
  const command = (program: string, ...args: string[]): [string, string[]] =>
    IS_ROOT
      ? ['setpriv', [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups', join(programs, program), ...args]]
      : [join(programs, program), args];
  const settings = [
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'dynamic_shared_memory_type=mmap',
    `fsync=${isDurable}`,
  ];
  const asAdmin = (sql: string): Promise<unknown[]> => queryAt(urlFor('admin', 'postgres'), sql);

  let server: Daemon | undefined;
  const start = async (): Promise<void> => {
    server = new Daemon(
      janitor,
      folder,
      ...command('postgres', '-D', data, '-p', String(port), ...settings.flatMap((each) => ['-c', each])),
    );
    await server.ready(async () => (await asAdmin('SELECT 1')).length === 1);
  };
  const kill = async (): Promise<void> => server?.kill('SIGQUIT');
  const stop = (): Promise<void> => kill().then(() => janitor.dismiss());
  try {
    writeFileSync(passwordFile, password);
    if (IS_ROOT) chownSync(folder, NOBODY, NOBODY);
    const flags = [
      '--username=admin',
      `--pwfile=${passwordFile}`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      '--locale=C',
      '--no-sync',
    ];
    await run(janitor, ...command('initdb', '-D', data, ...flags), { cwd: folder });
    await start();
    await asAdmin(`CREATE ROLE driftmap LOGIN PASSWORD '${password}'`);
    await asAdmin('CREATE DATABASE driftmap OWNER driftmap');
  } catch (error) {
    await stop();
    throw error;
  }
  const query: Postgres['query'] = (sql, values) => queryAt(urlFor('admin', 'driftmap'), sql, values);
  return { url: urlFor('driftmap', 'driftmap'), password, query, kill, start, stop };
}

export async function queryAt<Row>(url: string, sql: string, values?: unknown[]): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows as Row[];
  } finally {
    await client.end();
  }
}
