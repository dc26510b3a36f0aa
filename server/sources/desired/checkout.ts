import { realpath } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import { runProgram, type ProgramOptions } from './run-program';

type Checkout = {
  commit: string;
  /** Whether a file, or anything in a folder, differs from the commit. */
  differs(path: string): Promise<boolean>;
  /** The files that change when a commit is made or checked out. */
  watched: string[];
};

/** Undefined outside a Git checkout, before its first commit, or without `git`. */
export async function checkoutAt(folder: string, options: ProgramOptions): Promise<Checkout | undefined> {
  // Reading must neither lock the index nor start a program that the checkout's settings name.
  const git = async (...args: string[]): Promise<string> =>
    (
      await runProgram('git', ['--no-optional-locks', '-c', 'core.fsmonitor=false', ...args], {
        ...options,
        cwd: folder,
      })
    ).toString();
  try {
    const [top = '', gitFolder = '', commit = ''] = (
      await git('rev-parse', '--show-toplevel', '--absolute-git-dir', 'HEAD')
    ).split('\n');
    const status = await git(
      'status',
      '--porcelain',
      '-z',
      '--no-renames',
      '--untracked-files=all',
      '--ignored=matching',
    );
    const changed = status.split('\0').flatMap((entry) => (entry ? [resolve(top, entry.slice(3))] : []));
    return {
      commit,
      watched: [join(gitFolder, 'HEAD'), join(gitFolder, 'logs', 'HEAD')],
      async differs(path) {
        const real = await realpath(path).catch(() => resolve(path));
        return changed.some((other) => isWithin(real, other) || isWithin(other, real));
      },
    };
  } catch {
    return undefined;
  }
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}
