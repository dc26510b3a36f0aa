import type { Change } from '@/lib/analysis/changes/change';
import { describeChange, type DescribedChange } from '@/lib/analysis/changes/describe';
import { withHeld } from '@/lib/analysis/changes/held-changes';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { compareText } from '@/lib/k8s/text';
import { usedBy } from './timeline/uses';

export type ChangeFilter = { from: number; namespaces: readonly string[]; object?: ObjectId };

/** Newest first: the changes that were seen, and those that the objects hold. An object's include what it owns and uses. */
export function changeList(
  db: ClusterView,
  seen: readonly Change[],
  { from, namespaces, object }: ChangeFilter,
): DescribedChange[] {
  const { topology } = db;
  const byObject = groupBy(
    seen.toSorted((a, b) => a.at - b.at),
    (change) => change.object,
  );
  const summary = object === undefined ? undefined : topology.get(object);
  const isWithin = (id: ObjectId): boolean =>
    namespaces.length === 0 || namespaces.includes(parseId(id).namespace ?? '');
  const ids =
    object === undefined
      ? [...topology.everythingIn(null).map(({ id }) => id), ...byObject.keys()].filter(isWithin)
      : [object, ...usedBy(db, object), ...(summary ? topology.descendants(summary) : []).map(({ id }) => id)];
  return unique(ids)
    .flatMap((id) => withHeld(db, id, byObject.get(id) ?? []))
    .filter(({ at }) => at >= from)
    .sort((a, b) => b.at - a.at || compareText(a.object, b.object))
    .map((change) => describeChange(db, change));
}
