import type { Redactor } from '@/server/sources/redaction/redactor';
import type { HistoryStore } from './history-store';
import { postgresStore } from './postgres-store';
import { sqliteStore } from './sqlite-store';

/** Where history, baselines and acceptances are kept: in PostgreSQL if there is a URL, or else in the data folder. */
export type Storage = { dataDir: string; historyUrl?: string };

/** `location` is what a `locator` gave. */
export function storeAt(location: string, redactor: Redactor, historyUrl: string | undefined): HistoryStore {
  return historyUrl === undefined ? sqliteStore(redactor, location) : postgresStore(redactor, historyUrl, location);
}

/** For messages. The URL may hold a password, so no part of it is ever shown. */
export function storageName({ dataDir, historyUrl }: Storage): string {
  return historyUrl === undefined ? dataDir : 'PostgreSQL';
}
