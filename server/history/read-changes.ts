// For a command, which reads the history that a dashboard keeps and never writes to it.
import type { Change } from '@/lib/analysis/changes/change';
import type { EngineFeed } from './engine-feed';
import { changesWanted } from './events';
import { locator } from './location';
import { storeAt, type Storage } from './storage';

/** `changes` are newest first. History runs from `since` to `watched`. */
export type KeptChanges = { changes: Change[]; since: number; watched: number };

/** Undefined where the source has no history. Rejects with a StoreError. */
export async function readChanges(
  { source, redactor }: Pick<EngineFeed, 'source' | 'redactor'>,
  storage: Storage,
  wanted: { from?: number; most?: number },
): Promise<KeptChanges | undefined> {
  if (source.api === undefined) return undefined;
  const store = storeAt(await locator(source.api, storage)(), redactor, storage.historyUrl);
  try {
    if (!(await store.openToRead())) return undefined;
    const { since, watched = since, seq } = await store.recentChanges(undefined);
    if (since === undefined || watched === undefined) return undefined;
    const after = wanted.from === undefined ? 0 : await store.seqAt(wanted.from - 1);
    return { changes: await changesWanted(store, { after, upTo: seq }, wanted.most), since, watched };
  } finally {
    await store.close();
  }
}
