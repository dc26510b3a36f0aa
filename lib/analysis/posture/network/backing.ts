import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { ObjectId } from '@/lib/k8s/identity';
import type { SelectedTarget, Summary } from '@/lib/kinds/definition';
import { backingOf, type Backing } from '@/lib/kinds/networking/service-backing';
import { isRunningPod, selectorOf } from '@/lib/kinds/targets';
import { query } from '@/lib/query/query';

/** The unfinished pods that a Service or a disruption budget selects. */
export const selectedPods = query(({ topology }: ClusterView, id: ObjectId): Summary[] => {
  const holder = topology.get(id);
  const selector = holder && selectorOf(holder);
  return selector ? topology.targets(selector).filter(isRunningPod) : [];
});

/** A cached `backingOf`. The calling query depends only on the selected pods, not on every pod in the namespace. */
export function cachedBackingOf(db: ClusterView, holder: Summary, selector: SelectedTarget): Backing {
  const pods = selectedPods(db, holder.id);
  return pods.length > 0 ? { by: 'pods', pods } : backingOf(holder, selector, db.context());
}
