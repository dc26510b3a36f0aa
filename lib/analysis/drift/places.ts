// Where each drifted field is, and its stored values. These hold digests, so they are never served.
import type { Origin } from '@/lib/k8s/declaration';
import type { Json, JsonObject } from '@/lib/k8s/json';
import type { Difference } from './compare/difference';
import { declaringLines } from './origins';

/** A key of a map, or an item of a list. `key` holds the fields that identify the item, where the list has such. */
export type PlaceStep = string | { declaredIndex?: number; liveIndex?: number; key?: JsonObject };

export type DriftedPlace = {
  steps: PlaceStep[];
  /** How many of the steps the declaration has. */
  declaredDepth: number;
  declared?: Json;
  live?: Json;
  isOrder?: true;
  /** Each file that gives the field, an overlay before its base. Empty for a plain manifest. */
  writtenIn: { file: string; line: number }[];
};

/** By the id of the finding. */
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
