import type { UnknownCause } from '@/lib/k8s/unknown-value';
import type { FieldCursor } from './field-cursor';

/** `edited` is a hand edit of a field whose declared value is not known. */
export type Change = 'changed' | 'removed' | 'added' | 'edited';

/** Why a difference is shown but not reported. */
export type Excuse =
  | 'controller'
  | 'admission'
  | 'unattributed'
  | 'autoscaler'
  | 'injected'
  | 'unapplied'
  | 'unknown-field'
  | 'other-version'
  | 'other-key'
  | UnknownCause;

export type Difference = {
  change: Change;
  place: FieldCursor;
  excuse?: Excuse;
  /** The items of a list have another order. No manager owns an order, so nothing says who changed it. */
  isOrder?: true;
  /** The struct that was made to hold an added field, and has to go with it. */
  holder?: FieldCursor;
};

/** A new probe is one difference, and can only be taken away whole. Two new labels are two. */
export function wholeAddition(difference: Difference): Difference {
  if (difference.change !== 'added') return difference;
  const struct = difference.place.lineage.find(
    ({ declared, live, isMap, step }) =>
      declared === undefined && !isMap && step !== 'metadata' && !Array.isArray(live),
  );
  return struct && struct !== difference.place ? { change: 'added', place: struct } : difference;
}
