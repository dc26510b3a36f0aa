import { fullName, nameWithKind } from '@/lib/k8s/identity';
import { printable } from '@/lib/k8s/printable';
import { counted, listed } from '@/lib/k8s/text';
import type { ImpactEntry } from '@/lib/views/impact/groups';
import type { Impact, Scenario } from '@/lib/views/impact/impact';

const MOST_KINDS = 8;

/** A line that sums it up, then each effect with its objects. The caveats are left to the caller. */
export function impactText({ node, change, deletion }: Impact): string {
  const total = deletion.deleted.reduce((sum, { count }) => sum + count, 0);
  const kinds = deletion.deleted.map(({ kind, count }) => counted(count, kind));
  const lines = [
    `A change would affect ${affected(change)}, and a deletion ${affected(deletion)}. A workload and its pods count as one.`,
    '',
    `If ${fullName(node.id)} is changed:`,
    ...scenarioLines(change),
    '',
    `If ${fullName(node.id)} is deleted:`,
    ...(total > 0 ? [`  Deleted with it: ${listed(kinds, MOST_KINDS)}.`] : []),
    ...scenarioLines(deletion),
  ];
  return lines.map(printable).join('\n');
}

/**
 * Counts the affected objects. An object may be in several groups, and groups are truncated, so this may be a lower
 * bound.
 */
function affected({ groups }: Scenario): string {
  const listedIds = new Set(groups.flatMap(({ entries }) => entries.map(({ node }) => node.id)));
  const isCut = groups.some(({ total, entries }) => total > entries.length);
  const count = Math.max(listedIds.size, ...groups.map(({ total }) => total));
  return count === 0 ? 'nothing that is seen' : `${isCut ? 'at least ' : ''}${counted(count, 'object')}`;
}

function scenarioLines({ notes, groups }: Scenario): string[] {
  return [
    ...notes.map((note) => `  ${note}`),
    ...(groups.length === 0 ? ['  Nothing that is seen depends on it.'] : []),
    ...groups.flatMap(({ title, meaning, total, entries }) => [
      `  ${title} (${total}). ${meaning}`,
      ...entries.map((entry) => `    ${entryLine(entry)}`),
      ...(total > entries.length ? [`    and ${total - entries.length} more`] : []),
    ]),
  ];
}

function entryLine({ node, pods, via, edges: [edge], inferred }: ImpactEntry): string {
  const remarks = [
    pods > 0 && counted(pods, 'pod'),
    via.length > 0 ? `through ${listed(via.map(nameWithKind))}` : edge?.type !== 'owns' && edge?.field,
    inferred && 'inferred',
  ].filter(Boolean);
  return `${fullName(node.id)}${remarks.length > 0 ? `  (${remarks.join(', ')})` : ''}`;
}
