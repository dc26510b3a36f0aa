import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { waitUntil } from '@/lab/wait';
import { cliArgs } from '@/server/cli/testing/run-cli';

/** Short, since the benchmark counts this wait in the time to the first screen. */
const LINK_POLL_MS = 10;

export type Dashboard = {
  url: string;
  /** As printed. Off Linux it carries the key, which a browser needs once. */
  link: string;
  dataDir: string;
  pid(): number | undefined;
  /** All that it has printed, on stdout and stderr. */
  output(): string;
  json<T>(path: string): Promise<T>;
  signal(signal: NodeJS.Signals): void;
  /** Ends the process and gives its exit code. Its data folder stays, for `start`. */
  kill(signal?: NodeJS.Signals): Promise<number | null>;
  /** Starts it again on the same port. */
  start(): Promise<void>;
  stop(): Promise<void>;
};

type Options = {
  env?: Record<string, string>;
  /** False for a source that never gets ready. */
  ready?: boolean;
  /** The script to run, in place of this checkout's. */
  command?: string;
  /** The Node that runs it, in place of this process's. */
  node?: string;
};

/** Runs the built dashboard on a free port, with a home and a data folder of its own. */
export async function startDashboard(args: string[], options: Options = {}): Promise<Dashboard> {
  const { env, ready = true, node = process.execPath, command } = options;
  const home = mkdtempSync(join(tmpdir(), 'driftmap-e2e-'));
  const dataDir = join(home, 'data');
  let output = '';
  let [url, link] = ['', ''];
  let running: { child: ChildProcess; closed: Promise<unknown> };
  const kill: Dashboard['kill'] = async (signal = 'SIGTERM') => {
    running.child.kill(signal);
    await running.closed;
    return running.child.exitCode;
  };

  const start = async () => {
    const port = url === '' ? '0' : new URL(url).port;
    const flags = ['--no-open', '--port', port, '--data-dir', dataDir, ...args];
    const child = spawn(node, cliArgs(flags, command), {
      cwd: home,
      env: { NODE_ENV: 'production', PATH: process.env.PATH, HOME: home, USERPROFILE: home, ...env },
    });
    const from = output.length;
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += String(chunk)));
    running = { child, closed: once(child, 'close') };
    const isUp = (): boolean => {
      if (child.exitCode !== null) throw new Error(`The dashboard exited:\n${output}`);
      const printed = /Driftmap is at (\S+)/.exec(output.slice(from))?.[1];
      link = printed ?? link;
      url = link && new URL(link).origin;
      return printed !== undefined;
    };
    await waitUntil('the dashboard', isUp, LINK_POLL_MS);
    if (ready) await waitUntil('its first sync', async () => isUp() && (await fetch(`${url}/readyz`)).ok);
  };
  await start();
  const key = new URL(link).searchParams.get('key');
  const headers = key === null ? undefined : { authorization: `Bearer ${key}` };
  return {
    url,
    link,
    dataDir,
    start,
    pid: () => running.child.pid,
    output: () => output,
    json: async <T>(path: string) => (await (await fetch(url + path, { headers })).json()) as T,
    signal: (signal) => void running.child.kill(signal),
    kill,
    async stop() {
      await kill();
      rmSync(home, { recursive: true, force: true });
    },
  };
}
