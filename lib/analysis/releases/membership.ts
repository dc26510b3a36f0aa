// Which release deploys an object, by each tool's own rules. docs/releases.md lists them.
import { groupBy, unique } from '@/lib/k8s/collections';
import { Field, keyPath } from '@/lib/k8s/field';
import { isOfKind, objectId, parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import {
  ARGO_APPLICATION,
  CONFIG_MAP,
  CRD,
  FLUX_HELM_RELEASE,
  FLUX_KUSTOMIZATION,
  HELM_RELEASE,
  SECRET,
} from '@/lib/k8s/kind-keys';
import type { Edge } from '@/lib/k8s/wire';
import { entryOf, query } from '@/lib/query/query';
import { ancestorsOf, roleOf } from '@/lib/store/family';
import type { Topology, TopologyDb } from '@/lib/store/topology';
import { activeRecordsOf, recordsDeploying, releaseIdOf } from './helm-index';
import { hasMemberHere, helmReleaseOf, HOOK, otherClusterOf } from './inventory';
import { HELM_GROUP, HELM_RELEASE_NAME, instanceNames, TRACKING_ID } from './marks';
import { MemberIndex } from './member-index';

type Claims = ReturnType<MemberIndex['claimsOn']>;
type Deployer = { release: ObjectId; field: string };

const annotation = (key: string): string => keyPath('metadata.annotations', key);

/** The `deploys` edges to an object, whether or not it exists. A Flux HelmRelease comes before its Helm release. */
export function deployedBy(topology: Topology, id: ObjectId): Edge[] {
  if (!topology.allows(id) && !isOfKind(id, HELM_RELEASE)) return [];
  const claims = MemberIndex.of(topology).claimsOn(topology, id);
  const deployers = isOfKind(id, HELM_RELEASE)
    ? helmReleaseExists(topology, id)
      ? listedBy(claims, FLUX_HELM_RELEASE, 'status.history')
      : []
    : [...application(topology, id, claims), ...kustomization(claims), ...helm(topology, id, claims)];
  return deployers.map(({ release, field }) => ({ from: release, to: id, type: 'deploys', field }));
}

/** The `deploys` edges from a release, sorted. */
export const memberEdges = query(({ topology }: TopologyDb, release: ObjectId): Edge[] =>
  unique(candidatesOf(topology, release))
    .sort()
    .flatMap((id) => deployedBy(topology, id).filter(({ from }) => from === release)),
);

/** If the release's records cannot be read, its members' annotations prove that it exists. */
export function helmReleaseExists(topology: Topology, id: ObjectId): boolean {
  return activeRecordsOf(topology, id).length > 0 || memberEdges(topology, id).length > 0;
}

function candidatesOf(topology: Topology, release: ObjectId): ObjectId[] {
  const index = MemberIndex.of(topology);
  const own = index.candidatesOf(topology, release);
  switch (parseId(release).kindKey) {
    case ARGO_APPLICATION:
      return [...own, ...instanceNames(release).flatMap((name) => index.candidatesOf(topology, name))];
    case FLUX_HELM_RELEASE:
      return own.flatMap((id) => (isOfKind(id, HELM_RELEASE) ? [id, ...candidatesOf(topology, id)] : id));
    case HELM_RELEASE: {
      const rendered = activeRecordsOf(topology, release).flatMap(({ manifests }) => [...manifests.keys()]);
      const makers = index.claimsOn(topology, release).listings;
      const labelled = makers.flatMap((maker) => index.candidatesOf(topology, maker.release));
      return [...own, ...rendered, ...labelled.filter((id) => !isOfKind(id, HELM_RELEASE))];
    }
    default:
      return own;
  }
}

function listedBy({ listings }: Claims, kind: KindKey, field: string): Deployer[] {
  return listings.flatMap(({ release }) => (isOfKind(release, kind) ? { release, field } : []));
}

/** If two Kustomizations list an object, the one in its labels applied it last. */
function kustomization(claims: Claims): Deployer[] {
  const listers = listedBy(claims, FLUX_KUSTOMIZATION, 'status.inventory.entries');
  const labelled = listers.filter(({ release }) => release === claims.marks.kustomization);
  return labelled.length > 0 ? labelled : listers;
}

function application(topology: Topology, id: ObjectId, { marks, listings }: Claims): Deployer[] {
  if (marks.application === null) return [];
  const listers = listings.filter(({ release }) => isOfKind(release, ARGO_APPLICATION));
  if (marks.application !== undefined) {
    const named = applicationsCalled(topology, marks.application) ?? [];
    const found =
      named.find((each) => listers.some(({ release }) => release === each.id)) ??
      named.find(({ isCertain }) => isCertain);
    return found ? [{ release: found.id, field: annotation(TRACKING_ID) }] : [];
  }
  const local = listers.filter(({ release }) => settingsOf(topology, release).isLocal);
  if (local.length === 0) return [];
  const summary = topology.get(id);
  // Argo CD's tracking label key is configurable, so any label may hold the name.
  const labels = Object.values(summary?.labels ?? {});
  const found =
    local.find(({ release }) => namesOf(topology, release).some((name) => labels.includes(name))) ??
    // An object that is out of sync and has no mark was never applied. CRDs never get a mark.
    local.find(({ status }) => (summary ? status !== 'OutOfSync' || summary.kindKey === CRD : status !== HOOK));
  return found ? [{ release: found.release, field: 'status.resources' }] : [];
}

/** The cluster that a release deploys to, unless that is this one. */
export function remoteClusterOf(topology: Topology, release: ObjectId): string | undefined {
  const other = otherClusterOf(new Field(topology.body(release)));
  return other === undefined || hasMemberHere(release, (id) => topology.body(id), topology.graph.catalog)
    ? undefined
    : other;
}

/** `home` is the Argo CD controller's namespace, which older versions do not report. */
const settingsOf = query(({ topology }: TopologyDb, release: ObjectId) => {
  const body = new Field(topology.body(release));
  return {
    isLocal: body.exists && remoteClusterOf(topology, release) === undefined,
    home: body.get('status', 'controllerNamespace').string,
    helmRelease: isOfKind(release, FLUX_HELM_RELEASE) && body.exists ? helmReleaseOf(body) : undefined,
  };
});

function namesOf(topology: Topology, application: ObjectId): string[] {
  const [bare, qualified] = instanceNames(application);
  const { home } = settingsOf(topology, application);
  return home === undefined || home === parseId(application).namespace ? [bare, qualified] : [qualified];
}

/** A bare name means the Application in Argo CD's own namespace. A tenant's Application may have the same name. */
const applicationsCalled = entryOf(
  query(({ topology }: TopologyDb) => {
    const applications = topology.list(ARGO_APPLICATION, null);
    const homes = new Set(
      applications.flatMap(({ id, namespace }) => {
        const hasSettings = namespace === 'argocd' || topology.get(objectId(CONFIG_MAP, namespace, 'argocd-cm'));
        return settingsOf(topology, id).home ?? (hasSettings ? namespace : []);
      }),
    );
    const entries = applications.flatMap(({ id, namespace, name }) => {
      const isBeside = homes.size === 0 ? topology.limitedTo === undefined : homes.has(namespace);
      return namesOf(topology, id).map((called) => ({ id, called, isCertain: called !== name || isBeside }));
    });
    return groupBy(entries, ({ called }) => called);
  }),
);

function helm(topology: Topology, id: ObjectId, claims: Claims): Deployer[] {
  const { helmRelease: annotated, fluxHelmRelease: labelled } = claims.marks;
  const record = recordsDeploying(topology, id).find(
    (each) =>
      annotated === undefined ||
      annotated === objectId(HELM_RELEASE, each.targetNamespace ?? each.namespace, each.release) ||
      (each.targetNamespace === undefined && parseId(annotated).name === each.release),
  );
  if (record) {
    const release = releaseIdOf(record);
    const makers = listedBy(MemberIndex.of(topology).claimsOn(topology, release), FLUX_HELM_RELEASE, 'manifest');
    return [...makers, { release, field: 'manifest' }];
  }
  const listers = listedBy(claims, FLUX_HELM_RELEASE, 'status.inventory.entries');
  // A ReplicaSet has its Deployment's annotations, and Endpoints have their Service's labels.
  const isOriginal = (): boolean => topology.get(id)?.owners.length === 0 && roleOf(topology, id) !== 'bookkeeping';
  if ((annotated ?? labelled) === undefined || !isOriginal()) return listers;
  const maker = labelled !== undefined && settingsOf(topology, labelled).isLocal ? labelled : undefined;
  const release = (maker && settingsOf(topology, maker).helmRelease) ?? annotated;
  const hasRecord = release !== undefined && activeRecordsOf(topology, release).length > 0;
  // A chart's crds/ are not in the manifest. Any other object that the record omits is a copy or a leftover.
  const isMade = maker !== undefined && listers.length === 0 && (!hasRecord || isOfKind(id, CRD));
  const isUnread = annotated && release && !hasRecord && !topology.covers(SECRET, parseId(release).namespace);
  return [
    ...(isMade ? [{ release: maker, field: keyPath('metadata.labels', `${HELM_GROUP}/name`) }] : listers),
    ...(isUnread ? [{ release, field: annotation(HELM_RELEASE_NAME) }] : []),
  ];
}

/** True if a release deploys the object, or if its marks name a release that cannot be listed. */
export function mayBeDeployed(topology: Topology, id: ObjectId): boolean {
  const { application, kustomization, fluxHelmRelease } = MemberIndex.of(topology).claimsOn(topology, id).marks;
  const isUnseen = (release: ObjectId | undefined): boolean =>
    release !== undefined &&
    !topology.covers(parseId(release).kindKey, parseId(release).namespace) &&
    !topology.get(release);
  return (
    deployedBy(topology, id).length > 0 ||
    (Boolean(application) && isArgoElsewhere(topology)) ||
    [kustomization, fluxHelmRelease].some(isUnseen)
  );
}

/** Argo CD often runs in another cluster than the one that it deploys to. */
const isArgoElsewhere = query(
  ({ topology }: TopologyDb) =>
    !topology.covers(ARGO_APPLICATION, null) || topology.runs(ARGO_APPLICATION, null).length === 0,
);

/** The release that deploys an object or the owner above it. For a chart under Flux, that is the HelmRelease. */
export function releaseAbove(topology: Topology, id: ObjectId): ObjectId | undefined {
  const summary = topology.get(id);
  for (const member of [id, ...(summary ? ancestorsOf(topology, summary) : []).map((owner) => owner.id)]) {
    const [edge] = deployedBy(topology, member);
    if (edge) return edge.from;
  }
  return undefined;
}
