import { readFile } from 'node:fs/promises';
import { Option, type Command } from 'commander';
import envPaths from 'env-paths';
import { errorMessage } from '@/lib/k8s/text';
import type { Storage } from '@/server/history/storage';
import { log } from '@/server/platform/log';
import { DigestKey } from '@/server/sources/redaction/digest-key';
import { loadDigestKey } from '@/server/sources/redaction/load-digest-key';
import { SourceError } from '@/server/sources/source-error';

export type StorageFlags = Storage & { digestKeyFile?: string };

const LEAST_KEY_BYTES = 32;

/** The URL gets no parser here, because Commander repeats a refused value in its error. */
export function withStorageOptions(command: Command): Command {
  const usual = envPaths('driftmap', { suffix: '' }).data;
  return command
    .addOption(new Option('--data-dir <folder>', 'where Driftmap keeps its own files').default(usual))
    .option('--history-url <url>', 'keep history, baselines, acceptances and sign-ins in PostgreSQL: postgres://…')
    .option('--digest-key-file <file>', "the key for credentials' digests, in place of the data folder's");
}

/**
 * An unescaped "/", "?" or "#" in the password would make part of it parse as the host or database, which are logged.
 */
export function checkHistoryUrl({ historyUrl: text }: StorageFlags): void {
  if (text === undefined) return;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isSplit =
    url &&
    (text.includes('#') || url.pathname.includes('@') || (!url.username && !url.pathname && url.search.includes('@')));
  if (url && /^postgres(ql)?:\/\//.test(text) && !isSplit) return;
  throw new SourceError({
    message: '--history-url must have the form postgres://USER:PASSWORD@HOST:PORT/DATABASE.',
    fix: 'Percent-encode any of / ? # @ in the password, or give the password in PGPASSWORD.',
  });
}

/** The key in `--digest-key-file`, or else in the data folder. Warns if the key cannot be saved there. */
export async function digestKeyOf({ dataDir, digestKeyFile: file }: StorageFlags): Promise<DigestKey> {
  if (file === undefined) {
    const { key, warning } = await loadDigestKey(dataDir);
    if (warning) log(`warning: ${warning}`);
    return key;
  }
  const fix = 'Make one with `openssl rand -hex 32`.';
  const secret = await readFile(file).catch((error: unknown) => {
    throw new SourceError({ message: `Cannot read ${file}, given as --digest-key-file: ${errorMessage(error)}`, fix });
  });
  if (secret.length >= LEAST_KEY_BYTES) return new DigestKey(secret);
  throw new SourceError({
    message: `${file}, given as --digest-key-file, has fewer than ${LEAST_KEY_BYTES} bytes.`,
    fix,
  });
}
