// The drift comparer, with each object in turn as the other's declaration.
import { isBookkeeping } from '@/lib/analysis/drift/baselines/routine';
import { compare } from '@/lib/analysis/drift/compare/compare';
import { saysNothing } from '@/lib/analysis/drift/compare/defaults';
import { wholeAddition, type Difference } from '@/lib/analysis/drift/compare/difference';
import { namesIn } from '@/lib/analysis/drift/compare/order';
import { mainWriter } from '@/lib/analysis/drift/compare/writers';
import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import type { Json, JsonObject } from '@/lib/k8s/json';
import type { KindSchema } from '@/lib/k8s/schemas/schemas';
import { compareText } from '@/lib/k8s/text';
import { mustDiffer } from './must-differ';
import type { NeutralObject } from './neutral-names';
import type { DiffField } from './types';

/**
 * The comparer recognises server defaults only on its live side, so it runs in both directions. A field that only one
 * side sets is taken from the run in which that side is live. This makes the result symmetric.
 */
export function differingFields(
  left: NeutralObject,
  right: NeutralObject,
  schema: KindSchema,
  policy: DriftPolicy,
): DiffField[] {
  const run = (declared: JsonObject, live: JsonObject): Difference[] =>
    // As with a baseline, every field counts as applied, so that none is attributed to admission.
    compare({ declared, live, applied: live }, schema, policy);
  const forward = run(left.body, right.body);
  const backward = run(right.body, left.body);
  const isRoutine = (difference: Difference): boolean => {
    const { root, ownership } = difference.place;
    const creator = mainWriter(root.live, root.ownership);
    return !ownership.owners.some((writer) => writer === creator) && isBookkeeping(difference, root.declared, policy);
  };
  const routineOnLeft = new Set(backward.filter(isRoutine).map(({ place }) => place.field));
  const additionsIn = (differences: Difference[]): Difference[] =>
    differences
      .filter(({ change, place }) => change === 'added' && !saysNothing(place.with({ declared: place.live })))
      .filter((difference) => !mustDiffer(difference.place) && !isRoutine(difference))
      .map(wholeAddition);
  const changed = forward
    .filter(({ change, place }) => change === 'changed' && !mustDiffer(place))
    .filter((difference) => !(isRoutine(difference) && routineOnLeft.has(difference.place.field)));

  const fields = new Map<string, DiffField>();
  const enter = (field: string, key: 'left' | 'right', value: Json | undefined): void => {
    const restored = value && { left, right }[key].restore(value);
    fields.set(field, { field, ...fields.get(field), [key]: restored });
  };
  for (const { place, isOrder } of changed) {
    enter(place.field, 'left', isOrder ? namesIn(place.declared) : place.declared);
    enter(place.field, 'right', isOrder ? namesIn(place.live) : place.live);
  }
  for (const { place } of additionsIn(backward)) enter(place.field, 'left', place.live);
  for (const { place } of additionsIn(forward)) enter(place.field, 'right', place.live);
  // The comparer treats any live clusterIP as a default, so `None` shows only in the run where it is the declared
  // value.
  if (forward.some(isHeadlessOnly)) enter('spec.clusterIP', 'left', 'None');
  if (backward.some(isHeadlessOnly)) enter('spec.clusterIP', 'right', 'None');
  return [...fields.values()].sort((a, b) => compareText(a.field, b.field));
}

function isHeadlessOnly({ change, place }: Difference): boolean {
  return change === 'removed' && place.kindTrail === 'Service.spec.clusterIP' && place.declared === 'None';
}
