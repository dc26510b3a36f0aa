import { expect, it } from 'vitest';
import { PROD, STAGING } from '@/lib/analysis/diff/testing/environment';
import { folderWith } from '@/server/sources/files/testing/folder';
import { runCli } from './testing/run-cli';

it('exits 0 for equal files, 1 for a difference, and 2 for what it could not compare', async () => {
  const cwd = await folderWith({ 'a.yaml': STAGING, 'b.yaml': PROD.replace('name: uploads', 'name: files') });
  const files = ['diff', 'from=a.yaml,namespace=staging', 'from=b.yaml,namespace=prod'];
  const piped = (right: string) =>
    runCli(['diff', 'namespace=staging', right, '--from', '-'], { input: `${STAGING}\n---\n${PROD}` });
  expect(
    await Promise.all([
      piped('namespace=prod'),
      runCli([...files, '--complete'], { cwd }),
      runCli(files, { cwd }),
      piped('namespace=typo'),
    ]),
  ).toMatchObject([
    { code: 0, stdout: 'No difference in 11 objects.\n' },
    { code: 1, stdout: expect.stringContaining('Only in b.yaml/prod\n  PersistentVolumeClaim files') },
    { code: 2, stderr: expect.stringContaining('give --complete') },
    { code: 2, stderr: expect.stringContaining('a namespace called typo') },
  ]);
});
