import { loggedChanges } from '@/lib/analysis/changes/change-log';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import { query } from '@/lib/query/query';
import { ConfigChanges, contentsOf, restoredChanges, type ConfigChange } from './config-changes';
import { provenEdits, type ProvenEdit } from './entries';
import { covers, type ConfigRead } from './reads';

/** All that is known of a ConfigMap's or Secret's past: the changes that were seen, and the edits before them. */
export type ConfigPast = { changes: ConfigChange[]; edits: ProvenEdit[] };

/**
 * The entries that differ from what the pod read, and since when. Unless `isExact`, perhaps only one of them differs.
 */
export type Staleness = { fields: string[]; since: number; isExact: boolean };

/** Undefined for a ConfigMap or Secret that is not known to have changed. */
export const pastOf = query(({ topology }: ClusterView, id: ObjectId): ConfigPast | undefined => {
  const seen = topology.graph.index(ConfigChanges).of(topology, id);
  const [first] = seen;
  const object = first ? undefined : topology.body(id);
  const edits = first?.earlier ?? (object ? provenEdits(object) : []);
  const stored = loggedChanges(topology, id).filter(
    ({ at, isRestored }) => isRestored && at < (first?.writtenAt ?? Infinity),
  );
  const last = stored.length > 0 ? (first?.before ?? (object && contentsOf(object))) : undefined;
  const changes = [...(last ? restoredChanges(stored, last) : []), ...seen];
  return changes.length + edits.length > 0 ? { changes, edits } : undefined;
});

export function stalenessOf({ changes, edits }: ConfigPast, read: ConfigRead, podUid = ''): Staleness | undefined {
  const later = changes.filter(
    ({ writtenAt, justStarted }) => read.at < writtenAt || (read.at === writtenAt && justStarted.includes(podUid)),
  );
  const [then, now] = [later[0]?.before, later.at(-1)?.after];
  const fields =
    then && now
      ? unique([...Object.keys(then), ...Object.keys(now)]).filter(
          (each) => then[each] !== now[each] && covers(read, each),
        )
      : [];
  // A value may have been changed and reverted, so staleness dates from the last change away from what the pod read.
  const first = later.findLast(({ before }) => fields.every((each) => before[each] === then?.[each]));
  if (first && fields.length > 0) return { fields, since: first.at, isExact: true };

  // A later change to one of an edit's entries may have undone it.
  const isUntouched = (field: string): boolean =>
    changes.every(({ before, after }) => before[field] === after?.[field]);
  const proof = edits.find(
    ({ at, fields: owned }) => read.at < at && owned.every((each) => covers(read, each) && isUntouched(each)),
  );
  return proof && { fields: proof.fields, since: proof.at, isExact: proof.fields.length === 1 };
}
