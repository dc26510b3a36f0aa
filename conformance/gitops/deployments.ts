// How each repository of the corpus is deployed to the lab.
import { join } from 'node:path';
import { yamlOf } from '@/conformance/drift/appliers';
import { ARGO_API, ArgoCd } from '@/lab/gitops/argo/argo-cd';
import { trackedObjects } from '@/lab/gitops/argo/compare';
import { Cluster, reference } from '@/lab/gitops/cluster';
import { installLooseCrds, type LooseKind } from '@/lab/gitops/crds';
import { installFlux, type Flux } from '@/lab/gitops/flux/flux';
import { HELM_API } from '@/lab/gitops/flux/helm-controller';
import { inventoryOf, KUSTOMIZE_API } from '@/lab/gitops/flux/kustomize-controller';
import { SOURCE_API } from '@/lab/gitops/flux/sources';
import { isReady } from '@/lab/gitops/flux/status';
import { parseObjects } from '@/lab/gitops/manifests';
import type { Repository } from '@/lab/gitops/repository';
import type { Lab } from '@/lab/lab';
import { Field } from '@/lib/k8s/field';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { inChart, inManifests, type Holders } from './holders';

/** Live objects, by the tool's own record of what it deployed. */
export type Deployed = { members: KubeObject[]; holders: Holders };

export type Deployment = {
  name: string;
  /** Its folder in the corpus. */
  folder: string;
  url: string;
  deploy(lab: Lab, repository: Repository): Promise<Deployed[]>;
  /** For a plain Helm release, which names no repository. In other cases `--desired` is given only the checkout. */
  chart?: { path: string; values: string; release: string };
};

const HOME = 'flux-system';
const CHART = 'charts/podinfo';
const PODINFO = { folder: 'podinfo', url: 'https://github.com/stefanprodan/podinfo' };
/** Each Kustomization deploys to the namespace with the same name. The overlays declare their own namespace. */
const KUSTOMIZATIONS = [
  { name: 'plain', path: 'kustomize', folders: ['kustomize'] },
  ...['dev', 'staging', 'production'].map((name) => ({
    name,
    path: `deploy/overlays/${name}`,
    folders: ['deploy/bases', `deploy/overlays/${name}`],
  })),
];
const SYNC_OPTIONS: Record<string, string[]> = {
  plain: ['CreateNamespace=true'],
  chart: ['CreateNamespace=true'],
  staging: ['ServerSideApply=true'],
};
/** Remote charts would install these. */
const THIRD_PARTY_KINDS: LooseKind[] = [
  { group: 'cert-manager.io', versions: ['v1'], kind: 'ClusterIssuer', isClusterWide: true },
  { group: 'gateway.networking.k8s.io', versions: ['v1'], kind: 'GatewayClass', isClusterWide: true },
  { group: 'gateway.networking.k8s.io', versions: ['v1'], kind: 'Gateway' },
  { group: 'kyverno.io', versions: ['v1'], kind: 'ClusterPolicy', isClusterWide: true },
];

export const DEPLOYMENTS: Deployment[] = [
  ...['staging', 'production'].flatMap((cluster) => [
    bootstrapped('flux-kustomize-helm', 'flux2-kustomize-helm-example', cluster, 'apps'),
    bootstrapped('flux-multi-tenancy', 'flux2-multi-tenancy', cluster, 'tenants'),
  ]),
  { name: 'podinfo, Flux', ...PODINFO, deploy: podinfoByFlux },
  { name: 'podinfo, Argo CD', ...PODINFO, deploy: podinfoByArgo },
  podinfoByHelm('Helm 3', 'helm3'),
  podinfoByHelm('Helm 4', 'helm'),
];

/** Commits the root Kustomization and its source and applies them once, as `flux bootstrap` does. */
function bootstrapped(folder: string, project: string, cluster: string, tenants: string): Deployment {
  const root = `clusters/${cluster}`;
  async function deploy(lab: Lab, repository: Repository): Promise<Deployed[]> {
    const [namespace, source] = fluxSource(repository);
    const sync = kustomization(HOME, { path: `./${root}` });
    await repository.commit({
      [`${root}/${HOME}/gotk-components.yaml`]: yamlOf([namespace]),
      [`${root}/${HOME}/gotk-sync.yaml`]: yamlOf([source, sync]),
    });
    await installLooseCrds(lab, THIRD_PARTY_KINDS);
    const flux = await installFlux(lab, [repository]);
    const cli = new Cluster(lab.client, 'flux');
    for (const object of [namespace, source, sync]) await cli.apply(object);
    const members = await reconcileAll(flux, cli);
    for (const { metadata } of await cli.list(HELM_API, 'HelmRelease'))
      await flux.helmReleases[4].reconcile(metadata.namespace ?? '', metadata.name);
    const folders = [root, 'infrastructure', `${tenants}/base`, `${tenants}/${cluster}`];
    return [{ members, holders: inManifests(repository.folder, folders) }];
  }
  return { name: `${folder}, ${cluster}`, folder, url: `https://github.com/fluxcd/${project}`, deploy };
}

/** Reconciles until no Kustomization is new or waits for another. Only a remote source may keep one from being ready. */
async function reconcileAll(flux: Flux, cluster: Cluster): Promise<KubeObject[]> {
  const settled = new Map<string, KubeObject>();
  for (;;) {
    const open = (await cluster.list(KUSTOMIZE_API, 'Kustomization')).filter((each) => !settled.has(idOf(each)));
    if (open.length === 0) break;
    const before = settled.size;
    for (const { metadata } of open) {
      const result = await flux.kustomizations.reconcile(metadata.namespace ?? '', metadata.name);
      const status = JSON.stringify(result.status);
      if (isReady(result) || status.includes('ArtifactFailed')) settled.set(idOf(result), result);
      else if (!status.includes('DependencyNotReady')) throw new Error(`${idOf(result)} failed: ${status}`);
    }
    if (settled.size === before) throw new Error(`${open.map(idOf).join(', ')} wait for a dependency.`);
  }
  return Promise.all([...settled.values()].flatMap(inventoryOf).map((member) => cluster.read(member)));
}

async function podinfoByFlux(lab: Lab, repository: Repository): Promise<Deployed[]> {
  await repository.commit();
  const flux = await installFlux(lab, [repository]);
  const cli = new Cluster(lab.client, 'flux');
  for (const object of [...fluxSource(repository), namespaceCalled('plain'), namespaceCalled('chart')])
    await cli.apply(object);
  const deployed: Deployed[] = [];
  for (const { name, path, folders } of KUSTOMIZATIONS) {
    await cli.apply(kustomization(name, { path: `./${path}`, targetNamespace: name === 'plain' ? name : undefined }));
    const result = ready(await flux.kustomizations.reconcile(HOME, name));
    const members = await Promise.all(inventoryOf(result).map((member) => cli.read(member)));
    deployed.push({ members, holders: inManifests(repository.folder, folders) });
  }
  const values = { redis: { enabled: true }, hpa: { enabled: true }, serviceAccount: { enabled: true } };
  const chart = { spec: { chart: `./${CHART}`, sourceRef: { kind: 'GitRepository', name: HOME, namespace: HOME } } };
  await cli.apply({
    ...reference(HELM_API, 'HelmRelease', 'chart', 'podinfo'),
    spec: { interval: '10m', chart, values },
  });
  ready(await flux.helmReleases[4].reconcile('chart', 'podinfo'));
  return [
    ...deployed,
    { members: await helmMembers(lab), holders: await inChart(lab, repository.folder, CHART, [], values) },
  ];
}

async function podinfoByArgo(lab: Lab, repository: Repository): Promise<Deployed[]> {
  await repository.commit();
  const argo = await ArgoCd.install(lab, [repository]);
  const server = new Cluster(lab.client, 'argocd-server');
  async function deploy(name: string, source: JsonObject, holders: Holders): Promise<Deployed> {
    const application = await server.create({
      ...reference(ARGO_API, 'Application', 'argocd', name),
      spec: {
        project: 'default',
        source: { repoURL: repository.url, targetRevision: 'HEAD', ...source },
        destination: { server: 'https://kubernetes.default.svc', namespace: name },
        syncPolicy: { syncOptions: SYNC_OPTIONS[name] },
      },
    });
    await argo.sync(name);
    const synced = await server.read(application);
    const { phase, message = '' } = new Field(synced).get('status', 'operationState').stringMap;
    if (phase !== 'Succeeded') throw new Error(`Application ${name} failed: ${message}`);
    return { members: await trackedObjects(server, synced), holders };
  }
  const { folder } = repository;
  const deployed: Deployed[] = [];
  for (const { name, path, folders } of KUSTOMIZATIONS)
    deployed.push(await deploy(name, { path }, inManifests(folder, folders)));
  const helm = { releaseName: 'podinfo', valueFiles: ['values-prod.yaml'] };
  return [
    ...deployed,
    await deploy(
      'webapp',
      { path: 'deploy/webapp', directory: { recurse: true } },
      inManifests(folder, ['deploy/webapp']),
    ),
    await deploy('chart', { path: CHART, helm }, await inChart(lab, folder, CHART, helm.valueFiles)),
  ];
}

function podinfoByHelm(name: string, program: 'helm' | 'helm3'): Deployment {
  const chart = { path: CHART, values: `${CHART}/values-prod.yaml`, release: 'podinfo' };
  async function deploy(lab: Lab, repository: Repository): Promise<Deployed[]> {
    const { folder } = repository;
    await repository.commit();
    const flags = ['--namespace=chart', '--create-namespace', `--values=${join(folder, chart.values)}`];
    await lab[program](['install', chart.release, join(folder, CHART), ...flags]);
    return [{ members: await helmMembers(lab), holders: await inChart(lab, folder, CHART, ['values-prod.yaml']) }];
  }
  return { name: `podinfo, ${name}`, ...PODINFO, deploy, chart };
}

async function helmMembers(lab: Lab): Promise<KubeObject[]> {
  const cluster = new Cluster(lab.client, 'lab');
  const manifest = parseObjects(await lab.helm(['get', 'manifest', 'podinfo', '--namespace=chart']));
  return Promise.all(manifest.map(async (object) => cluster.read(await cluster.placed(object, 'chart'))));
}

function namespaceCalled(name: string): KubeObject {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

function fluxSource({ url, branch }: Repository): [namespace: KubeObject, source: KubeObject] {
  const spec = { interval: '1m0s', url, ref: { branch } };
  return [namespaceCalled(HOME), { ...reference(SOURCE_API, 'GitRepository', HOME, HOME), spec }];
}

function kustomization(name: string, settings: JsonObject): KubeObject {
  const spec = { interval: '10m0s', prune: true, sourceRef: { kind: 'GitRepository', name: HOME }, ...settings };
  return { ...reference(KUSTOMIZE_API, 'Kustomization', HOME, name), spec };
}

function ready(release: KubeObject): KubeObject {
  if (!isReady(release)) throw new Error(`${idOf(release)} failed: ${JSON.stringify(release.status)}`);
  return release;
}
