import type { StoredAcceptance } from '@/lib/analysis/acceptances/acceptances';
import { errorMessage } from '@/lib/k8s/text';
import type { Engine } from '@/server/engine/engine';
import { withBaselines } from '@/server/history/baselines';
import { log } from '@/server/platform/log';

/** What was accepted on a dashboard's pages. Without them a check can only be stricter, so a fault is a warning. */
export async function storedAcceptances(engine: Engine, dataDir: string): Promise<StoredAcceptance[]> {
  if (engine.source.info.type === 'recording') return [];
  try {
    return await withBaselines(engine, dataDir, ({ store }) => store.listAcceptances());
  } catch (error) {
    log(`warning: The acceptances in ${dataDir} cannot be read: ${errorMessage(error)}`);
    return [];
  }
}
