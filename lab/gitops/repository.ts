import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Lab } from '@/lab/lab';

/** Keeps the user's hooks, signing and name out of it. */
const GIT_ENV = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
const AUTHOR = ['-c', 'user.name=Lab', '-c', 'user.email=lab@example.com'];

/** A git checkout in the lab's folder. The stand-ins read it where the real tools would fetch `url`. */
export class Repository {
  readonly branch = 'main';
  /** The last commit. */
  head = '';

  private constructor(
    private readonly lab: Lab,
    readonly url: string,
    readonly folder: string,
  ) {}

  /** It has no commit yet. It holds a copy of the folder `from`, if that is given. */
  static async create(lab: Lab, url: string, from?: string): Promise<Repository> {
    const repository = new Repository(lab, url, await mkdtemp(join(lab.folder, 'checkout-')));
    if (from !== undefined) await cp(from, repository.folder, { recursive: true });
    await repository.git('init', '--quiet', `--initial-branch=${repository.branch}`);
    await repository.git('remote', 'add', 'origin', url);
    return repository;
  }

  /** Writes the files, deletes those that are null, and commits everything. */
  async commit(files: Record<string, string | null> = {}): Promise<string> {
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.folder, name);
      await mkdir(dirname(path), { recursive: true });
      await (content === null ? rm(path) : writeFile(path, content));
    }
    await this.git('add', '--all');
    await this.git(...AUTHOR, 'commit', '--quiet', '--message=Change the manifests');
    return (this.head = (await this.git('rev-parse', 'HEAD')).trim());
  }

  /** A new folder with the committed files, which a tool may edit as it renders. */
  async export(): Promise<string> {
    const folder = await mkdtemp(join(this.lab.folder, 'export-'));
    await this.git('checkout-index', '--all', `--prefix=${folder}/`);
    return folder;
  }

  private git(...args: string[]): Promise<string> {
    return this.lab.run('git', ['-C', this.folder, ...args], { env: GIT_ENV });
  }
}
