import envPaths from 'env-paths';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Janitor } from '@/lab/process/janitor';
import { errorMessage, listed } from '@/lib/k8s/text';
import { findConda, installLabFromCondaForge } from './conda';
import { type Binaries, binariesIn, KUBERNETES_MINOR, programsMissingFrom } from './programs';
import { installReleases, makersReleases, type Release } from './releases';

interface Search {
  env?: { DRIFTMAP_LAB_BIN?: string; PATH?: string };
  cache?: string;
  releases?: readonly Release[];
  report?: (message: string) => void;
}

type Installer = [origin: string, install: (janitor: Janitor, prefix: string) => Promise<void>];

/** The lab's programs: from DRIFTMAP_LAB_BIN, else the user's cache, which conda-forge or the makers' releases fill. */
export async function findBinaries({
  env = { DRIFTMAP_LAB_BIN: process.env.DRIFTMAP_LAB_BIN, PATH: process.env.PATH },
  cache = envPaths('driftmap', { suffix: '' }).cache,
  releases = makersReleases(),
  report = console.error,
}: Search = {}): Promise<Binaries> {
  if (env.DRIFTMAP_LAB_BIN) return fromSetting(resolve(env.DRIFTMAP_LAB_BIN));
  const prefix = join(cache, `lab-${KUBERNETES_MINOR}-${process.arch}`);
  if (isComplete(prefix)) return binariesIn(join(prefix, 'bin'));

  const conda = findConda(env.PATH);
  const installers: Installer[] = [["the makers' releases", (janitor, to) => installReleases(janitor, releases, to)]];
  if (conda) installers.unshift(['conda-forge', (janitor, to) => installLabFromCondaForge(janitor, conda, to)]);
  const failures: string[] = [];
  for (const [origin, install] of installers) {
    report(`Installing Kubernetes ${KUBERNETES_MINOR} for the lab from ${origin} into ${prefix} (once).`);
    try {
      await installAtomically(prefix, install);
      return binariesIn(join(prefix, 'bin'));
    } catch (error) {
      failures.push(`From ${origin}: ${errorMessage(error)}`);
    }
  }
  const advice = 'Put them in a folder and name it in DRIFTMAP_LAB_BIN.';
  throw new Error(["Could not install the lab's programs.", ...failures, advice].join('\n'));
}

function fromSetting(folder: string): Binaries {
  const missing = programsMissingFrom(folder);
  if (missing.length > 0) throw new Error(`DRIFTMAP_LAB_BIN is ${folder}, which lacks ${listed(missing, Infinity)}.`);
  return binariesIn(folder);
}

function isComplete(prefix: string): boolean {
  return programsMissingFrom(join(prefix, 'bin')).length === 0;
}

/** Installs aside and renames into place, so a concurrent or interrupted start never sees half an installation. */
async function installAtomically(prefix: string, install: Installer[1]): Promise<void> {
  await mkdir(dirname(prefix), { recursive: true });
  const staging = await mkdtemp(`${prefix}.partial-`);
  const janitor = new Janitor(staging);
  try {
    if (existsSync(prefix) && !isComplete(prefix))
      await rename(prefix, join(staging, 'damaged')).catch(() => undefined);
    const fresh = join(staging, 'fresh');
    await install(janitor, fresh);
    const missing = programsMissingFrom(join(fresh, 'bin'));
    if (missing.length > 0) throw new Error(`The installation lacks ${listed(missing, Infinity)}.`);
    await rename(fresh, prefix);
  } catch (error) {
    // Another start may have finished first.
    if (!isComplete(prefix)) throw error;
  } finally {
    await janitor.dismiss();
  }
}
