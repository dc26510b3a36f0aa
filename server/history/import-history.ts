// Copies a SQLite history into PostgreSQL, with its incidents, alerts, baselines and acceptances.
import { SourceError } from '@/server/sources/source-error';
import { HISTORY_TABLES, type HistoryTable, type TableRow } from './database/tables';
import type { HistoryStore } from './history-store';
import type { PostgresStore } from './postgres-store';
import type { Slice } from './protocol';
import type { SqliteStore } from './sqlite-store';

/** The rows of each table, and the baselines and acceptances. */
export type Imported = Record<HistoryTable | 'baselines' | 'acceptances', number>;

/** Without `hasHistory` there are only baselines and acceptances. `replace` lets it overwrite what the target holds. */
export async function importHistory(
  source: SqliteStore,
  target: PostgresStore,
  { hasHistory, replace }: { hasHistory: boolean; replace: boolean },
): Promise<Partial<Imported>> {
  if (hasHistory) await openBoth(source, target);
  if (!replace) await refuseToOverwrite(source, target, hasHistory);
  // Baselines are copied first. Each copy is atomic, so a retry after a failure skips those that are done.
  const kept = await copyBaselines(source, target, replace);
  return hasHistory ? { ...kept, ...(await copyTables(source, target)) } : kept;
}

async function openBoth(source: HistoryStore, target: HistoryStore): Promise<void> {
  if ((await target.open([])).role === 'reader') {
    const fix = 'Stop the replicas, import, and start them again.';
    throw new SourceError({ message: 'A replica is writing the history of this cluster.', fix });
  }
  // Only a file from an older Driftmap has to be written, to bring it up to date.
  if (await source.openToRead()) return;
  const { damage } = await source.open([]);
  if (damage)
    throw new SourceError({ message: `The history is damaged (${damage.cause}). It is now ${damage.movedTo}.` });
}

async function refuseToOverwrite(source: HistoryStore, target: HistoryStore, hasHistory: boolean): Promise<void> {
  const refuse = (what: string): never => {
    throw new SourceError({ message: `PostgreSQL has ${what} already.`, fix: 'Give --replace to overwrite it.' });
  };
  if (hasHistory && (await target.recentChanges(undefined)).seq > 0) refuse('a history of this cluster');
  const times = new Map((await target.listBaselines()).map(({ name, at }) => [name, at]));
  for (const { name, at } of await source.listBaselines())
    if ((times.get(name) ?? at) !== at) refuse(`another baseline called ${name}`);
}

async function copyBaselines(source: HistoryStore, target: HistoryStore, replace: boolean): Promise<Partial<Imported>> {
  const baselines = await source.listBaselines();
  for (const [draft, info] of baselines.entries()) {
    for (let position = 0; ; position++) {
      const events = (await source.baselinePart(info.name, position))?.events;
      if (events === undefined) break;
      await target.addBaselinePart(draft, events);
    }
    await target.saveBaseline(draft, info, replace);
  }
  const acceptances = await source.listAcceptances();
  const decided = new Set(replace ? [] : (await target.listAcceptances()).map(({ finding }) => finding));
  for (const acceptance of acceptances)
    if (!decided.has(acceptance.finding)) await target.saveAcceptance(acceptance, 0);
  return { baselines: baselines.length, acceptances: acceptances.length };
}

async function copyTables(source: SqliteStore, target: PostgresStore): Promise<Partial<Imported>> {
  const counts: Partial<Imported> = {};
  await target.beginImport();
  for (const table of Object.keys(HISTORY_TABLES) as HistoryTable[]) {
    for (let after: number | undefined = 0; after !== undefined;) {
      const { rows, next }: Slice<TableRow> = await source.tableSlice(table, after);
      await target.importRows(table, rows);
      counts[table] = (counts[table] ?? 0) + rows.length;
      after = next;
    }
  }
  await target.commitImport((await source.maskingRules()) ?? '');
  return counts;
}
