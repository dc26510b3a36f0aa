import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { MAX_FILE_BYTES } from '@/server/platform/text/limits';

export const TIMEOUT_MS = 60_000;

export type ProgramOptions = { env: NodeJS.ProcessEnv; signal: AbortSignal; timeoutMs?: number };

/**
 * Resolves with stdout. Rejects with an error that has `code` (ENOENT if the program is not installed), `stderr`, and
 * `killed` after a timeout. Any Git process that the program starts is blocked from reaching a remote.
 */
export async function runProgram(
  program: string,
  args: readonly string[],
  { env, signal, timeoutMs = TIMEOUT_MS, cwd, input }: ProgramOptions & { cwd?: string; input?: string },
): Promise<Buffer> {
  const running = promisify(execFile)(program, args, {
    env: { ...env, GIT_ALLOW_PROTOCOL: 'none', GIT_NO_LAZY_FETCH: '1' },
    signal,
    cwd,
    encoding: 'buffer',
    maxBuffer: MAX_FILE_BYTES,
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
  });
  // A program that fails early closes its input, and its exit status tells why.
  running.child.stdin?.on('error', () => undefined).end(input);
  return (await running).stdout;
}
