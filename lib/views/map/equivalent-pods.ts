import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { ObjectId } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import { POD } from '@/lib/k8s/kind-keys';
import type { Reference, Summary } from '@/lib/kinds/definition';
import { isHub, topOf } from '@/lib/store/family';
import type { Topology } from '@/lib/store/topology';
import { unseenOwnerOf } from './workload-groups';

/**
 * The pods whose edges repeat those of an earlier pod on the same card, apart from Nodes and token volumes. Skipping
 * their edges leaves the map unchanged, and saves most of the work in a large namespace.
 */
export function equivalentPodsAmong(db: ClusterView, objects: readonly Summary[]): Set<ObjectId> {
  const equivalentPods = new Set<ObjectId>();
  let first: Summary | undefined;
  let isShared: boolean | undefined;
  for (const summary of objects) {
    if (summary.kindKey !== POD) continue;
    if (first && areTwins(db, first, summary) && (isShared ??= sharesCard(db, first))) equivalentPods.add(summary.id);
    else [first, isShared] = [summary, undefined];
  }
  return equivalentPods;
}

/** The equivalent pods that are healthy, so that none of their edges leads to a cause. */
export function quietEquivalentPodsAmong(db: ClusterView, objects: readonly Summary[]): Set<ObjectId> {
  const equivalentPods = equivalentPodsAmong(db, objects);
  for (const id of db.notable()) equivalentPods.delete(id);
  return equivalentPods;
}

/** Pods whose owner is gone get a card each, and so each needs its edges. */
function sharesCard(db: ClusterView, pod: Summary): boolean {
  return topOf(db.topology, pod) !== pod || unseenOwnerOf(db, pod) !== undefined;
}

function areTwins({ topology }: ClusterView, a: Summary, b: Summary): boolean {
  return (
    a.facts.dormant === b.facts.dormant &&
    a.references.length === b.references.length &&
    deepEqual(a.owners, b.owners) &&
    deepEqual(a.labels, b.labels) &&
    a.references.every((reference, index) => isRepeat(topology, reference, b.references[index])) &&
    a.owners.some(({ kind }) => topology.definition(kind).role === 'workload')
  );
}

function isRepeat(topology: Topology, a: Reference, b: Reference | undefined): boolean {
  if (a === b || (a.type === 'runs-on' && b?.type === a.type)) return true;
  // The volume of a pod's token has another name in each pod.
  const isToken = a.type === 'mounts' && b?.type === a.type && 'id' in a && 'id' in b && a.id === b.id;
  return (isToken && isHub(topology, a.id)) || deepEqual(a, b);
}
