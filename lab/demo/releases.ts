// The demo's releases: a Helm chart, and an Argo CD Application that deploys a second copy of the shop to staging.
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { ARGO_API, ArgoCd } from '@/lab/gitops/argo/argo-cd';
import { Cluster, reference } from '@/lab/gitops/cluster';
import { parseObjects } from '@/lab/gitops/manifests';
import { Repository } from '@/lab/gitops/repository';
import type { Lab } from '@/lab/lab';

export const IMAGES = 'registry.example.com/shop';
const STAGING = 'staging';
const APPLICATION = 'shop-staging';
const SHOP_FILES = ['foundation', 'database', 'ordering', 'browsing', 'storefront', 'policies'];
/** Staging is ahead of the shop. The story brings the shop up to all of these but checkout's. */
const STAGING_TAGS = { catalog: '1.10.0', payments: '1.7.1', checkout: '3.2.0-rc.1' };
const SINGLE_IN_STAGING = ['web', 'catalog', 'cart', 'payments', 'postgres'];

/** Commits new image tags, and has Argo CD sync them. */
export type Staging = (tags: Record<string, string>) => Promise<void>;

export function upgradeReviews(lab: Lab, namespace: string, ...flags: string[]): Promise<string> {
  const chart = fileURLToPath(new URL('reviews', import.meta.url));
  return lab.helm(['upgrade', '--install', 'reviews', chart, `--namespace=${namespace}`, ...flags]);
}

export async function installReleases(lab: Lab): Promise<Staging> {
  const repository = await Repository.create(lab, 'https://git.example.com/shop/deploy');
  const argo = await ArgoCd.install(lab, [repository]);
  const cluster = new Cluster(lab.client, 'kubectl-create');
  const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
  await cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: STAGING, labels } });
  await cluster.create({
    ...reference(ARGO_API, 'Application', 'argocd', APPLICATION),
    spec: {
      project: 'default',
      source: { repoURL: repository.url, targetRevision: repository.branch, path: STAGING },
      destination: { server: 'https://kubernetes.default.svc', namespace: STAGING },
      syncPolicy: { automated: { selfHeal: true } },
    },
  });
  const manifests = await shopForStaging();
  const deploy: Staging = async (tags) => {
    const kustomization = {
      resources: ['shop.yaml'],
      images: Object.entries({ ...STAGING_TAGS, ...tags }).map(([name, newTag]) => ({
        name: `${IMAGES}/${name}`,
        newTag,
      })),
      replicas: SINGLE_IN_STAGING.map((name) => ({ name, count: 1 })),
    };
    await repository.commit({
      [`${STAGING}/shop.yaml`]: manifests,
      [`${STAGING}/kustomization.yaml`]: JSON.stringify(kustomization),
    });
    await argo.reconcile(APPLICATION);
  };
  await deploy({});
  await upgradeReviews(lab, 'shop');
  await upgradeReviews(lab, STAGING, '--set=replicas=1');
  return deploy;
}

/** The shop's namespaced objects, with its namespace and host renamed. */
async function shopForStaging(): Promise<string> {
  const texts = await Promise.all(
    SHOP_FILES.map((name) => readFile(new URL(`../shop/${name}.yaml`, import.meta.url), 'utf8')),
  );
  return texts
    .map((text) => text.replace(/(?<=namespace: )shop\b|(?<=\.)shop(?=\.svc)|\bshop(?=\.example\.com)/g, STAGING))
    .flatMap(parseObjects)
    .filter(({ metadata }) => metadata.namespace !== undefined)
    .map((object) => JSON.stringify(object))
    .join('\n---\n');
}
