import type { StoredAcceptance } from '@/lib/analysis/acceptances/acceptances';
import { errorMessage } from '@/lib/k8s/text';
import type { Engine } from '@/server/engine/engine';
import { withBaselines } from '@/server/history/baselines';
import { storageName, type Storage } from '@/server/history/storage';
import { log } from '@/server/platform/log';

/**
 * The findings accepted on a dashboard. Without them a check can only be stricter, so a read error is just a warning.
 */
export async function storedAcceptances(engine: Engine, storage: Storage): Promise<StoredAcceptance[]> {
  if (engine.source.info.type === 'recording') return [];
  try {
    return await withBaselines(engine, storage, ({ store }) => store.listAcceptances());
  } catch (error) {
    log(`warning: The acceptances in ${storageName(storage)} cannot be read: ${errorMessage(error)}`);
    return [];
  }
}
