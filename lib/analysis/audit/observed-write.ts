import { fieldChanges, isStatusOnly } from '@/lib/k8s/changes/field-changes';
import { isEventId } from '@/lib/k8s/events';
import { Field } from '@/lib/k8s/field';
import { parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { LEASE } from '@/lib/k8s/kind-keys';
import type { Graph } from '@/lib/store/graph';
import { matchersOf } from './matchers';
import type { ObservedWrite } from './trail';

const MOST_FIELDS = 100;

/**
 * Describes what an incoming version changes, before the graph stores it. Undefined for changes that cannot be drift:
 * the initial list, status writes, and owned objects.
 */
export function observedWrite(
  graph: Graph,
  id: ObjectId,
  after: KubeObject | undefined,
  at: number,
): ObservedWrite | undefined {
  const { kindKey, namespace } = parseId(id);
  const [summary, isWatched] = [graph.get(id), graph.coverage.isSynced(kindKey, namespace)];
  if ((summary === undefined && !(after && isWatched)) || kindKey === LEASE || isEventId(id)) return undefined;
  const owners = summary?.owners ?? new Field(after?.metadata.ownerReferences).items();
  if (owners.length > 0) return undefined;

  const before = graph.body(id);
  const isUpdate = before !== undefined && after !== undefined && before.metadata.uid === after.metadata.uid;
  if (isUpdate && isStatusOnly(before, after)) return undefined;
  const fields = isUpdate ? fieldChanges(before, after) : [];
  const isLegible = isWatched && fields.length <= MOST_FIELDS;
  return {
    at,
    fields: isUpdate && fields.length <= MOST_FIELDS ? fields.map(({ field }) => field) : [''],
    matchers: isLegible ? matchersOf({ before, after, fields, at }) : [],
    isDeletion: after === undefined,
  };
}
