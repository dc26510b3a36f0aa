import { once } from 'node:events';
import { spawn } from 'node:child_process';
import { chmod, link, lstat, readdir, readFile, rename, rm, stat, symlink, utimes, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { afterAll, afterEach, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { packageRoot } from '@/server/platform/package-root';
import { folderWith } from '@/server/sources/files/testing/folder';
import { startIssuer } from '../testing/issuer';
import { ManualClock } from '../testing/manual-clock';
import { openWith, serve } from '../testing/servers';
import { ClusterClient } from './client';
import { loadTarget } from './kubeconfig';
import { readKubeconfigFile } from './kubeconfig-file';

const issuer = await startIssuer();
afterAll(issuer.stop);
afterEach(() => void (issuer.controls.beforeAnswer = undefined));

/** At the present time, which the issuer goes by. */
function clockNow() {
  const clock = new ManualClock();
  clock.advance(Date.now() - clock.now());
  return clock;
}

async function signedIn(clientId: 'basic' | 'post' | 'public' = 'basic', changes = {}) {
  const user = await issuer.signIn(clientId);
  Object.assign(user['auth-provider'].config, changes);
  const { url, requests } = await serve();
  const opened = await openWith({ cluster: { server: url }, user }, { clock: clockNow() });
  const before = issuer.refreshes();
  return {
    ...opened,
    requests,
    original: user['auth-provider'].config,
    refreshes: () => issuer.refreshes() - before,
    saved: async (file = opened.kubeconfig) =>
      (await readKubeconfigFile(file))!.users![0]!.user!['auth-provider']!.config as Record<string, string>,
    another: () => new ClusterClient(opened.client.target, clockNow()),
  };
}

it.each(['basic', 'post', 'public'] as const)('refreshes for a %s client, and again at expiry', async (clientId) => {
  const { client, clock, requests, saved, original, refreshes } = await signedIn(clientId);
  await Promise.all([client.json('/api'), client.json('/apis')]);
  const first = await saved();
  expect(requests[0]?.headers.authorization).toBe(`Bearer ${first['id-token']}`);
  expect(first['refresh-token']).not.toBe(original['refresh-token']);
  clock.advance(500_000);
  await client.json('/api');
  expect(refreshes()).toBe(1);
  clock.advance(200_000);
  await client.json('/api');
  expect(refreshes()).toBe(2);
  expect((await saved())['refresh-token']).not.toBe(first['refresh-token']);
});

it('spends a refresh token once, though several Driftmaps share it', async () => {
  const { client, another, refreshes } = await signedIn();
  const clients = [client, another(), another()];
  await Promise.all(clients.map((each) => each.json('/api').finally(() => each.close())));
  expect(refreshes()).toBe(1);
});

it.each([
  ['symbolic', symlink],
  ['hard', link],
])("keeps the file's other content, its mode and a %s link", async (type, makeLink) => {
  const { client, folder, kubeconfig, saved, original } = await signedIn();
  const real = join(folder, 'real');
  const text = `# Mine\n${await readFile(kubeconfig, 'utf8')}unknown:   [1, 02]\n`;
  await rename(kubeconfig, real);
  await writeFile(real, text);
  await chmod(real, 0o640);
  await makeLink(real, kubeconfig);
  await client.json('/api');
  const fresh = await saved(real);
  expect(fresh['id-token']).not.toBe(original['id-token']);
  const restored = (await readFile(real, 'utf8'))
    .replace(fresh['id-token']!, original['id-token'])
    .replace(fresh['refresh-token']!, original['refresh-token']);
  expect(restored).toBe(text);
  expect((await stat(real)).mode & 0o777).toBe(0o640);
  expect((await lstat(kubeconfig)).isSymbolicLink()).toBe(type === 'symbolic');
  expect((await readdir(folder)).sort()).toEqual(['config', 'real']);
});

it('saves to that file of KUBECONFIG which defines the user', async () => {
  const { kubeconfig, saved, original } = await signedIn();
  const first = join(await folderWith({ first: stringify({ 'current-context': 'test' }) }), 'first');
  const client = new ClusterClient(
    (await loadTarget({ env: { KUBECONFIG: first + delimiter + kubeconfig } }))!,
    clockNow(),
  );
  await client.json('/api').finally(() => client.close());
  expect((await saved())['refresh-token']).not.toBe(original['refresh-token']);
  expect(await readFile(first, 'utf8')).toBe('current-context: test\n');
});

it('spends nothing while a lock was left behind, and does not remove that', async () => {
  const { client, clock, kubeconfig, refreshes } = await signedIn();
  const lock = `${kubeconfig}.lock`;
  await writeFile(lock, '');
  await utimes(lock, 1, 1);
  await expect(client.json('/api')).rejects.toThrow(`while ${lock} exists`);
  expect(refreshes()).toBe(0);
  await rm(lock);
  clock.advance(1000);
  expect(await client.json('/api')).toEqual({});
});

it('saves a refresh that is under way when the client is closed', async () => {
  const { client, saved, original } = await signedIn();
  await new Promise<void>((resolve) => {
    issuer.controls.beforeAnswer = () => Promise.resolve().then(resolve);
    void client.json('/api').catch(() => undefined);
  });
  client.close();
  await client.settled();
  expect((await saved())['refresh-token']).not.toBe(original['refresh-token']);
});

it('saves a refresh that is under way at Ctrl-C, and leaves no lock', async () => {
  const { kubeconfig, folder, saved, original } = await signedIn();
  const args = [join(packageRoot, 'dist', 'cli.js'), 'graph', '--kubeconfig', kubeconfig];
  const child = spawn(process.execPath, args, { stdio: 'ignore' });
  issuer.controls.beforeAnswer = () => Promise.resolve(child.kill('SIGINT'));
  expect(await once(child, 'exit')).toEqual([null, 'SIGINT']);
  expect((await saved())['refresh-token']).not.toBe(original['refresh-token']);
  expect(await readdir(folder)).toEqual(['config']);
});

it("never sends a token of another issuer, when the user's name has been given to one", async () => {
  const { client, kubeconfig, requests, refreshes } = await signedIn();
  await writeFile(kubeconfig, (await readFile(kubeconfig, 'utf8')).replace('client-id: basic', 'client-id: post'));
  await expect(client.json('/api')).rejects.toThrow('has expired');
  expect([requests, refreshes()]).toEqual([[], 0]);
});

it.each([
  ['a revoked login', { 'refresh-token': 'hunter2' }, /invalid_grant.*Sign in again/],
  ['a wrong secret', { 'client-secret': 'hunter2' }, /invalid_client.*Sign in again/],
  ['no refresh token', { 'refresh-token': '' }, /no refresh token.*Sign in again/],
  ['an issuer that is not trusted', { 'idp-certificate-authority-data': '' }, /SELF_SIGNED.*"idp-certificate/],
  ['an issuer without TLS', { 'idp-issuer-url': 'http://issuer.invalid' }, /no https address/],
])('for %s gives the cause and the fix, and changes nothing', async (_, changes, expected) => {
  const { client, folder, requests, saved, original } = await signedIn('basic', changes);
  const { problem } = (await client.json('/api').catch((error: unknown) => error)) as { problem: object };
  expect(Object.values(problem).join(' ')).toMatch(expected);
  expect(JSON.stringify(problem)).not.toContain('hunter2');
  expect([await saved(), await readdir(folder), requests]).toEqual([original, ['config'], []]);
});
