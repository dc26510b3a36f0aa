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
  /** Only the list's order changed. `managedFields` does not track order, so the writer is unknown. */
  isOrder?: true;
  /** The struct that was created to hold an added field, and must be removed with it. */
  holder?: FieldCursor;
};

/** A new probe is one difference, since it can only be removed whole. Two new labels are two differences. */
export function wholeAddition(difference: Difference): Difference {
  if (difference.change !== 'added') return difference;
  const struct = difference.place.lineage.find(
    ({ declared, live, isMap, step }) =>
      declared === undefined && !isMap && step !== 'metadata' && !Array.isArray(live),
  );
  return struct && struct !== difference.place ? { change: 'added', place: struct } : difference;
}
