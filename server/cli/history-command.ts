import { existsSync } from 'node:fs';
import { Command } from 'commander';
import { counted } from '@/lib/k8s/text';
import { locationOf } from '@/server/history/baselines';
import { importHistory } from '@/server/history/import-history';
import { SUFFIXES } from '@/server/history/owners';
import { postgresStore } from '@/server/history/postgres-store';
import { StoreError } from '@/server/history/protocol';
import { sqliteStore } from '@/server/history/sqlite-store';
import { log, print } from '@/server/platform/log';
import { keyFileIn } from '@/server/sources/redaction/load-digest-key';
import { SourceError } from '@/server/sources/source-error';
import { openEngine } from './read-once';
import { withSourceOptions, type SourceOptions } from './source-options';
import { digestKeyOf, withStorageOptions, type StorageFlags } from './storage-options';

export function historyCommand(): Command {
  const parent = new Command('history').description('move a history to PostgreSQL');
  withStorageOptions(withSourceOptions(parent.command('import')))
    .description("copy a cluster's history, baselines and acceptances from the data folder to --history-url")
    .option('--replace', "overwrite PostgreSQL's history of that cluster, and its baselines of the same names")
    .exitOverride()
    .action(runImport);
  return parent;
}

async function runImport(options: SourceOptions & StorageFlags & { replace?: true }): Promise<void> {
  const { dataDir, historyUrl, replace = false } = options;
  if (historyUrl === undefined) throw new SourceError({ message: 'Name the database with --history-url.' });
  const { source, redactor } = await openEngine(options, { digestKey: await digestKeyOf(options) });
  const stem = await locationOf(source, { dataDir });
  const hasHistory = existsSync(stem + SUFFIXES.history);
  const from = sqliteStore(redactor, stem);
  const to = postgresStore(redactor, historyUrl, await locationOf(source, options));
  try {
    if (!hasHistory && (await from.listBaselines()).length + (await from.listAcceptances()).length === 0) {
      const fix = 'Give the --data-dir, the context and the user that the dashboard ran with.';
      throw new SourceError({ message: `${dataDir} holds nothing of ${source.info.name} for this user.`, fix });
    }
    const {
      changes = 0,
      incidents = 0,
      baselines = 0,
      acceptances = 0,
    } = await importHistory(from, to, { hasHistory, replace });
    const counts = Object.entries({
      'stored change': changes,
      incident: incidents,
      baseline: baselines,
      acceptance: acceptances,
    });
    print(`Imported ${source.info.name}: ${counts.map(([noun, count]) => counted(count, noun)).join(', ')}.`);
    if (options.digestKeyFile === undefined)
      log(
        `Give the replicas a copy of ${keyFileIn(dataDir)} as --digest-key-file, so that credentials can be compared with their past.`,
      );
  } catch (error) {
    if (!(error instanceof StoreError)) throw error;
    throw new SourceError({
      message: `The history was not imported: ${error.message}.`,
      fix: 'The files are still whole, so it can be tried again.',
    });
  } finally {
    await Promise.all([from.close(), to.close()]);
  }
}
