import { once } from 'node:events';
import { basename } from 'node:path';
import type { Janitor } from './janitor';

interface RunOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
  cwd?: string;
}

/** Runs a program to its end and gives its output. A failure carries what the program said. */
export async function run(
  janitor: Janitor,
  program: string,
  args: readonly string[],
  { input, env, cwd }: RunOptions = {},
): Promise<string> {
  const child = janitor.spawn(program, args, { env, cwd, stdio: ['pipe', 'pipe', 'pipe'] });
  let stdout = '';
  let stderr = '';
  child.stdout?.setEncoding('utf8').on('data', (text: string) => (stdout += text));
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  // A program may exit without reading its input; its exit code tells the story.
  child.stdin?.on('error', () => undefined).end(input);
  await once(child, 'close');
  if (child.exitCode === 0) return stdout;
  const message = `${basename(program)} ${args.join(' ')} failed: ${(stderr || stdout).trim()}`;
  throw Object.assign(new Error(message), { exitCode: child.exitCode, stdout, stderr });
}
