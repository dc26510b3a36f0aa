import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { MAX_FILE_BYTES } from '@/server/platform/text/limits';

const TIMEOUT_MS = 120_000;

export type ProgramOptions = { env: NodeJS.ProcessEnv; signal: AbortSignal; cwd?: string };

/** Gives stdout. Rejects with an error that has `code` (ENOENT for a program that is not installed) and `stderr`. */
export async function runProgram(program: string, args: readonly string[], options: ProgramOptions): Promise<Buffer> {
  const running = promisify(execFile)(program, args, {
    ...options,
    encoding: 'buffer',
    maxBuffer: MAX_FILE_BYTES,
    timeout: TIMEOUT_MS,
  });
  running.child.stdin?.end();
  return (await running).stdout;
}
