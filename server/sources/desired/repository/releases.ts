import { hasMemberHere, inventoryOf, otherClusterOf } from '@/lib/analysis/releases/inventory';
import { marksOf } from '@/lib/analysis/releases/marks';
import { Field } from '@/lib/k8s/field';
import { idOf, isOfKind, kindKeyOf, objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { ARGO_APPLICATION, HELM_RELEASE, NAMESPACE } from '@/lib/k8s/kind-keys';
import { KindCatalog } from '@/lib/kinds/catalog';
import { argoApplication } from '@/server/sources/desired/argo/application';
import { APPLICATION_SET } from '@/server/sources/desired/argo/application-set';
import { fluxHelmRelease } from '@/server/sources/desired/flux/helm-release';
import { fluxKustomization } from '@/server/sources/desired/flux/kustomization';
import type { Deployer, Release } from '@/server/sources/desired/render/deployer';
import { withPlaceholders } from '@/server/sources/desired/render/placeholders';
import type { LiveCluster } from './session';

/**
 * `generatedBy` is an ApplicationSet. `hasOwnSettings` marks a live release that is rendered with the repository's
 * spec.
 */
export type KnownRelease = Release & { deployer: Deployer; generatedBy?: ObjectId; hasOwnSettings?: true };

const CATALOG = new KindCatalog();
const DEPLOYERS = [fluxKustomization, fluxHelmRelease, argoApplication];

/** Undefined for an object of any other kind. */
export function releaseOf(object: KubeObject, isLive: boolean): KnownRelease | undefined {
  const deployer = DEPLOYERS.find(({ kind }) => kind === kindKeyOf(object.apiVersion, object.kind));
  if (deployer === undefined) return undefined;
  const { name, namespace = '' } = object.metadata;
  const spec = new Field(withPlaceholders(object.spec));
  return { deployer, id: idOf(object), name, namespace, spec, isLive, generatedBy: generatorOf(object) };
}

export function generatorOf(application: KubeObject): ObjectId | undefined {
  const owners = new Field(application).itemsAt('metadata', 'ownerReferences');
  const name = owners.find((owner) => owner.get('kind').string === 'ApplicationSet')?.get('name').string;
  return name && objectId(APPLICATION_SET, application.metadata.namespace, name);
}

export function liveReleases(live: LiveCluster): KnownRelease[] {
  return DEPLOYERS.flatMap(({ kind }) => live.list(kind)).flatMap((object) => releaseOf(object, true) ?? []);
}

/**
 * Recognises releases that deploy to other clusters. This cluster is also known by its address, and by any destination
 * name that has a member here.
 */
export function forOtherCluster(live: LiveCluster): (release: Release) => boolean {
  const destinationOf = (spec: Field): string | undefined =>
    otherClusterOf(new Field({ spec: spec.value }))?.replace(/\/$/, '');
  const own = new Set([undefined, live.server]);
  for (const application of live.list(ARGO_APPLICATION)) {
    const destination = destinationOf(new Field(application.spec));
    if (!own.has(destination) && hasMemberHere(idOf(application), (id) => live.live(id), CATALOG)) own.add(destination);
  }
  return ({ spec }) => !own.has(destinationOf(spec));
}

/** The objects that the live release lists. */
export function membersOf({ id }: Release, live: Pick<LiveCluster, 'live'>): ObjectId[] {
  const object = live.live(id);
  return (object ? [...inventoryOf(id, object, CATALOG).keys()] : []).filter(
    (member) => !isOfKind(member, HELM_RELEASE),
  );
}

/** Decides by the release's target namespace or members. With neither, it may deploy anywhere. */
export function mayDeployInto(
  namespaces: readonly string[],
  release: KnownRelease,
  live: Pick<LiveCluster, 'live'>,
): boolean {
  const members = membersOf(release, live).map(parseId);
  const target = release.deployer.targetNamespace(release);
  const places = [target, ...members.map(({ kindKey, namespace, name }) => (kindKey === NAMESPACE ? name : namespace))];
  return (target === undefined && members.length === 0) || namespaces.some((namespace) => places.includes(namespace));
}

/** Maps each live release to the release that deploys it, from the parent's inventory or the child's labels. */
export function parentsOf(releases: readonly Release[], live: LiveCluster): Map<ObjectId, ObjectId> {
  const labelled = releases.flatMap(({ id }) => {
    const object = live.live(id);
    const parent = object && marksOf(id, object)?.kustomization;
    return parent === undefined ? [] : [[id, parent] as const];
  });
  const listed = releases.flatMap((release) => membersOf(release, live).map((id) => [id, release.id] as const));
  return new Map([...listed, ...labelled].filter(([id, parent]) => id !== parent));
}

/** An object that configures Flux or Argo CD. */
export function isGitOpsObject({ apiVersion, kind }: KubeObject): boolean {
  return (
    /\.fluxcd\.io\//.test(apiVersion) || (apiVersion.startsWith('argoproj.io/') && /^App(lication|Project)/.test(kind))
  );
}
