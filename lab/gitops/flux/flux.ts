import { installLooseCrds, type LooseKind } from '@/lab/gitops/crds';
import type { Repository } from '@/lab/gitops/repository';
import type { Lab } from '@/lab/lab';
import { EmbeddedHelm } from './embedded-helm';
import { HelmController } from './helm-controller';
import { KustomizeController } from './kustomize-controller';
import { Sources } from './sources';

export type Flux = { kustomizations: KustomizeController; helmReleases: Record<3 | 4, HelmController> };

const KINDS: LooseKind[] = [
  { group: 'kustomize.toolkit.fluxcd.io', versions: ['v1'], kind: 'Kustomization' },
  { group: 'helm.toolkit.fluxcd.io', versions: ['v2'], kind: 'HelmRelease' },
  { group: 'source.extensions.fluxcd.io', versions: ['v1beta1'], kind: 'ArtifactGenerator' },
  ...['GitRepository', 'OCIRepository', 'HelmRepository', 'HelmChart', 'ExternalArtifact'].map((kind) => ({
    group: 'source.toolkit.fluxcd.io',
    versions: ['v1', 'v1beta2'],
    kind,
  })),
];

/** Installs Flux's CRDs, and gives stand-ins for its controllers: helm-controller once for each Helm that it embeds. */
export async function installFlux(lab: Lab, repositories: readonly Repository[]): Promise<Flux> {
  await installLooseCrds(
    lab,
    KINDS.map((kind) => ({ ...kind, hasStatus: true })),
  );
  const sources = new Sources(lab, repositories);
  const withHelm = (major: 3 | 4): HelmController => new HelmController(lab, sources, new EmbeddedHelm(lab, major));
  return { kustomizations: new KustomizeController(lab, sources), helmReleases: { 3: withHelm(3), 4: withHelm(4) } };
}
