// Lists the declared objects that could not be compared, with one message for each cause.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { fullName, parseId, type ObjectId } from '@/lib/k8s/identity';
import { listed } from '@/lib/k8s/text';
import { INCOMPARABLE } from './comparer';
import { Declarations, DESIRED } from './declarations';
import { driftOf } from './drift-table';

/**
 * `isOmitted` marks what the source does not include, as when a dump has no Secrets. `isExpected` marks what can never
 * be compared, and so does not fail `check`.
 */
export type Uncompared = { message: string; isOmitted?: boolean; isExpected?: boolean };

/** These problems name releases, folders and revisions, which a limited viewer may not be allowed to see. */
const FOR_LIMITED_VIEWERS = 'Some of --desired could not be compared, or is not at the deployed revision.';

/** The objects and fields that could not be compared with their declaration or the baseline. */
export function incomparable(db: ClusterView, namespaces: readonly string[]): Uncompared[] {
  const asked = driftOf(db)
    .reported()
    .flatMap(([id, { type, incomparable: cause }]) => {
      // A cluster-scoped object of --desired counts under -n too, as its findings do.
      const isAsked = (type === 'file' && parseId(id).namespace === null) || isWithin(id, namespaces);
      return cause !== undefined && isAsked ? { id, cause } : [];
    });
  return [...groupBy(asked, ({ cause }) => cause)].map(([cause, group]) => ({
    message: `${names(group)} could not be compared in full: ${cause}.`,
    ...(cause === INCOMPARABLE.unresolved && { isOmitted: true }),
    ...(cause === INCOMPARABLE.ciphertext && { isExpected: true }),
  }));
}

/** What `--desired` left out, such as a remote base, and its notes, such as that another revision is deployed. */
export function leftOutOfDesired({ topology, variant }: ClusterView): Uncompared[] {
  topology.read(DESIRED);
  const all = variant === undefined ? (topology.graph.index(Declarations).desired.problems ?? []) : [];
  const problems = all.filter(({ level }) => level !== undefined);
  if (topology.limitedTo !== undefined) return problems.length > 0 ? [{ message: FOR_LIMITED_VIEWERS }] : [];
  return problems.map(({ message, fix, level }) => ({
    message: fix === undefined ? message : `${message} ${fix}`,
    isOmitted: level === 'omitted',
    isExpected: level === 'note',
  }));
}

export function isWithin(id: ObjectId, namespaces: readonly string[]): boolean {
  return namespaces.length === 0 || namespaces.includes(parseId(id).namespace ?? '');
}

export function names(group: readonly { id: ObjectId }[]): string {
  return listed(unique(group.map(({ id }) => fullName(id))).sort());
}
