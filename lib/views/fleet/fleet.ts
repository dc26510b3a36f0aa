// The answers that are put together from several clusters.
import type { ObjectId } from '@/lib/k8s/identity';
import type { Node } from '@/lib/k8s/wire';
import type { SearchResults } from '@/lib/views/search';
import type { Light } from '@/lib/views/source-status';
import type { Matrix } from './matrix';
import type { ClusterSummary } from './summary';

const MOST_RESULTS = 40;

/** Why a cluster gave no answer. `pending` is one that has not answered in time: ask again. */
export type NoAnswer = { status: 'unwatched' | 'pending' | 'unreachable' | 'forbidden'; message?: string };

/** One cluster's own report. `summary` is absent until its first sync is done. */
export type ClusterReport = {
  status: Light | NoAnswer['status'];
  /** Why the cluster is not live. */
  message?: string;
  /** The Kubernetes version. */
  version?: string;
  summary?: ClusterSummary;
  /** Why alerts do not reach their receivers. */
  alertFailures?: string[];
};

/** `watch` is `always`, `chosen` on the page, or `in-use`, which stops five minutes after the last request. */
export type FleetCluster = ClusterReport & { name: string; watch?: 'always' | 'chosen' | 'in-use' };

export type Fleet = { clusters: FleetCluster[]; matrix: Matrix };

export type FleetSearch = {
  total: number;
  results: (SearchResults['results'][number] & { cluster: string })[];
  /** The clusters that were not searched, or only in part. */
  skipped: { cluster: string; status: NoAnswer['status'] | 'incomplete' }[];
};

export type RemoteMembers = {
  /** The destination cluster as the Application names it. Absent unless it deploys to another cluster. */
  destination?: string;
  /** The kubeconfig context that matches the destination, if any. */
  cluster?: string;
  /**
   * No context matches the destination, but exactly one watched cluster has objects with the Application's tracking id.
   */
  inferred?: true;
  /** A member has no `node` where its cluster gave no answer, for the reason in `noAnswer`. */
  members: { id: ObjectId; node?: Node }[];
  noAnswer?: NoAnswer;
};

/** Exact name matches come first. The rest are interleaved, each cluster's best before any cluster's second. */
export function mergeSearches(text: string, found: readonly [string, SearchResults][]): Omit<FleetSearch, 'skipped'> {
  const isExact = ({ name }: Node): number => Number(name === text.trim());
  const results = found
    .flatMap(([cluster, each]) => each.results.map((result, rank) => ({ rank, result: { ...result, cluster } })))
    .sort((a, b) => isExact(b.result.node) - isExact(a.result.node) || a.rank - b.rank);
  return {
    total: found.reduce((sum, [, { total }]) => sum + total, 0),
    results: results.slice(0, Math.max(MOST_RESULTS, found.length)).map(({ result }) => result),
  };
}
