import type { Change } from '@/lib/analysis/changes/change';
import { changedObjects } from '@/lib/analysis/changes/change-log';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { FieldChange } from '@/lib/k8s/changes/field-changes';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { CLUSTER_SCOPE, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { parseQuantity } from '@/lib/k8s/quantity';

/** The score when the changed value is the one that the symptom names. Such a change counts however old it is. */
export const EXACT = 4;
/** The score when fields of this sort are the usual cause of this symptom. */
export const DIRECT = 3;
export const LIKELY = 2;
/** The score of a change that is named only when nothing better is known. */
export const POSSIBLE = 1;

/** If a kind has more objects than this, only those with logged changes are examined. */
const MOST_OPENED = 200;

/** One way in which a change would explain an incident. */
export type Lead = {
  objects: readonly ObjectId[];
  score: number;
  why: string;
  /** Called for each scalar that a change set, altered or removed. */
  field?: (leaf: FieldChange, change: Change) => boolean;
  created?: boolean;
  /** Whether a deletion matches. A function receives the deleted object. */
  deleted?: boolean | ((former: Field) => boolean);
  /** Whether something shows that the change did no harm, such as a rollout that went well after it. */
  isCleared?: (change: Change) => boolean;
};

/** The existing and deleted objects of the given kinds. A null namespace is the cluster scope. */
export function candidates({ topology }: ClusterView, kinds: readonly KindKey[], namespace: string | null): ObjectId[] {
  return kinds.flatMap((kind) => {
    const present = topology.list(kind, namespace ?? CLUSTER_SCOPE).map(({ id }) => id);
    return unique([...changedObjects(topology, kind, namespace), ...(present.length > MOST_OPENED ? [] : present)]);
  });
}

export function at(pattern: RegExp): (leaf: FieldChange) => boolean {
  return ({ field }) => pattern.test(field);
}

export const IN_CONTENT = at(/^(?!metadata\b)/);

/** An absent limit is no limit, so adding one lowers it. */
export function isLowered({ before, after }: FieldChange): boolean {
  return (parseQuantity(after) ?? Infinity) < (parseQuantity(before) ?? Infinity);
}

export function isRaised({ before, after }: FieldChange): boolean {
  return (parseQuantity(after) ?? 0) > (parseQuantity(before) ?? 0);
}

/** Whether the field had a value before. Where earlier values are unknown, it may have. */
export function isOverwrite({ before }: FieldChange, { heldIn }: Change): boolean {
  return before !== undefined || heldIn === 'managedFields';
}

/** Whether a text holds the word, and not only a longer one that contains it. */
export function mentions(text: string, word: string): boolean {
  return word !== '' && text.split(/[^\w./-]+/).some((each) => each.replace(/\.+$/, '') === word);
}

export function bodyOf({ topology }: ClusterView, id: ObjectId): Field {
  return new Field(topology.body(id));
}
