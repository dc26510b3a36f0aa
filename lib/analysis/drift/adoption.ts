// Selects the drifted fields that a patch could write into the manifests. The server edits the files.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { ObjectId } from '@/lib/k8s/identity';
import { holdsDigest } from '@/lib/k8s/redaction';
import { driftOf } from './drift-table';
import type { DriftedPlace } from './places';
import { declarationOf } from './providers';
import type { FieldDrift } from './types';

/** `GET /api/v1/adopt`. */
export type Adoption = {
  /** For `git apply` at the top of the checkout. Absent if no field can be adopted. */
  patch?: string;
  /** The command that applies the patch, once it is saved as `adopt.patch`. */
  command?: string;
  /** One for each drift finding. `note` is a sentence on why the patch leaves it out. */
  fields: { finding: string; field?: string; note?: string }[];
};

export type AdoptionStep = { finding: string; field?: string } & (
  { note: string } | { place: DriftedPlace; locations: { file: string; line: number }[] }
);

/** Undefined for an object that has no drift from a file. */
export function adoptionSteps(db: ClusterView, id: ObjectId): AdoptionStep[] | undefined {
  const result = driftOf(db).get(id)?.result;
  if (result?.declaration.type !== 'file' || result.fields.length === 0) return undefined;
  const isChart = /(^|[\\/])Chart\.yaml$/.test(result.declaration.file);
  const { substituted = [] } = declarationOf(db.topology, id, db.topology.storedBody(id)) ?? {};
  return result.fields.map((drift) => {
    const [{ id: finding, field, location }, place] = [drift, result.places?.[drift.id]];
    if (place === undefined || location === undefined) {
      return { finding, field, note: 'The object does not exist. To adopt that, delete its manifest.' };
    }
    const note = obstacle(drift, place, substituted, isChart && `${location.file}:${location.line}`);
    // A value that is removed from an overlay alone would come back from its base.
    const locations = place.live === undefined && place.writtenIn.length > 0 ? place.writtenIn : [location];
    return note === undefined ? { finding, field, place, locations } : { finding, field, note };
  });
}

function obstacle(
  { secret }: FieldDrift,
  place: DriftedPlace,
  substituted: readonly string[][],
  inChart: string | false,
): string | undefined {
  const steps = place.steps.map((step) => (typeof step === 'string' ? step : String(step.declaredIndex)));
  if (substituted.some((path) => path.length === steps.length && path.every((step, at) => step === steps[at]))) {
    return 'A variable gives this value, so change the variable.';
  }
  if (secret || holdsDigest([place.declared ?? null, place.live ?? null])) {
    return 'The value is masked, so Driftmap does not know it.';
  }
  if (inChart) return `A Helm template gives this value. Start at ${inChart}.`;
  return place.isOrder && 'The items are in another order. Move them by hand.';
}
