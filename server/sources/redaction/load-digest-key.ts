import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { errorMessage } from '@/lib/k8s/text';
import { loadSecretFile } from '@/server/platform/secret-file';
import { DigestKey } from './digest-key';

const KEY_BYTES = 32;

export function keyFileIn(dataDir: string): string {
  return join(dataDir, 'digest.key');
}

/** The data folder's key, made on first use. It never fails: at worst the key is a throw-away one, with a warning. */
export async function loadDigestKey(dataDir: string): Promise<{ key: DigestKey; warning?: string }> {
  try {
    return { key: new DigestKey(await loadSecretFile(keyFileIn(dataDir), randomBytes(KEY_BYTES))) };
  } catch (error) {
    const warning =
      `Cannot keep a key in ${dataDir} (${errorMessage(error)}). A temporary key is used, so a Secret cannot be ` +
      'compared with its state in another run. Choose another folder with --data-dir.';
    return { key: new DigestKey(), warning };
  }
}
