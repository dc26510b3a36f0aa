import { changedBy } from '@/lib/analysis/audit/attribution';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { FieldChange } from '@/lib/k8s/changes/field-changes';
import { unique } from '@/lib/k8s/collections';
import { isOfKind, parseId } from '@/lib/k8s/identity';
import { HELM_RELEASE } from '@/lib/k8s/kind-keys';
import { formatTime, listed, shortRevision } from '@/lib/k8s/text';
import type { Suspect } from '@/lib/k8s/wire';
import { SECOND_MS, type Change } from './change';
import { releaseOf, undoOf } from './origin';
import { summaryOf } from './summary';

export type DescribedChange = Omit<Suspect, 'why'>;

/** `telling` are the most relevant fields, which are listed first. */
export function describeChange(
  db: ClusterView,
  change: Change,
  telling: readonly FieldChange[] = change.fields,
): DescribedChange {
  const { object, type, at, managers, heldIn } = change;
  const values = unique([...telling, ...(heldIn === 'managedFields' ? [] : change.fields)]);
  const release = releaseOf(db, change);
  const audit = heldIn || type !== 'changed' ? undefined : changedBy(db.topology, object, at, at + 2 * SECOND_MS);
  const undo = undoOf(db, change, release);
  return {
    object,
    at: formatTime(at) ?? '',
    type,
    fields: values.map(({ field }) => field),
    managers,
    summary: summaryOf(change, values, release ? releaseName(release) : listed(managers)),
    values,
    ...(heldIn === 'managedFields' && { fromManagedFields: true as const }),
    ...(audit && { audit }),
    ...(release && { release }),
    ...(undo !== undefined && { undo }),
  };
}

function releaseName({ id, revision }: NonNullable<Suspect['release']>): string {
  const { kind, name } = parseId(id);
  const isHelm = isOfKind(id, HELM_RELEASE);
  const which = revision === undefined ? '' : ` (${isHelm ? `revision ${revision}` : shortRevision(revision)})`;
  return `${isHelm ? 'Helm release' : kind} ${name}${which}`;
}
