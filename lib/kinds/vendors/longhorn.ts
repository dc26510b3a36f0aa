import type { KindDefinition } from '@/lib/kinds/definition';
import { genericHealth } from '@/lib/kinds/generic-health/generic';

/** Longhorn always creates a default BackupTarget, and calls it unavailable until someone gives it a URL. */
export function backupTargetKind(base: KindDefinition): KindDefinition {
  return {
    ...base,
    health: (object) =>
      object.get('spec', 'backupTargetURL').string === undefined
        ? { state: 'suspended', reason: 'Not set up', detail: 'spec.backupTargetURL is empty.' }
        : genericHealth(object),
  };
}
