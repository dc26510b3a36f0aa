import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '@/server/platform/package-root';

export type CliResult = { code: number; stdout: string; stderr: string };
type CliOptions = { input?: string | Buffer; env?: NodeJS.ProcessEnv; cwd?: string };

/** Node's arguments for running the built command, after the flags that the test runner asks for. */
export function cliArgs(args: readonly string[], script = join(packageRoot, 'dist', 'cli.js')): string[] {
  return [...(process.env.TEST_NODE_FLAGS?.split(' ') ?? []), script, ...args];
}

/** Runs the built command, with no kubeconfig unless the arguments or `env` name one. */
export function runCli(args: readonly string[], { input = '', env, cwd }: CliOptions = {}): Promise<CliResult> {
  const environment = { PATH: process.env.PATH, HOME: join(packageRoot, 'no-such-home'), ...env };
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      cliArgs(args),
      { env: environment as NodeJS.ProcessEnv, cwd, maxBuffer: 1 << 28 },
      (_, stdout, stderr) => resolve({ code: child.exitCode ?? -1, stdout, stderr }),
    );
    child.stdin?.end(input);
  });
}
