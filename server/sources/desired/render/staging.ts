// kustomize and Helm run in a private folder that holds links to just the files that they may read.
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { formatDuration } from '@/lib/k8s/text';
import { RenderError } from './errors';
import { runProgram, TIMEOUT_MS, type ProgramOptions } from './run-program';
import { toolMessage } from './tool-message';

/** A checkout file, generated text, or text that replaces a checkout file. */
export type StagedFile = { file: string; text?: string } | { file?: undefined; text: string };
export type StagedFiles = Map<string, StagedFile>;

/** `args` takes the staging folder. */
export type Command = {
  program: string;
  args: (folder: string) => string[];
  env?: (folder: string) => Record<string, string>;
  input?: string;
};

/** The output of the first of the commands whose program is installed. Undefined if none is. */
export async function runStaged(
  files: StagedFiles,
  commands: readonly Command[],
  options: ProgramOptions,
): Promise<string | undefined> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'driftmap-render-')));
  try {
    for (const [path, staged] of files) stage(join(folder, path), staged);
    for (const { program, args, env, input } of commands) {
      try {
        const output = await runProgram(program, args(folder), {
          ...options,
          env: { ...options.env, ...env?.(folder) },
          input,
        });
        return output.toString();
      } catch (error) {
        const { code, killed, stderr } = error as { code?: unknown; killed?: boolean; stderr?: Buffer };
        if (code === 'ENOENT') continue;
        if (killed) {
          throw new RenderError(`${program} did not finish within ${formatDuration(options.timeoutMs ?? TIMEOUT_MS)}`);
        }
        const message = toolMessage(stderr?.toString() ?? '', folder, files);
        throw new RenderError(message === '' ? `${program} failed (${String(code)})` : `${program} says: ${message}`);
      }
    }
    return undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function stage(path: string, staged: StagedFile): void {
  mkdirSync(dirname(path), { recursive: true });
  if (staged.file === undefined || staged.text !== undefined) writeFileSync(path, staged.text ?? '');
  // Creating symlinks on Windows needs a privilege that few users have.
  else if (process.platform === 'win32') copyFileSync(staged.file, path);
  else symlinkSync(staged.file, path);
}
