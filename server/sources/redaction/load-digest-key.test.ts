import { chmod, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from '@/server/sources/files/testing/folder';
import { loadDigestKey } from './load-digest-key';

const digestIn = async (dataDir: string) => {
  const { key, warning } = await loadDigestKey(dataDir);
  return { digest: key.digest('core/Secret/shop/db', 'password', 'value'), warning };
};

describe('loadDigestKey', () => {
  it('gives one key to all who start together, and to later runs', async () => {
    const dataDir = join(await folderWith({}), 'new', 'data');
    const together = await Promise.all(Array.from({ length: 20 }, () => digestIn(dataDir)));
    const { digest } = await digestIn(dataDir);
    expect(together).toEqual(together.map(() => ({ digest, warning: undefined })));
    expect(await readdir(dataDir)).toEqual(['digest.key']);
    expect((await digestIn(await folderWith({}))).digest).not.toBe(digest);
  });

  it.skipIf(process.platform === 'win32')('keeps the key to its owner', async () => {
    const dataDir = join(await folderWith({}), 'data');
    const modeOf = async (...names: string[]) => (await stat(join(dataDir, ...names))).mode & 0o777;
    await loadDigestKey(dataDir);
    expect([await modeOf(), await modeOf('digest.key')]).toEqual([0o700, 0o600]);
    await chmod(join(dataDir, 'digest.key'), 0o644);
    await loadDigestKey(dataDir);
    expect(await modeOf('digest.key')).toBe(0o600);
  });

  it('warns and uses a throw-away key where it cannot write', async () => {
    const dataDir = join(await folderWith({ file: '' }), 'file', 'data');
    const [first, second] = [await digestIn(dataDir), await digestIn(dataDir)];
    expect(first.warning).toContain(`Cannot keep a key in ${dataDir}`);
    expect(first.digest).not.toBe(second.digest);
  });

  it('neither uses nor replaces a damaged key', async () => {
    const dataDir = await folderWith({});
    await writeFile(join(dataDir, 'digest.key'), 'short');
    expect((await digestIn(dataDir)).warning).toContain('digest.key is damaged');
    expect(await readFile(join(dataDir, 'digest.key'), 'utf8')).toBe('short');
  });
});
