// The path and stored values of each drifted field. The values hold digests, so the API never returns them.
import type { Origin } from '@/lib/k8s/declaration';
import type { Json, JsonObject } from '@/lib/k8s/json';
import type { Difference } from './compare/difference';
import { declaringLines } from './origins';

/** A map key or a list item. `key` holds the item's merge key, if the list has one. */
export type PlaceStep = string | { declaredIndex?: number; liveIndex?: number; key?: JsonObject };

export type DriftedPlace = {
  steps: PlaceStep[];
  /** How many of the steps exist in the declaration. */
  declaredDepth: number;
  declared?: Json;
  live?: Json;
  isOrder?: true;
  /** Each file that gives the field, an overlay before its base. Empty for a plain manifest. */
  writtenIn: { file: string; line: number }[];
};

/** Keyed by finding id. */
export function placesOf(
  drifted: readonly { drift: { id: string }; difference: Difference }[],
  origins: readonly Origin[] = [],
): Record<string, DriftedPlace> {
  return Object.fromEntries(
    drifted.map(({ drift, difference: { place, isOrder } }) => {
      const { lineage, declared, live } = place;
      const steps = lineage.flatMap(({ step }) => step ?? []);
      const declaredDepth = lineage.filter((each) => each.declared !== undefined).length;
      return [drift.id, { steps, declaredDepth, declared, live, isOrder, writtenIn: declaringLines(origins, place) }];
    }),
  );
}
