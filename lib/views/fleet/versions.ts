// What one cluster runs: a column of the fleet's matrix.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { isIn, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { HELM_RELEASE, JOB, RELEASE_KINDS, SECRET } from '@/lib/k8s/kind-keys';
import type { State } from '@/lib/k8s/vocabulary';
import { workloadsAbove } from '@/lib/store/family';
import { isListing } from '@/lib/views/completeness';
import { releasesIn } from '@/lib/views/releases/releases';
import { namespaceNames } from '@/lib/views/tallies';

export const MATRIX_ROWS = ['workloads', 'releases'] as const;
export type MatrixRows = (typeof MATRIX_ROWS)[number];

/** `versions` are a workload's images, or a release's commit or chart version. */
export type Running = { id: ObjectId; versions: readonly string[]; state: State };

export type Versions = {
  running: Running[];
  /** For each kind that is not listed cluster-wide, the namespaces in which it is listed. */
  partlySeen: Record<KindKey, string[]>;
  isListing: boolean;
};

export function versionsIn(db: ClusterView, by: MatrixRows, namespace: string | undefined): Versions {
  const { topology } = db;
  const served = unique([...topology.coverage().map(({ kind }) => kind), ...db.totals.byKind.keys()]);
  // Jobs are left out, since their names seldom match between clusters.
  const kinds =
    by === 'workloads'
      ? served.filter((kind) => kind !== JOB && topology.definition(kind).role === 'workload')
      : RELEASE_KINDS.filter((kind) => kind === HELM_RELEASE || served.includes(kind));
  const partlySeen = kinds.flatMap((kind): [KindKey, string[]][] => {
    const isCovered = (place: string | null): boolean => topology.covers(kind === HELM_RELEASE ? SECRET : kind, place);
    return isCovered(null) ? [] : [[kind, namespaceNames(db).filter(isCovered)]];
  });
  return {
    running: by === 'workloads' ? workloads(db, kinds, namespace) : releases(db, namespace),
    partlySeen: Object.fromEntries(partlySeen),
    isListing: isListing(db),
  };
}

/** If an operator's resource names no image, the StatefulSet or Deployment under it is listed instead. */
function workloads(db: ClusterView, kinds: readonly KindKey[], namespace: string | undefined): Running[] {
  const { topology } = db;
  const hasImages = (id: ObjectId): boolean => (topology.get(id)?.facts.images?.length ?? 0) > 0;
  return kinds
    .flatMap((kind) => topology.list(kind, null))
    .filter(({ id }) => isIn(id, namespace) && hasImages(id) && !workloadsAbove(topology, id).some(hasImages))
    .map(({ id, facts }) => ({ id, versions: facts.images ?? [], state: db.health(id).state }));
}

/** Helm numbers revisions separately in each cluster, so only the chart's version can be compared. */
function releases(db: ClusterView, namespace: string | undefined): Running[] {
  return releasesIn(db, namespace === undefined ? [] : [namespace])
    .filter(({ tool, parent }) => tool !== 'Helm' || parent === undefined)
    .map(({ node: { id, state }, tool, sources, revision }) => {
      const version = tool === 'Helm' ? sources[0]?.chart : revision;
      return { id, versions: version === undefined ? [] : [version], state };
    });
}
