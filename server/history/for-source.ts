import type { EngineFeed } from './engine-feed';
import { History } from './history';
import { locator } from './location';
import type { Retention } from './protocol';

/** A cluster's history is kept in the data folder, and a recording's in memory. Files have none. */
export function historyFor(engine: EngineFeed, dataDir: string, retention: Retention): History | undefined {
  const { source } = engine;
  if (source.api) return new History(engine, { locate: locator(source.api, dataDir), retention });
  return source.info.type === 'recording' ? new History(engine) : undefined;
}
