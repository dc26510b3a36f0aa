import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { constants, gunzipSync } from 'node:zlib';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import type { Lab } from '@/lab/lab';
import { sharedLab } from '@/lab/testing/shared-lab';
import { waitUntil } from '@/lab/wait';
import { startFight } from '@/lab/writers/writers';
import type { Finding } from '@/lib/k8s/wire';
import { History } from '@/server/history/history';
import { createBackend } from '@/server/http/backend';
import { oneCluster } from '@/server/http/testing/in-thread';
import { packageRoot } from '@/server/platform/package-root';
import { reopened } from '@/server/sources/recording/testing/reopened';
import { createEngine } from './source-options';
import { runCli } from './testing/run-cli';

const MARKER = 'marker-7Qx-never-recorded';
const secret = (name: string, value: string) =>
  `apiVersion: v1\nkind: Secret\nmetadata: {name: ${name}, namespace: shop}\nstringData: {password: "${value}"}\n`;

let lab: Lab;
const path = (name: string) => join(lab.folder, name);
const source = () => ['--kubeconfig', lab.kubeconfig, '-n', 'shop', '--desired', path('desired.yaml')];

beforeAll(async () => {
  lab = await sharedLab('api-server');
  const files = {
    'desired.yaml': secret('applied', `${MARKER}-desired`),
    'chart/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.0.0\n',
    'chart/templates/secret.yaml': secret('charted', '{{ .Values.password }}'),
  };
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(path(name)), { recursive: true });
    await writeFile(path(name), text);
  }
  await lab.kubectl(['create', 'namespace', 'shop']);
  await lab.apply(secret('applied', MARKER));
  await lab.helm(['install', 'db', path('chart'), '-n', 'shop', '--set', `password=${MARKER}`]);
});

const textOf = (file: Buffer) => gunzipSync(file, { finishFlush: constants.Z_SYNC_FLUSH }).toString();

/** The text, and all in it that is base64 or gzip, however deeply wrapped. */
function unwrapped(text: string): string[] {
  const inner = (text.match(/[A-Za-z\d+/]{24,}/g) ?? []).map((run) => Buffer.from(run, 'base64'));
  return [
    text,
    ...inner.flatMap((bytes) =>
      unwrapped(bytes.readUInt16BE() === 0x1f8b && bytes[2] === 8 ? textOf(bytes) : bytes.toString()),
    ),
  ];
}

async function expectRedacted(file: Buffer) {
  const text = textOf(file);
  for (const part of ['"name":"charted"', 'decodedRelease', '"type":"desired"', '"type":"schema"'])
    expect(text).toContain(part);
  expect(unwrapped(text).filter((part) => part.includes(MARKER))).toEqual([]);
  const { findings } = await (await reopened(file)).ask<{ findings: Finding[] }>('findings');
  expect(findings.filter(({ rule }) => rule === 'drift')).toMatchObject([{ object: 'core/Secret/shop/applied' }]);
}

async function startRecording(name: string) {
  const child = spawn(process.execPath, [join(packageRoot, 'dist', 'cli.js'), 'record', ...source(), '-o', path(name)]);
  onTestFinished(() => void child.kill('SIGKILL'));
  let stderr = '';
  child.stderr.on('data', (chunk: Buffer) => (stderr += chunk.toString()));
  await waitUntil('the recording to begin', () => stderr.includes('until Ctrl-C'));
  return {
    written: async () => textOf(await readFile(path(name))),
    stop: (signal: NodeJS.Signals) => child.kill(signal) && once(child, 'exit'),
  };
}

it('would find the marker in a Helm record that was not redacted', async () => {
  const raw = await lab.kubectl(['get', 'secrets', '-n', 'shop', '-l', 'owner=helm', '-o', 'json']);
  expect(unwrapped(raw).join()).toContain(MARKER);
});

it('records for a duration, with no Secret value', async () => {
  expect(await runCli(['record', ...source(), '-o', path('timed'), '--duration', '1s'])).toMatchObject({ code: 0 });
  await expectRedacted(await readFile(path('timed')));
});

it('downloads history, with no Secret value', async () => {
  const engine = (await createEngine({
    kubeconfig: lab.kubeconfig,
    namespace: ['shop'],
    desired: [path('desired.yaml')],
  }))!;
  const history = new History(engine);
  const clusters = oneCluster(engine, history);
  onTestFinished(() => clusters.close());
  await engine.start().firstSync();
  const response = await createBackend(clusters).respond('recording', new Request('http://localhost/'));
  await expectRedacted(Buffer.from(await response.arrayBuffer()));
});

it('leaves a fight for check to find, after Ctrl-C and after kill -9', async () => {
  const [interrupted, killed] = await Promise.all([startRecording('interrupted'), startRecording('killed')]);
  const side = (manager: string) => ({
    manager,
    object: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'mode', namespace: 'shop' }, data: { manager } },
  });
  const fight = startFight(lab, [side('blue'), side('green')], 400);
  for (const { written } of [interrupted, killed]) {
    await waitUntil('flips on disk', async () => (await written()).split('"name":"mode"').length > 6);
  }
  expect(await interrupted.stop('SIGINT')).toEqual([0, null]);
  await Promise.all([killed.stop('SIGKILL'), fight.stop()]);

  const check = (name: string) => runCli(['check', '--from', path(name), '-o', 'json']);
  const stdout = expect.stringContaining('"rule": "fight"');
  expect(await Promise.all([check('interrupted'), check('killed')])).toMatchObject([
    { code: 1, stdout },
    { code: 2, stdout, stderr: expect.stringContaining('cut short') },
  ]);
});
