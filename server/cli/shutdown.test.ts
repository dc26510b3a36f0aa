import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { startDashboard } from '@/e2e/support/dashboard';
import { packageRoot } from '@/server/platform/package-root';
import { folderWith } from '@/server/sources/files/testing/folder';
import { closeWithin } from './shutdown';

it('gives up on what never closes, and says so', async () => {
  await expect(closeWithin(10, [() => new Promise(() => undefined)])).rejects.toThrow('was cut short');
});

it('lets the rest finish when one fails', async () => {
  let isFlushed = false;
  const flush = async () => void (isFlushed = await nextTurn(true));
  await expect(closeWithin(60_000, [() => Promise.reject(new Error('broken')), flush])).rejects.toThrow('broken');
  expect(isFlushed).toBe(true);
});

it('stops in good order while its source is still being read', async () => {
  const dataDir = await folderWith({});
  const flags = ['--no-open', '--port=0', `--data-dir=${dataDir}`, '--from=-'];
  const child = spawn(process.execPath, [join(packageRoot, 'dist', 'cli.js'), ...flags]);
  onTestFinished(() => void child.kill('SIGKILL'));
  // More than a pipe holds, so this is taken only once the command is reading. The input never ends.
  await new Promise((resolve) => child.stdin.write('# more to come\n'.repeat(100_000), resolve));
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

it('stops within its deadline while the API server answers nothing', async () => {
  const silent = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void silent.close());
  await once(silent, 'listening');
  const asked = once(silent, 'request');
  const server = `http://127.0.0.1:${(silent.address() as AddressInfo).port}`;
  const kubeconfig = JSON.stringify({
    'current-context': 'c',
    contexts: [{ name: 'c', context: { cluster: 'c' } }],
    clusters: [{ name: 'c', cluster: { server } }],
  });
  const dashboard = await startDashboard(['--kubeconfig', join(await folderWith({ kubeconfig }), 'kubeconfig')], {
    ready: false,
  });
  onTestFinished(() => dashboard.stop());
  await asked;
  expect(await dashboard.kill('SIGTERM')).toBe(0);
});
