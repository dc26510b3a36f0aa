import type { Change } from '@/lib/analysis/changes/change';
import { describeChange, type DescribedChange } from '@/lib/analysis/changes/describe';
import { withHeld } from '@/lib/analysis/changes/held-changes';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { isIn, type ObjectId } from '@/lib/k8s/identity';
import { compareText } from '@/lib/k8s/text';
import { usedBy } from './timeline/uses';

export type ChangeFilter = { from: number; namespaces: readonly string[]; object?: ObjectId };

/** Finds changes one object at a time, so that a caller can yield to the event loop in between. */
type ChangeFinder = {
  idsIn(db: ClusterView): ObjectId[];
  add(db: ClusterView, id: ObjectId): void;
  /** Newest first. */
  found(): Change[];
};

/**
 * The observed and reconstructed changes, newest first. Filtering by object includes what that object owns and uses.
 */
export function changeList(db: ClusterView, seen: readonly Change[], filter: ChangeFilter): DescribedChange[] {
  const finder = changeFinder(seen, filter);
  for (const id of finder.idsIn(db)) finder.add(db, id);
  return finder.found().map((change) => describeChange(db, change));
}

export function changeFinder(seen: readonly Change[], { from, namespaces, object }: ChangeFilter): ChangeFinder {
  const byObject = groupBy(
    seen.toSorted((a, b) => a.at - b.at),
    (change) => change.object,
  );
  const isWithin = (id: ObjectId): boolean => namespaces.length === 0 || namespaces.some((each) => isIn(id, each));
  const found: Change[] = [];
  return {
    idsIn(db) {
      const { topology } = db;
      if (object === undefined) {
        return unique([...topology.everythingIn(null).map(({ id }) => id), ...byObject.keys()]).filter(isWithin);
      }
      const summary = topology.get(object);
      return unique([
        object,
        ...usedBy(db, object),
        ...(summary ? topology.descendants(summary) : []).map(({ id }) => id),
      ]);
    },
    add: (db, id) => void found.push(...withHeld(db, id, byObject.get(id) ?? []).filter(({ at }) => at >= from)),
    found: () => found.sort((a, b) => b.at - a.at || compareText(a.object, b.object)),
  };
}
