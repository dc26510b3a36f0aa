import type { ChildProcess } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { waitUntil } from '@/lab/wait';
import type { Janitor } from './janitor';

const LOG_LINES_IN_ERRORS = 12;

/** A long-running program, with its log in the lab's folder. */
export class Daemon {
  private readonly name: string;
  private readonly logFile: string;
  private readonly child: ChildProcess;
  private readonly exited: Promise<unknown>;

  constructor(janitor: Janitor, folder: string, program: string, args: readonly string[]) {
    this.name = basename(program);
    this.logFile = join(folder, `${this.name}.log`);
    const log = openSync(this.logFile, 'a');
    try {
      // A bare environment keeps the user's proxy, ETCD_* and KUBECONFIG settings out.
      const { NODE_ENV, GOGC, GOMAXPROCS, GOMEMLIMIT } = process.env;
      const env = { HOME: folder, TMPDIR: folder, NODE_ENV, GOGC, GOMAXPROCS, GOMEMLIMIT };
      this.child = janitor.spawn(program, args, { cwd: folder, env, stdio: ['ignore', log, log] });
    } finally {
      closeSync(log);
    }
    this.exited = new Promise((resolve) => this.child.once('exit', resolve).once('error', resolve));
  }

  get running(): boolean {
    return this.child.pid !== undefined && this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Waits for `isReady`, which may throw while the program starts. Fails at once if the program exits. */
  async ready(isReady: () => Promise<boolean>): Promise<void> {
    try {
      await waitUntil(this.name, async () => !this.running || (await isReady().catch(() => false)));
    } catch (cause) {
      throw new Error(`${this.name} did not become ready. Its log ends:\n${this.logTail()}`, { cause });
    }
    if (!this.running) throw new Error(`${this.name} exited while starting. Its log ends:\n${this.logTail()}`);
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    this.child.kill(signal);
    await this.exited;
  }

  private logTail(): string {
    return readFileSync(this.logFile, 'utf8').trimEnd().split('\n').slice(-LOG_LINES_IN_ERRORS).join('\n');
  }
}
