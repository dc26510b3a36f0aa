import { accessSync, constants, statSync } from 'node:fs';
import { join } from 'node:path';

export const KUBERNETES_MINOR = '1.34';

const FILE_NAMES = {
  etcd: 'etcd',
  apiServer: 'kube-apiserver',
  controllerManager: 'kube-controller-manager',
  scheduler: 'kube-scheduler',
  kubectl: 'kubectl',
  helm: 'helm',
  helm3: 'helm3',
  kustomize: 'kustomize',
};

/** The path of each program. */
export type Binaries = Record<keyof typeof FILE_NAMES, string>;

export function binariesIn(folder: string): Binaries {
  return Object.fromEntries(Object.entries(FILE_NAMES).map(([key, name]) => [key, join(folder, name)])) as Binaries;
}

export function programsMissingFrom(folder: string): string[] {
  return Object.values(FILE_NAMES).filter((name) => !isExecutable(join(folder, name)));
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
