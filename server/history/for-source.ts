import type { EngineFeed } from './engine-feed';
import { History } from './history';
import { locator } from './location';
import type { Retention } from './protocol';

/** A cluster's history is kept in the data folder or at `historyUrl`, and a recording's in memory. Files have none. */
export function historyFor(
  engine: EngineFeed,
  dataDir: string,
  retention: Retention,
  historyUrl?: string,
): History | undefined {
  const { source } = engine;
  if (source.api)
    return new History(engine, { locate: locator(source.api, { dataDir, historyUrl }), retention, historyUrl });
  return source.info.type === 'recording' ? new History(engine) : undefined;
}

/** Read-only history for a CLI command, which must not take the write lock or prune with its own retention. */
export function historyToRead(engine: EngineFeed, dataDir: string, historyUrl?: string): History | undefined {
  const { source } = engine;
  if (source.api)
    return new History(engine, { locate: locator(source.api, { dataDir, historyUrl }), isReadOnly: true, historyUrl });
  return source.info.type === 'recording' ? new History(engine) : undefined;
}
