import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { packageRoot } from '@/server/platform/package-root';
import { folderWith } from '@/server/sources/files/testing/folder';
import { runCli } from './testing/run-cli';

const FILES = { 'a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n', taken: 'precious' };

describe('driftmap record', () => {
  it('writes an owner-only file that reads as its source did, and says what that holds', async () => {
    const cwd = await folderWith(FILES);
    const result = await runCli(['record', '--from', 'a.yaml', '-o', 'out'], { cwd });
    expect(result).toEqual({ code: 0, stdout: '', stderr: expect.stringContaining('ConfigMap data, env values') });
    expect((await stat(join(cwd, 'out'))).mode & 0o777).toBe(0o600);
    const [copy, original] = await Promise.all(
      ['out', 'a.yaml'].map((path) => runCli(['graph', '--from', path], { cwd })),
    );
    expect(copy).toEqual(original);
  });

  // A limit on the size of files, in blocks of 512 bytes, fails a write as a full disk does.
  it.skipIf(process.platform === 'win32').each([
    [0, 'No recording was made', []],
    [1, 'No recording was made', []],
    [16, 'It holds what came before that', ['out']],
  ])('with room for %i blocks, fails and says: %s', async (blocks, outcome, made) => {
    const config = (name: string) =>
      JSON.stringify({
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name },
        data: { a: [...randomBytes(2000)].join(' ') },
      });
    const cwd = await folderWith({ 'a.yaml': ['a', 'b', 'c', 'd', 'e', 'f'].map(config).join('\n---\n') });
    const script = `ulimit -f ${blocks} && exec "$0" "$1" record --from a.yaml -o out`;
    const run = promisify(execFile)('sh', ['-c', script, process.execPath, join(packageRoot, 'dist', 'cli.js')], {
      cwd,
    });
    await expect(run).rejects.toMatchObject({
      code: 2,
      stderr: `error: Writing out failed: the file has reached its size limit. ${outcome}.\n`,
    });
    expect(await readdir(cwd)).toEqual(['a.yaml', ...made]);
  });

  it.each([
    ['--from a.yaml -o taken', 'taken exists already'],
    ['--from a.yaml -o no/out', 'its folder does not exist'],
    ['--from a.yaml -o -', 'the name of a file'],
    ['--from a.yaml -o out --duration 10', 'such as 90s'],
    ['-o out', 'no kubeconfig'],
  ])('refuses %s, and changes no file', async (line, words) => {
    const cwd = await folderWith(FILES);
    const result = await runCli(['record', ...line.split(' ')], { cwd });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
    expect([await readdir(cwd), await readFile(join(cwd, 'taken'), 'utf8')]).toEqual([Object.keys(FILES), 'precious']);
  });
});
