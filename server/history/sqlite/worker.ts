// The thread that holds one cluster's SQLite files. The build bundles it as dist/history-worker.js.
import { getPriority, setPriority } from 'node:os';
import { workerData } from 'node:worker_threads';
import { getOrCreate } from '@/lib/k8s/collections';
import { baselineOperations } from '@/server/history/database/baseline-operations';
import { historyOperations } from '@/server/history/database/history-operations';
import { redactorFor, serveCalls } from '@/server/history/database/serve-calls';
import { sameOwner, SUFFIXES } from '@/server/history/owners';
import type { SqliteStore } from '@/server/history/sqlite-store';
import type { ThreadSettings } from '@/server/history/store-thread';
import { BaselineFile } from './baseline-file';
import { HistoryFile } from './history-file';
import { tableSlice } from './table-slice';
import { maskUnopenedBaselines, pruneUnopened } from './unopened';

/**
 * On a busy machine the live view gets a slightly higher priority. Only slightly, since rewinds and the timeline wait
 * for this thread. Only Linux has per-thread priorities.
 */
const NICENESS = 2;
if (process.platform === 'linux') setPriority(Math.max(getPriority(), NICENESS));

const settings = workerData as ThreadSettings;
const [stem, redactor] = [settings.location, redactorFor(settings)];
const history = new HistoryFile(stem && stem + SUFFIXES.history, redactor);
const baselines = new BaselineFile(stem && stem + SUFFIXES.baselines, redactor);
const others = new Map<string, BaselineFile>();

/** Rescans on each call, since another process may have saved the first baseline of another credential. */
function otherBaselines(): BaselineFile[] {
  const stems = stem === undefined ? [] : sameOwner(stem, SUFFIXES.baselines).sort();
  return stems.map((each) => getOrCreate(others, each, () => new BaselineFile(each + SUFFIXES.baselines, redactor)));
}

serveCalls({
  ...historyOperations(history),
  ...baselineOperations(baselines, otherBaselines),
  async pruneUnopened(maxAgeMs, now) {
    if (stem) await pruneUnopened(stem + SUFFIXES.history, redactor, maxAgeMs, now);
  },
  async maskUnopenedBaselines() {
    if (stem) await maskUnopenedBaselines(stem + SUFFIXES.baselines, redactor);
  },
  maskingRules: async () => (await history.snapshot().first<{ rules: string }>('SELECT rules FROM masking'))?.rules,
  tableSlice: (table, after) => tableSlice(history.snapshot(), table, after),
  close() {
    for (const file of [history, baselines, ...others.values()]) file.close();
    return Promise.resolve();
  },
} satisfies SqliteStore);
