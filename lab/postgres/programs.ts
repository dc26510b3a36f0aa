import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { findConda, installFromCondaForge } from '@/lab/binaries/conda';
import { Janitor } from '@/lab/process/janitor';

const OLDEST = 14;
const DEBIAN = '/usr/lib/postgresql';
export const IS_ROOT = process.getuid?.() === 0;
/** PostgreSQL refuses to run as root, and another user cannot read root's home. */
const CONDA_PREFIX = join(IS_ROOT ? '/var/cache/driftmap' : envPaths('driftmap', { suffix: '' }).cache, 'postgresql');

/** The folder of `initdb` and `postgres`. They are installed if need be: Debian's as root, or else conda-forge's. */
export async function findPostgres(): Promise<string> {
  if (installed() === undefined && IS_ROOT && existsSync('/etc/debian_version')) installFromDebian();
  const conda = findConda(process.env.PATH);
  if (installed() === undefined && conda) await installWith(conda);
  const folder = installed();
  if (folder !== undefined) return folder;
  throw new Error(
    `The tests need PostgreSQL ${OLDEST} or later. Install it with initdb on PATH, or install micromamba.`,
  );
}

function installed(): string | undefined {
  const debian = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : [];
  return [...(process.env.PATH ?? '').split(delimiter), ...debian, join(CONDA_PREFIX, 'bin')]
    .filter((folder) => existsSync(join(folder, 'initdb')))
    .map((folder) => dirname(realpathSync(join(folder, 'initdb'))))
    .find((folder) => existsSync(join(folder, 'postgres')) && majorOf(join(folder, 'postgres')) >= OLDEST);
}

function majorOf(postgres: string): number {
  return Number(/\d+/.exec(execFileSync(postgres, ['--version'], { encoding: 'utf8' }))?.[0]);
}

function installFromDebian(): void {
  console.error("Installing Debian's PostgreSQL for the tests (once).");
  const script = 'apt-get update -qq && apt-get install -qq -y --no-install-recommends postgresql >/dev/null';
  spawnSync('sh', ['-c', script], { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
}

async function installWith(conda: string): Promise<void> {
  console.error(`Installing PostgreSQL for the tests from conda-forge into ${CONDA_PREFIX} (once).`);
  const janitor = new Janitor(mkdtempSync(join(tmpdir(), 'driftmap-install-')));
  await installFromCondaForge(janitor, conda, CONDA_PREFIX, [`postgresql>=${OLDEST}`]).finally(() => janitor.dismiss());
}
