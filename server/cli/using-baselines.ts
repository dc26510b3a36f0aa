import { errorMessage } from '@/lib/k8s/text';
import type { Engine } from '@/server/engine/engine';
import { UnknownBaseline, withBaselines, type Baselines } from '@/server/history/baselines';
import { StoreError } from '@/server/history/protocol';
import { storageName } from '@/server/history/storage';
import { SourceError } from '@/server/sources/source-error';
import { openEngine } from './read-once';
import type { SourceOptions } from './source-options';
import { digestKeyOf, type StorageFlags } from './storage-options';

export type BaselineOptions = SourceOptions & StorageFlags;

/** Calls `work` with the source's baselines and an unstarted engine that uses the stored digest key. */
export async function usingBaselines<T>(
  options: BaselineOptions,
  work: (baselines: Baselines, engine: Engine) => Promise<T>,
): Promise<T> {
  const engine = await openEngine(options, { digestKey: await digestKeyOf(options) });
  try {
    return await withBaselines(engine, options, (baselines) => work(baselines, engine));
  } catch (error) {
    if (error instanceof UnknownBaseline) throw new SourceError({ message: error.message });
    if (!(error instanceof StoreError)) throw error;
    throw new SourceError({
      message: `The baselines in ${storageName(options)} cannot be used: ${errorMessage(error)}.`,
    });
  }
}
