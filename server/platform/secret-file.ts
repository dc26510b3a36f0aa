import { randomUUID } from 'node:crypto';
import { chmod, link, mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { codeOf } from './error-code';

const OWNER_ONLY = 0o600;

/**
 * Reads an owner-only key file, and creates it with `fresh` if absent. Rejects if the key's length differs from
 * `fresh`.
 */
export async function loadSecretFile(path: string, fresh: Buffer): Promise<Buffer> {
  const secret = await readFile(path).catch(async (error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
    await create(path, fresh);
    return readFile(path);
  });
  if (secret.length !== fresh.length) throw new Error(`${basename(path)} is damaged; remove it to get a new one`);
  // A copy or a restored backup may have lost its permissions. On a read-only mount they cannot be mended.
  if ((await stat(path)).mode & 0o077) await chmod(path, OWNER_ONLY).catch(() => undefined);
  return secret;
}

/** A hard link is atomic and never overwrites, so processes that start together end up with the same key. */
async function create(path: string, secret: Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, secret, { mode: OWNER_ONLY, flag: 'wx', flush: true });
    await link(draft, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    await rm(draft, { force: true });
  }
}
