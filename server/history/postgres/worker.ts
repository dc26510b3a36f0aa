// The thread that writes and reads one cluster's history in PostgreSQL. The build bundles it as dist/postgres-worker.js.
// Unlike SQLite's it keeps its priority, since the server ends a session that is silent for long.
import { workerData } from 'node:worker_threads';
import { baselineOperations } from '@/server/history/database/baseline-operations';
import { historyOperations } from '@/server/history/database/history-operations';
import { redactorFor, serveCalls } from '@/server/history/database/serve-calls';
import type { PostgresStore } from '@/server/history/postgres-store';
import type { ThreadSettings } from '@/server/history/store-thread';
import { Upkeep } from '@/server/history/upkeep';
import { PostgresBaselines } from './postgres-baselines';
import { PostgresHistory } from './postgres-history';
import { Session } from './session';
import { pruneUnopened } from './unopened';

const settings = workerData as Required<ThreadSettings>;
const session = new Session(settings.url, settings.location, redactorFor(settings));
const history = new PostgresHistory(session);
const upkeep = new Upkeep();

serveCalls({
  ...historyOperations(history),
  ...baselineOperations(new PostgresBaselines(session)),
  async prune(retention, now) {
    const isOverLimit = await history.prune(retention, now);
    // If the server cannot be reached, the writer says so.
    upkeep.startIfDue(retention.maxAgeMs, () =>
      pruneUnopened(settings.url, retention.maxAgeMs, now).catch(() => undefined),
    );
    return isOverLimit;
  },
  beginImport: () => history.beginImport(),
  importRows: (table, rows) => history.importRows(table, rows),
  commitImport: (rules) => history.commitImport(rules),
  async close() {
    await Promise.all([session.close(), upkeep.idle()]);
  },
} satisfies PostgresStore);
