import { Option } from 'commander';
import envPaths from 'env-paths';
import { log } from '@/server/platform/log';
import type { DigestKey } from '@/server/sources/redaction/digest-key';
import { loadDigestKey } from '@/server/sources/redaction/load-digest-key';

export function dataDirOption(): Option {
  const usual = envPaths('driftmap', { suffix: '' }).data;
  return new Option('--data-dir <folder>', 'where Driftmap keeps its own files').default(usual);
}

/** Warns if the key cannot be kept there. */
export async function digestKeyIn(dataDir: string): Promise<DigestKey> {
  const { key, warning } = await loadDigestKey(dataDir);
  if (warning) log(`warning: ${warning}`);
  return key;
}
