import { groupBy } from '@/lib/k8s/collections';
import { nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Problem } from '@/lib/k8s/source-event';
import { listed } from '@/lib/k8s/text';
import type { Topology } from '@/lib/store/topology';

/** Why a declared object's kind could not be listed. Undefined while the list is still in progress. */
export function whyUnseen(id: ObjectId, topology: Topology): Problem | undefined {
  const { kindKey, namespace } = parseId(id);
  const status = topology.coverageOf(kindKey, namespace)?.status;
  if (status === 'syncing') return undefined;
  if (status === 'forbidden') {
    return { message: `these credentials may not list ${kindKey} there`, fix: 'Grant list and watch on the kind.' };
  }
  if (status !== undefined) return { message: `${kindKey} cannot be listed at present` };
  return {
    message: `the source has no full list of ${kindKey}${namespace === null ? '' : ` in ${namespace}`}`,
    fix: 'On a cluster, check that the kind is installed. If files hold everything, give --complete. Manifests without a namespace take it from -n.',
  };
}

/** One problem for each kind and cause. */
export function unseenProblems(ids: readonly ObjectId[], topology: Topology): Problem[] {
  const causes = ids.toSorted().flatMap((id) => {
    const cause = whyUnseen(id, topology);
    return cause ? [{ id, cause }] : [];
  });
  return [...groupBy(causes, ({ cause }) => cause.message).values()].map((group) => {
    const { cause } = group[0];
    const names = listed(group.map(({ id }) => nameWithKind(id)));
    return { ...cause, message: `The declared ${names} could not be checked: ${cause.message}.` };
  });
}
