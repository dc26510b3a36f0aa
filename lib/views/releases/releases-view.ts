import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { HELM_RELEASE } from '@/lib/k8s/kind-keys';
import { compareNames } from '@/lib/k8s/text';
import type { Node } from '@/lib/k8s/wire';
import { MOST_CARDS } from '@/lib/views/map/map-view';
import { caveatsOf, releasesIn, unreleasedIn, type Release } from './releases';

const MOST_UNRELEASED = 100;

export type ReleasesView = {
  order: ObjectId[];
  rows: Record<ObjectId, Release>;
  total: number;
  unreleased: Node[];
  unreleasedTotal: number;
  caveats: string[];
};

/** The Releases page. A Flux HelmRelease's row stands for its Helm release too. */
export function releasesView(db: ClusterView, { namespace, q = '' }: { namespace?: string; q?: string }): ReleasesView {
  const namespaces = namespace === undefined ? [] : [namespace];
  const words = q.toLowerCase().split(/\s+/);
  const isWanted = (...texts: (string | undefined)[]): boolean =>
    words.every((word) => texts.some((text) => text?.toLowerCase().includes(word)));
  const all = releasesIn(db, namespaces)
    .filter(({ node, parent }) => parent === undefined || !isOfKind(node.id, HELM_RELEASE))
    .filter(({ node, tool, revision, sources }) =>
      isWanted(node.id, node.state, tool, revision, ...sources.flatMap((source) => Object.values(source))),
    );
  const shown = all.slice(0, MOST_CARDS);
  const unreleased = (namespace === undefined ? [...db.counts.keys()].sort(compareNames) : namespaces)
    .flatMap((place) => unreleasedIn(db, place))
    .filter((id) => isWanted(id));
  return {
    order: shown.map(({ node }) => node.id),
    rows: Object.fromEntries(shown.map((each) => [each.node.id, each])),
    total: all.length,
    unreleased: unreleased.slice(0, MOST_UNRELEASED).map((id) => db.node(id)),
    unreleasedTotal: unreleased.length,
    caveats: caveatsOf(db, namespaces),
  };
}
