import { delimiter, join } from 'node:path';
import type { Janitor } from '@/lab/process/janitor';
import { run } from '@/lab/process/run';
import { isExecutable, KUBERNETES_MINOR } from './programs';

const LAB_PACKAGES = [
  `kubernetes-server=${KUBERNETES_MINOR}`,
  `kubernetes-client=${KUBERNETES_MINOR}`,
  'etcd>=3.4.16,<3.7',
  'kubernetes-helm',
  'kustomize',
];

export function findConda(path = ''): string | undefined {
  const folders = path.split(delimiter).filter(Boolean);
  return ['micromamba', 'mamba', 'conda']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(isExecutable);
}

/** Installs the packages' programs in `prefix`/bin. */
export async function installFromCondaForge(
  janitor: Janitor,
  conda: string,
  prefix: string,
  packages: readonly string[] = LAB_PACKAGES,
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
