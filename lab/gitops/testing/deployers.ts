import { join } from 'node:path';
import { ARGO_API, ArgoCd } from '@/lab/gitops/argo/argo-cd';
import { Cluster, reference } from '@/lab/gitops/cluster';
import { installFlux } from '@/lab/gitops/flux/flux';
import { HELM_API } from '@/lab/gitops/flux/helm-controller';
import { KUSTOMIZE_API } from '@/lab/gitops/flux/kustomize-controller';
import { SOURCE_API } from '@/lab/gitops/flux/sources';
import type { Repository } from '@/lab/gitops/repository';
import type { Lab } from '@/lab/lab';
import { idOf, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';

/** One release of the small repository. */
export type Deployer = {
  id: ObjectId;
  /** Deploys the last commit. */
  deploy(): Promise<unknown>;
  /** What the tool does when nobody asks. */
  reconcile(): Promise<unknown>;
  delete(): Promise<unknown>;
};

/** Each deploys to the namespace of its name. */
export const DEPLOYERS = [
  'kustomization',
  'helmrelease-3',
  'helmrelease-4',
  'argo-directory',
  'argo-kustomize',
  'argo-helm',
  'helm-3',
  'helm-4',
] as const;
export type DeployerName = (typeof DEPLOYERS)[number];

export async function createDeployers(lab: Lab, repository: Repository): Promise<Record<DeployerName, Deployer>> {
  const [flux, argo] = [await installFlux(lab, [repository]), await ArgoCd.install(lab, [repository])];
  const cluster = new Cluster(lab.client, 'kubectl-create');
  for (const name of ['flux-system', ...DEPLOYERS]) await cluster.create(reference('v1', 'Namespace', undefined, name));
  const { url, branch } = repository;
  await cluster.create({
    ...reference(SOURCE_API, 'GitRepository', 'flux-system', 'web'),
    spec: { url, ref: { branch } },
  });
  const sourceRef = { kind: 'GitRepository', name: 'web', namespace: 'flux-system' };

  async function controlled(object: KubeObject, reconcile: Deployer['reconcile']): Promise<Deployer> {
    await cluster.create(object);
    const remove = async (): Promise<void> => {
      await cluster.delete(object);
      if (await cluster.get(object)) await reconcile();
    };
    return { id: idOf(object), deploy: reconcile, reconcile, delete: remove };
  }

  function helmRelease(major: 3 | 4, mode: string): Promise<Deployer> {
    const namespace = `helmrelease-${major}`;
    const spec = {
      chart: { spec: { chart: './chart', sourceRef } },
      values: { size: 'large' },
      driftDetection: { mode },
    };
    return controlled({ ...reference(HELM_API, 'HelmRelease', namespace, 'web'), spec }, () =>
      flux.helmReleases[major].reconcile(namespace, 'web'),
    );
  }

  function application(
    name: string,
    source: JsonObject,
    syncPolicy: JsonObject,
    finalizers: string[],
  ): Promise<Deployer> {
    const destination = { server: 'https://kubernetes.default.svc', namespace: name };
    const spec = {
      project: 'default',
      source: { repoURL: url, targetRevision: branch, ...source },
      destination,
      syncPolicy,
    };
    const metadata = { name, namespace: 'argocd', finalizers };
    return controlled({ apiVersion: ARGO_API, kind: 'Application', metadata, spec }, () => argo.reconcile(name));
  }

  function byHand(helm: Lab['helm'], namespace: string): Deployer {
    return {
      id: `helm.sh/Release/${namespace}/web`,
      deploy: () => helm(['upgrade', '--install', 'web', join(repository.folder, 'chart'), '-n', namespace]),
      reconcile: () => Promise.resolve(),
      delete: () => helm(['uninstall', 'web', '-n', namespace]),
    };
  }

  const postBuild = { substitute: { SIZE: 'large' } };
  const spec = { sourceRef, path: './overlay', targetNamespace: 'kustomization', prune: true, postBuild };
  const [healing, cascade] = [{ automated: { selfHeal: true } }, ['resources-finalizer.argocd.argoproj.io/background']];
  const kustomize = { images: ['example.com/web:2'] };
  const helm = { parameters: [{ name: 'size', value: 'large' }] };
  return {
    kustomization: await controlled({ ...reference(KUSTOMIZE_API, 'Kustomization', 'flux-system', 'web'), spec }, () =>
      flux.kustomizations.reconcile('flux-system', 'web'),
    ),
    'helmrelease-3': await helmRelease(3, 'enabled'),
    'helmrelease-4': await helmRelease(4, 'warn'),
    'argo-directory': await application('argo-directory', { path: 'plain' }, healing, cascade),
    'argo-kustomize': {
      ...(await application(
        'argo-kustomize',
        { path: 'overlay', kustomize },
        { syncOptions: ['ServerSideApply=true'] },
        [],
      )),
      deploy: () => argo.sync('argo-kustomize'),
    },
    'argo-helm': await application('argo-helm', { path: 'chart', helm }, healing, cascade),
    'helm-3': byHand((args) => lab.helm3(args), 'helm-3'),
    'helm-4': byHand((args) => lab.helm(args), 'helm-4'),
  };
}
