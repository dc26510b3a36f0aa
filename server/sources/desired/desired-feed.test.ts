import { execFileSync } from 'node:child_process';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, it, onTestFinished } from 'vitest';
import { driftReport, driftSummary } from '@/lib/analysis/drift/report';
import { EVERYTHING } from '@/lib/k8s/scope';
import { Engine } from '@/server/engine/engine';
import { openFiles } from '@/server/sources/files/files-source';
import { folderWith } from '@/server/sources/files/testing/folder';
import type { DesiredOptions } from './desired-feed';

const APP = 'core/ConfigMap/shop/app';
const PATIENTLY = { timeout: 30_000 };
const manifest = (value: string, name = 'app') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  level: ${value}\n`;

/** The cluster holds the ConfigMap app, with the level "live". */
async function against(paths: string[], options: Partial<DesiredOptions> = {}) {
  const stdin = Readable.from([manifest('live')]);
  const source = await openFiles({ paths: ['-'], namespaces: ['shop'], complete: true, stdin });
  const engine = new Engine(source, { desired: { paths, defaultNamespace: 'shop', pollMs: 10, ...options } });
  onTestFinished(() => engine.stop());
  await engine.start().firstSync();
  const read = () => engine.read(EVERYTHING);
  return {
    read,
    report: () => driftReport(read(), APP),
    problems: () => read().unreadable.map(({ message }) => message),
  };
}

it.each([
  ['plain', (text: string) => Buffer.from(text)],
  ['with CRLF and a byte order mark', (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['in UTF-16', (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')],
])('gives the line of a field in a file saved %s', async (_, encode) => {
  const folder = await folderWith({
    'a/app.yaml': encode(`# About\n---\n${manifest('wanted')}`),
    '.github/ci.yaml': '{',
    'values.yaml': 'a: 1',
  });
  const { report, problems } = await against([folder]);
  expect(report()?.fields).toMatchObject([
    { declared: 'wanted', location: { file: join(folder, 'a/app.yaml'), line: 8 } },
  ]);
  expect(problems()).toEqual([]);
});

it('reads stdin, and leaves out the namespaces that were not asked for', async () => {
  const stdin = Readable.from([`${manifest('wanted')}---\n${manifest('a', 'far\n  namespace: other')}`]);
  const { read, report, problems } = await against(['-'], { stdin, namespaces: ['shop'] });
  expect(report()?.declaration).toEqual({ type: 'file', file: 'stdin', line: 1 });
  expect([driftSummary(read()).drifted, problems()]).toEqual([[APP], []]);
});

it('names the commit, and says when the file differs from it', async () => {
  const folder = await folderWith({ 'app.yaml': manifest('one') });
  const env = { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' };
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: folder,
      env,
      stdio: 'pipe',
    })
      .toString()
      .trim();
  git('init');
  git('add', '.');
  git('commit', '-m', 'one');
  const { report } = await against([folder]);
  const committed = () => ({ type: 'file', file: join(folder, 'app.yaml'), line: 1, commit: git('rev-parse', 'HEAD') });
  expect(report()?.declaration).toEqual(committed());
  await writeFile(join(folder, 'app.yaml'), manifest('two'));
  await expect.poll(() => report()?.declaration, PATIENTLY).toEqual({ ...committed(), uncommitted: true });
  git('commit', '-am', 'two');
  await expect.poll(() => report()?.declaration, PATIENTLY).toEqual(committed());
});

it('names what it cannot read, until that is mended', async () => {
  const folder = await folderWith({ 'empty/README.md': '', 'a.yaml': manifest('a'), 'b.yaml': manifest('b') });
  const { problems } = await against(['later.yaml', 'empty', 'a.yaml', 'b.yaml'].map((name) => join(folder, name)));
  expect(problems()).toEqual([
    expect.stringMatching(/^Cannot read .*later\.yaml/),
    expect.stringMatching(/^No Kubernetes objects were found in .*empty/),
    expect.stringMatching(/^ConfigMap app is declared differently in .*a\.yaml:1 and .*b\.yaml:1/),
  ]);
  for (const name of ['later.yaml', 'empty/app.yaml', 'a.yaml']) await writeFile(join(folder, name), manifest('b'));
  await expect.poll(problems, PATIENTLY).toEqual([]);
  await rm(join(folder, 'later.yaml'));
  await expect.poll(problems, PATIENTLY).toHaveLength(1);
});

it('says so when there is nothing to build a kustomization with', async () => {
  const folder = await folderWith({ 'kustomization.yaml': 'resources: [app.yaml]', 'app.yaml': manifest('a') });
  const { problems } = await against([folder], { env: { ...process.env, PATH: folder } });
  expect(problems()).toEqual([expect.stringContaining('needs kustomize or kubectl')]);
});
