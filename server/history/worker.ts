// The thread that holds one cluster's databases. The build bundles it as dist/history-worker.js.
import { getPriority, setPriority } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import { DigestKey } from '@/server/sources/redaction/digest-key';
import { Redactor } from '@/server/sources/redaction/redactor';
import { BaselineFiles } from './database/baseline-files';
import { changedItems, countEntries, differences, listEntries } from './database/entries';
import { faultOf } from './database/faults';
import { HistoryFile } from './database/history-file';
import { listIncidents } from './database/incidents';
import { seqAt } from './database/marks';
import { bulkyKinds, changeSlice, countItems, replayStart, stateOf, stateSlice } from './database/rewind';
import type { Sqlite } from './database/sqlite';
import { storedChanges } from './database/stored-changes';
import { maskUnopenedBaselines, pruneUnopened } from './database/unopened';
import { SUFFIXES } from './owners';
import type { Answer, Call, Method, SqliteStore, StoreSettings } from './sqlite-store';

/** On a busy machine the live view comes first. Only on Linux is a priority that of one thread. */
const NICENESS = 8;
if (process.platform === 'linux') setPriority(Math.max(getPriority(), NICENESS));

const { stem, secret, settings } = workerData as StoreSettings;
const redactor = new Redactor(new DigestKey(Buffer.from(secret)), settings);
const historyPath = stem && stem + SUFFIXES.history;
const history = new HistoryFile(historyPath, redactor);
const baselines = new BaselineFiles(stem, redactor);

function reading<Args extends unknown[], Result>(
  query: (db: Sqlite, ...args: Args) => Result,
): (...args: Args) => Result {
  return (...args) => history.read((db) => query(db, ...args));
}

const operations: {
  [Name in Method]: (...args: Parameters<SqliteStore[Name]>) => Awaited<ReturnType<SqliteStore[Name]>>;
} = {
  open: (watched) => history.open(watched),
  openToRead: () => history.openToRead(),
  saveIncidents: (open, now) => history.saveIncidents(open, now),
  listIncidents: reading(listIncidents),
  listAlerts: reading((db) => db.all('SELECT key, json FROM alerts ORDER BY key')),
  saveAlerts: (saved, deleted) => history.saveAlerts(saved, deleted),
  storedChanges: reading(storedChanges),
  handOver: () => history.handOver(),
  write: (entries) => history.write(entries),
  addWrites: (writes) => history.addWrites(writes),
  prune: (retention, now) => history.prune(retention, now),
  pruneUnopened: (maxAgeMs, now) => {
    if (historyPath) pruneUnopened(historyPath, redactor, maxAgeMs, now);
  },
  maskUnopenedBaselines: () => {
    if (stem) maskUnopenedBaselines(stem + SUFFIXES.baselines, redactor);
  },
  recentChanges: (seq) => history.recentChanges(seq),
  gaps: (from, to) => history.gaps(from, to),
  close: () => {
    history.close();
    baselines.close();
  },
  seqAt: reading(seqAt),
  countItems: reading(countItems),
  replayStart: reading(replayStart),
  bulkyKinds: reading(bulkyKinds),
  stateOf: reading(stateOf),
  stateSlice: reading(stateSlice),
  changeSlice: reading(changeSlice),
  places: reading((db) => db.all('SELECT DISTINCT kind, namespace FROM items')),
  formerItems: (namespaces) => history.formerItems(namespaces),
  countEntries: reading(countEntries),
  listEntries: reading(listEntries),
  changedItems: reading(changedItems),
  differences: reading(differences),
  addBaselinePart: (draft, json) => baselines.addPart(draft, json),
  saveBaseline: (draft, info, mayReplace) => baselines.save(draft, info, mayReplace),
  listBaselines: () => baselines.list(),
  baselinePart: (name, position) => baselines.holding(name).part(name, position),
  deleteBaseline: (name) => baselines.holding(name).delete(name),
  saveAcceptance: (acceptance, now) => baselines.saveAcceptance(acceptance, now),
  listAcceptances: () => baselines.acceptances(),
  deleteAcceptance: (finding) => baselines.deleteAcceptance(finding),
};

function answer({ id, name, args }: Call): Answer {
  try {
    return { id, result: (operations[name] as (...values: unknown[]) => unknown)(...args) };
  } catch (error) {
    const { code, message } = faultOf(error);
    return { id, fault: { code, message } };
  }
}

parentPort?.on('message', (call: Call) => {
  parentPort?.postMessage(answer(call));
  if (call.name === 'close') parentPort?.close();
});
