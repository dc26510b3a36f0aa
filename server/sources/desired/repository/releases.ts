import { Field } from '@/lib/k8s/field';
import { idOf, kindKeyOf, type KubeObject } from '@/lib/k8s/identity';
import { argoApplication } from '@/server/sources/desired/argo/application';
import { fluxHelmRelease } from '@/server/sources/desired/flux/helm-release';
import { fluxKustomization } from '@/server/sources/desired/flux/kustomization';
import type { Deployer, Release } from '@/server/sources/desired/render/deployer';
import { withPlaceholders } from '@/server/sources/desired/render/placeholders';
import type { LiveCluster } from './session';

export type KnownRelease = Release & { deployer: Deployer };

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

/** An object that configures Flux or Argo CD. */
export function isGitOpsObject({ apiVersion, kind }: KubeObject): boolean {
  return (
    /\.fluxcd\.io\//.test(apiVersion) || (apiVersion.startsWith('argoproj.io/') && /^App(lication|Project)/.test(kind))
  );
}
