// Ranks changes by how well they explain the fault, and then by time.
import { SECOND_MS, type Change } from '@/lib/analysis/changes/change';
import { changesOf } from '@/lib/analysis/changes/held-changes';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { FieldChange } from '@/lib/k8s/changes/field-changes';
import { leavesOf } from '@/lib/k8s/changes/leaves';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { deepEqual } from '@/lib/k8s/json';
import { REDACTED } from '@/lib/k8s/redaction';
import { compareText } from '@/lib/k8s/text';
import { isLongBefore } from './failing';
import { EXACT, LIKELY, type Lead } from './lead';

const MOST_SUSPECTS = 4;
/** A manager with more fields than this may have written any one of them, so its time alone says little. */
const FEW_FIELDS = 5;

/** `fields` are the changed fields that matched the lead. */
export type Match = { change: Change; score: number; why: string; fields: FieldChange[] };

export function rank(db: ClusterView, leads: readonly Lead[], onset: number | undefined): Match[] {
  const best = new Map<Change, Match>();
  for (const lead of leads.filter(({ score }) => score > 0)) {
    for (const match of unique(lead.objects).flatMap((id) => matchesOf(lead, changesOf(db, id), onset))) {
      if (match.score > (best.get(match.change)?.score ?? 0)) best.set(match.change, match);
    }
  }
  const ranked = [...best.values()].sort(
    (a, b) => b.score - a.score || b.change.at - a.change.at || compareText(a.change.object, b.change.object),
  );
  const least = Math.min(LIKELY, ranked[0]?.score ?? 0);
  return ranked.filter(({ score }) => score >= least).slice(0, MOST_SUSPECTS);
}

function matchesOf(lead: Lead, changes: readonly Change[], onset: number | undefined): Match[] {
  // A time in a status is rounded down to the second.
  const isInTime = ({ at, type, deletedAt = type === 'deleted' ? at : undefined }: Change): boolean =>
    onset === undefined ||
    (deletedAt === undefined ? at : deletedAt - SECOND_MS) < onset + SECOND_MS ||
    lead.score >= EXACT;
  return changes.flatMap((change, index): Match[] => {
    if (!isInTime(change)) return [];
    const later = changes.slice(index + 1);
    // Ignore a value that a later change overwrote before the symptom began, or has reverted.
    const isInForce = (leaf: FieldChange): boolean =>
      !later.some((other) =>
        changedLeaves(other).some(
          ({ field, after }) =>
            field === leaf.field && (isInTime(other) || (after !== REDACTED && deepEqual(after, leaf.before))),
        ),
      );
    const fields = change.fields.filter((each) =>
      leavesOfField(each).some((leaf) => lead.field?.(leaf, change) === true && isInForce(leaf)),
    );
    const isReplaced = later.some(({ type }) => type !== 'changed');
    const isMatch = fields.length > 0 || (change.type === 'created' ? lead.created : isDeletion(lead, change));
    const isVague = change.heldIn === 'managedFields' && change.fields.length > FEW_FIELDS;
    if (!isMatch || isReplaced || lead.isCleared?.(change)) return [];
    if ((isVague || (change.heldIn && change.type === 'created')) && isLongBefore(change, onset)) return [];
    // An observed change ranks above a reconstructed one.
    const doubt = isVague
      ? 1
      : change.heldIn === 'managedFields' || (change.heldIn && change.type === 'created')
        ? 0.1
        : 0;
    return [{ change, score: Math.max(0.1, lead.score - doubt), why: lead.why, fields }];
  });
}

function isDeletion({ deleted = false }: Lead, { type, former }: Change): boolean {
  return type === 'deleted' && (typeof deleted === 'boolean' ? deleted : deleted(new Field(former)));
}

function changedLeaves({ fields }: Change): FieldChange[] {
  return fields.flatMap(leavesOfField);
}

/** Splits an added or removed subtree, such as a probe, into its scalar values. */
function leavesOfField({ field, before, after }: FieldChange): FieldChange[] {
  const [old, now] = [before, after].map(
    (value) => new Map([...leavesOf(value, undefined, field)].map((leaf) => [leaf.field, leaf.value])),
  );
  const leaves = unique([...(now?.keys() ?? []), ...(old?.keys() ?? [])]).map((path) => ({
    field: path,
    before: old?.get(path),
    after: now?.get(path),
  }));
  // Two different credentials look equal once they are masked.
  const changed = leaves.filter((leaf) => !deepEqual(leaf.before, leaf.after));
  return changed.length > 0 ? changed : [{ field, before, after }];
}
