import { inventoryOf, otherClusterOf } from '@/lib/analysis/releases/inventory';
import { Field } from '@/lib/k8s/field';
import { idOf, isOfKind, kindKeyOf, nameWithKind, type KubeObject } from '@/lib/k8s/identity';
import { HELM_RELEASE } from '@/lib/k8s/kind-keys';
import { KindCatalog } from '@/lib/kinds/catalog';
import { argoApplication } from '@/server/sources/desired/argo/application';
import { fluxHelmRelease } from '@/server/sources/desired/flux/helm-release';
import { fluxKustomization } from '@/server/sources/desired/flux/kustomization';
import type { Deployer, Release } from '@/server/sources/desired/render/deployer';
import { withPlaceholders } from '@/server/sources/desired/render/placeholders';
import type { LiveCluster } from './session';

export type KnownRelease = Release & { deployer: Deployer };

const CATALOG = new KindCatalog();
const DEPLOYERS = [fluxKustomization, fluxHelmRelease, argoApplication];

/** Undefined for an object of any other kind. */
export function releaseOf(object: KubeObject, isLive: boolean): KnownRelease | undefined {
  const deployer = DEPLOYERS.find(({ kind }) => kind === kindKeyOf(object.apiVersion, object.kind));
  const { name, namespace = '' } = object.metadata;
  return (
    deployer && { deployer, id: idOf(object), name, namespace, spec: new Field(withPlaceholders(object.spec)), isLive }
  );
}

export function liveReleases(live: LiveCluster): KnownRelease[] {
  return DEPLOYERS.flatMap(({ kind }) => live.list(kind)).flatMap((object) => releaseOf(object, true) ?? []);
}

/** An Application may also name its own cluster by the address that Driftmap reads it at. */
export function isForOtherCluster({ spec }: Release, { server }: LiveCluster): boolean {
  const other = otherClusterOf(new Field({ spec: spec.value }));
  return other !== undefined && other.replace(/\/$/, '') !== server;
}

/** The kind and name of each object that the live release lists. */
export function membersOf({ id }: Release, live: LiveCluster): string[] {
  const object = live.live(id);
  const listed = object ? [...inventoryOf(id, object, CATALOG).keys()] : [];
  return listed.filter((member) => !isOfKind(member, HELM_RELEASE)).map(nameWithKind);
}

/** An object that configures Flux or Argo CD. */
export function isGitOpsObject({ apiVersion, kind }: KubeObject): boolean {
  return (
    /\.fluxcd\.io\//.test(apiVersion) || (apiVersion.startsWith('argoproj.io/') && /^App(lication|Project)/.test(kind))
  );
}
