import type { ObjectId } from '@/lib/model/identity';
import type { Finding } from '@/lib/model/wire';
import { findingOf } from './describe';
import type { Examination } from './examine';

/** One finding for each drifted field. Each carries the restore of the whole object. */
export function driftFindings(id: ObjectId, { declaration, fields, restore, restoreNote }: Examination): Finding[] {
  return fields.map((field) => ({
    ...findingOf(id, declaration, field),
    ...(restore && { restore }),
    ...(restoreNote && { restoreNote }),
  }));
}
