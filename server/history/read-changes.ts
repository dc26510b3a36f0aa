// For a command, which reads the history that a dashboard keeps and never writes to it.
import type { Change } from '@/lib/analysis/changes/change';
import type { EngineFeed } from './engine-feed';
import { changesWanted } from './events';
import { locator } from './location';
import { sqliteStore } from './sqlite-store';

/** `changes` are newest first. History runs from `since` to `watched`. */
export type KeptChanges = { changes: Change[]; since: number; watched: number };

/** Undefined where the source has no history in the data folder. Rejects with a StoreError. */
export async function readChanges(
  { source, redactor }: Pick<EngineFeed, 'source' | 'redactor'>,
  dataDir: string,
  wanted: { from?: number; most?: number },
): Promise<KeptChanges | undefined> {
  if (source.api === undefined) return undefined;
  const store = sqliteStore(redactor, await locator(source.api, dataDir)());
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
