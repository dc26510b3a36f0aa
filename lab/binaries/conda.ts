import { copyFile, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import type { Janitor } from '@/lab/process/janitor';
import { run } from '@/lab/process/run';
import { isExecutable, KUBERNETES_MINOR } from './programs';

const LAB_PACKAGES = [
  `kubernetes-server=${KUBERNETES_MINOR}`,
  `kubernetes-client=${KUBERNETES_MINOR}`,
  'etcd>=3.4.16,<3.7',
  'kubernetes-helm=4',
  'kustomize',
];

export function findConda(path = ''): string | undefined {
  const folders = path.split(delimiter).filter(Boolean);
  return ['micromamba', 'mamba', 'conda']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(isExecutable);
}

export async function installLabFromCondaForge(janitor: Janitor, conda: string, prefix: string): Promise<void> {
  await installFromCondaForge(janitor, conda, prefix, LAB_PACKAGES);
  // An environment holds one version of a package. Helm is a static program, so it can be copied out of a second one.
  const second = `${prefix}-helm3`;
  await installFromCondaForge(janitor, conda, second, ['kubernetes-helm=3']);
  await copyFile(join(second, 'bin', 'helm'), join(prefix, 'bin', 'helm3'));
  await rm(second, { recursive: true });
}

/** Installs the packages' programs in `prefix`/bin. */
export async function installFromCondaForge(
  janitor: Janitor,
  conda: string,
  prefix: string,
  packages: readonly string[],
): Promise<void> {
  await run(janitor, conda, [
    'create',
    '-y',
    '-q',
    '-p',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    ...packages,
  ]);
}
