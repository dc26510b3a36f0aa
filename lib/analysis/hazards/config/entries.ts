import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field, keyPath } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';

export const SECTIONS = ['data', 'binaryData'];

/** A write at time `at` to at least one of `fields`. */
export type ProvenEdit = { at: number; fields: string[] };

export function entriesOf(object: Field): Field[] {
  return SECTIONS.flatMap((section) => object.get(section).keys.map((key) => object.get(section, key)));
}

/**
 * An entry of managedFields has the time of its manager's latest write to any of its fields. So it proves an edit of
 * the data only if that time is after the creation, and the manager owns nothing else that could have changed.
 */
export function provenEdits(object: KubeObject): ProvenEdit[] {
  const metadata = new Field(object).get('metadata');
  const created = metadata.get('creationTimestamp').time ?? Infinity;
  return metadata.itemsAt('managedFields').flatMap((entry) => {
    const [at, owned] = [entry.get('time').time, entry.get('fieldsV1')];
    if (at === undefined || at <= created || ownsMetadata(owned.get('f:metadata'))) return [];
    const fields = SECTIONS.flatMap((section) =>
      namesIn(owned.get(`f:${section}`)).map((key) => keyPath(section, key)),
    );
    return fields.length > 0 ? [{ at, fields }] : [];
  });
}

/** The last-applied annotation is ignored, because it changes only together with another field that kubectl owns. */
function ownsMetadata(metadata: Field): boolean {
  const annotations = namesIn(metadata.get('f:annotations'));
  return namesIn(metadata).some((name) => name !== 'annotations') || annotations.some((name) => name !== LAST_APPLIED);
}

function namesIn(owned: Field): string[] {
  return owned.keys.filter((step) => step.startsWith('f:')).map((step) => step.slice(2));
}
