import { basename, dirname, join, resolve, sep } from 'node:path';
import { unique } from '@/lib/k8s/collections';
import { isWithin } from '@/server/sources/desired/render/paths';
import { repositoryOf } from '@/server/sources/desired/render/repository-url';
import { runProgram, type ProgramOptions } from '@/server/sources/desired/render/run-program';

export type Checkout = {
  top: string;
  commit: string;
  /** `HEAD` when it is detached. */
  branch: string;
  /** Normalized by `repositoryOf`, so they hold no tokens. */
  remotes: string[];
  /** The files that differ from the commit, and the files and folders that Git ignores. */
  changed: string[];
  ignored: string[];
  /** The files that change when a commit is made or checked out, or a remote is added. */
  watched: string[];
};

/** Undefined outside a Git checkout, before its first commit, or without `git`. */
export async function checkoutAt(folder: string, options: ProgramOptions): Promise<Checkout | undefined> {
  // Reading must not lock the index, or run a program named in the checkout's Git config.
  const settings = [
    ['core.fsmonitor', 'false'],
    ['core.hooksPath', '/dev/null'],
  ];
  const git = async (...args: string[]): Promise<string> => {
    const env: NodeJS.ProcessEnv = { ...options.env, GIT_CONFIG_COUNT: String(settings.length) };
    for (const [index, [key, value]] of settings.entries()) {
      Object.assign(env, { [`GIT_CONFIG_KEY_${index}`]: key, [`GIT_CONFIG_VALUE_${index}`]: value });
    }
    const flags = ['--no-optional-locks', '-c', 'core.fsmonitor=false'];
    return (await runProgram('git', [...flags, ...args], { ...options, env, cwd: folder })).toString();
  };
  try {
    const [top = '', gitFolder = '', commit = '', branch = ''] = (
      await git('rev-parse', '--show-toplevel', '--absolute-git-dir', 'HEAD', '--abbrev-ref', 'HEAD')
    ).split('\n');
    // `git status` runs the clean filter of each file whose time has changed.
    const keys = (await git('config', '--list', '--name-only', '-z')).split('\0');
    for (const filter of unique(keys.flatMap((key) => /^filter\..*(?=\.)/s.exec(key) ?? []))) {
      settings.push([`${filter}.clean`, ''], [`${filter}.process`, ''], [`${filter}.required`, 'false']);
    }
    const flags = [
      '--porcelain',
      '-z',
      '--no-renames',
      '--untracked-files=all',
      '--ignored=matching',
      '--ignore-submodules=all',
    ];
    const status = (await git('status', ...flags)).split('\0').filter((entry) => entry !== '');
    const pathsOf = (entries: readonly string[]): string[] => entries.map((entry) => resolve(top, entry.slice(3)));
    const urls = (await git('remote', '-v')).split('\n').flatMap((line) => line.split(/\s/)[1] ?? []);
    return {
      top: resolve(top),
      commit,
      branch,
      remotes: unique(urls.map(repositoryOf)),
      changed: pathsOf(status.filter((entry) => !entry.startsWith('!!'))),
      ignored: pathsOf(status.filter((entry) => entry.startsWith('!!'))),
      watched: ['HEAD', join('logs', 'HEAD'), 'config'].map((name) => join(gitFolder, name)),
    };
  } catch {
    return undefined;
  }
}

/** Whether the file on disk differs from the commit, or is not in it. */
export function isUncommitted({ changed, ignored }: Checkout, file: string): boolean {
  const holds = (other: string): boolean => isWithin(file, other);
  return changed.some(holds) || (!isChartDependency(file) && ignored.some(holds));
}

/**
 * Hides what was never pushed, and so cannot be a release's input: `.git`, and ignored files such as keys and
 * kubeconfigs. `given` is the `--desired` folder, which an enclosing checkout may itself ignore.
 */
export function hiddenIn(checkout: Checkout | undefined, given: string): (real: string) => boolean {
  const ignored = (checkout?.ignored ?? []).filter((path) => !isWithin(given, path));
  return (real) =>
    real.split(sep).includes('.git') || (!isChartDependency(real) && ignored.some((path) => isWithin(real, path)));
}

/** `helm dependency build` creates these files, and most repositories ignore them in Git. */
function isChartDependency(path: string): boolean {
  return basename(path.endsWith('.tgz') ? dirname(path) : path) === 'charts';
}
