import type { ObjectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import { findingOf } from './describe';
import type { DriftResult } from './types';

/** One finding for each drifted field. Each has the restore command for the whole object. */
export function driftFindings(id: ObjectId, { declaration, fields, restore, restoreNote }: DriftResult): Finding[] {
  return fields.map((field) => ({
    ...findingOf(id, declaration, field),
    ...(restore && { restore }),
    ...(restoreNote && { restoreNote }),
  }));
}
