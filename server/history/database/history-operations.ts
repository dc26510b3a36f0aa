import type { BaselineStore, HistoryStore } from '@/server/history/history-store';
import type { Database } from './database';
import { changedItems, countEntries, differences, listEntries } from './entries';
import type { HistoryDatabase } from './history-database';
import { listIncidents } from './incidents';
import { seqAt } from './marks';
import {
  bulkyKinds,
  changedSince,
  changeSlice,
  countItems,
  editedAfter,
  replayStart,
  stateOf,
  stateSlice,
} from './rewind';
import { storedChanges } from './stored-changes';

export function historyOperations(history: HistoryDatabase): Omit<HistoryStore, keyof BaselineStore | 'close'> {
  const reading =
    <Args extends unknown[], Result>(query: (db: Database, ...args: Args) => Promise<Result>) =>
    (...args: Args): Promise<Result> =>
      history.read((db) => query(db, ...args));
  return {
    open: (watched) => history.open(watched),
    openToRead: () => history.openToRead(),
    handOver: () => Promise.resolve(history.handOver()),
    write: (entries) => history.write(entries),
    addWrites: (writes) => history.addWrites(writes),
    prune: (retention, now) => history.prune(retention, now),
    recentChanges: (seq) => history.recentChanges(seq),
    gaps: (from, to) => history.gaps(from, to),
    seqAt: reading(seqAt),
    countItems: reading(countItems),
    replayStart: reading(replayStart),
    bulkyKinds: reading(bulkyKinds),
    changedSince: reading(changedSince),
    editedAfter: reading(editedAfter),
    stateOf: reading(stateOf),
    stateSlice: reading(stateSlice),
    changeSlice: reading(changeSlice),
    places: reading((db) => db.all('SELECT DISTINCT kind, namespace FROM items')),
    formerItems: (namespaces) => history.formerItems(namespaces),
    countEntries: reading(countEntries),
    listEntries: reading(listEntries),
    changedItems: reading(changedItems),
    differences: reading(differences),
    storedChanges: reading(storedChanges),
    saveIncidents: (open, now) => history.saveIncidents(open, now),
    listIncidents: reading(listIncidents),
    listAlerts: reading((db) => db.all('SELECT key, json FROM alerts ORDER BY key')),
    saveAlerts: (saved, deleted) => history.saveAlerts(saved, deleted),
  };
}
