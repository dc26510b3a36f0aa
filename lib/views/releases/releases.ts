import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { statusOf, type GitOpsStatus, type ReleaseSource } from '@/lib/analysis/releases/gitops';
import { activeRecordsOf } from '@/lib/analysis/releases/helm-index';
import { helmReleaseIds } from '@/lib/analysis/releases/helm-release';
import { deployedBy, mayBeDeployed, memberEdges, remoteClusterOf } from '@/lib/analysis/releases/membership';
import { isIn, isOfKind, parseId, splitKindKey, type ObjectId } from '@/lib/k8s/identity';
import { HELM_RELEASE, NODE, RELEASE_KINDS, SECRET } from '@/lib/k8s/kind-keys';
import { compareStates, countStates, worstOf, type StateCounts } from '@/lib/k8s/state-counts';
import { compareNames, pluralOf } from '@/lib/k8s/text';
import type { Node } from '@/lib/k8s/wire';
import { query } from '@/lib/query/query';
import { ancestorsOf, runsPods, workloadsAbove } from '@/lib/store/family';

export type Release = {
  node: Node;
  tool: GitOpsStatus['tool'] | 'Helm';
  sources: ReleaseSource[];
  /** The commit or chart version that is deployed, or the number of Helm's newest revision. */
  revision?: string;
  /** In the tool's own word: Synced, OutOfSync, Ready, pending-upgrade. */
  sync?: string;
  /** The tool's own message. */
  message?: string;
  /** The release reverts manual edits to its members. */
  selfHeals: boolean;
  /** Set when the release deploys to another cluster, where its members cannot be seen. */
  cluster?: string;
  /** The release that deploys this one: an app of apps, a parent Kustomization, or the HelmRelease of a Helm release. */
  parent?: ObjectId;
  /** `states` counts those that exist. The rest are missing or unseen. */
  members: { total: number; missing: number; states: StateCounts };
  /** How many members have drifted. */
  drifted: number;
};

export type Releases = {
  /** Worst first. */
  releases: Release[];
  /** The top-level workloads that no release deploys. */
  unreleased: Node[];
  /** Which releases cannot be seen. */
  caveats: string[];
};

/** The releases that are in, or deploy into, one of the namespaces. With no namespaces, all releases. */
export function releases(db: ClusterView, namespaces: readonly string[]): Releases {
  const places = namespaces.length > 0 ? namespaces : [...db.counts.keys()].sort();
  return {
    releases: releasesIn(db, namespaces),
    unreleased: places.flatMap((namespace) => unreleasedIn(db, namespace)).map((id) => db.node(id)),
    caveats: caveatsOf(db, namespaces),
  };
}

export function releasesIn(db: ClusterView, namespaces: readonly string[]): Release[] {
  const isHere = (id: ObjectId): boolean => namespaces.some((namespace) => isIn(id, namespace));
  return releaseIds(db)
    .filter((id) => namespaces.length === 0 || isHere(id) || memberEdges(db.topology, id).some(({ to }) => isHere(to)))
    .flatMap((id) => release(db, id) ?? [])
    .sort(worstFirst);
}

const releaseIds = query(({ topology }: ClusterView) => [
  ...RELEASE_KINDS.flatMap((kind) => topology.list(kind, null).map(({ id }) => id)),
  ...helmReleaseIds(topology),
]);

/** Undefined if the id is not an existing release. */
export const release = query((db: ClusterView, id: ObjectId): Release | undefined => {
  const { topology } = db;
  if (!RELEASE_KINDS.includes(parseId(id).kindKey) || !(topology.get(id) ?? db.implied(id))) return undefined;
  const members = memberEdges(topology, id).flatMap(({ to }) => (isOfKind(to, HELM_RELEASE) ? [] : to));
  const present = members.filter((member) => topology.get(member));
  return {
    node: db.node(id),
    ...(isOfKind(id, HELM_RELEASE) ? helmStatus(db, id) : toolStatus(db, id)),
    parent: deployedBy(topology, id).find(({ from }) => from !== id)?.from,
    members: {
      total: members.length,
      missing: members.filter((member) => db.presence(member) === 'missing').length,
      states: countStates(present.map((member) => db.health(member).state)),
    },
    drifted: members.filter((member) =>
      db.findingsOf(member).some(({ rule, severity }) => rule === 'drift' && severity !== 'info'),
    ).length,
  };
});

type Status = Omit<Release, 'node' | 'parent' | 'members' | 'drifted'>;

function helmStatus({ topology }: ClusterView, id: ObjectId): Status {
  const [record] = activeRecordsOf(topology, id);
  return {
    tool: 'Helm',
    sources: record?.chart === undefined ? [] : [{ chart: record.chart }],
    revision: record && String(record.revision),
    sync: record?.status,
    message: record?.status === 'deployed' ? undefined : record?.description,
    selfHeals: false,
  };
}

function toolStatus(db: ClusterView, id: ObjectId): Status {
  const { tool, sources, revision, sync, message, selfHeals } = statusOf(db.topology, id);
  const cluster = remoteClusterOf(db.topology, id);
  return { tool, sources, revision, sync, message: db.health(id).detail ?? message, selfHeals, cluster };
}

function worstFirst(a: Release, b: Release): number {
  const isTroubled = ({ node, members }: Release): number =>
    Number(node.state === 'degraded' || worstOf(members.states) === 'degraded' || members.missing > 0);
  return (
    isTroubled(b) - isTroubled(a) ||
    compareStates(a.node.state, b.node.state) ||
    Number(b.drifted > 0) - Number(a.drifted > 0) ||
    compareNames(a.node.name, b.node.name) ||
    compareNames(a.node.id, b.node.id)
  );
}

/** A Node's static pods come from files on it, which no release could deploy. */
export const unreleasedIn = query(({ wiring: { topology } }: ClusterView, namespace: string): ObjectId[] =>
  topology
    .everythingIn(namespace)
    .filter(
      ({ id, facts, owners }) => runsPods(topology, id) && !facts.dormant && !owners.some(({ kind }) => kind === NODE),
    )
    .filter(
      ({ id, owners }) =>
        workloadsAbove(topology, id).length === 0 &&
        owners.length === topology.ownerEdges(id).filter(({ from }) => topology.get(from)).length,
    )
    .filter((summary) => ![summary, ...ancestorsOf(topology, summary)].some(({ id }) => mayBeDeployed(topology, id)))
    .map(({ id }) => id),
);

export function caveatsOf({ topology }: ClusterView, namespaces: readonly string[]): string[] {
  const isHidden = (kind: string): boolean =>
    (namespaces.length > 0 ? namespaces : [null]).some((namespace) => {
      const status = topology.coverageOf(kind, kind === SECRET ? namespace : null)?.status;
      return status === 'forbidden' || status === 'unavailable';
    });
  const kinds = RELEASE_KINDS.filter((kind) => topology.resourceOf(kind) && isHidden(kind));
  return [
    ...kinds.map((kind) => `Not all ${pluralOf(splitKindKey(kind).kind)} can be listed, so some may be missing here.`),
    ...(isHidden(SECRET)
      ? ['Helm keeps its releases in Secrets. Where those cannot be read, a release has no state or revision.']
      : []),
  ];
}
