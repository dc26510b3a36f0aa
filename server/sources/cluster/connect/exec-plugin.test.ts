import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { folderWith } from '@/server/sources/files/testing/folder';
import { certificateFor, clientNameOf, openWith, serve, trusting } from '../testing/servers';

const pair = await certificateFor('127.0.0.1');
const apiVersion = 'client.authentication.k8s.io/v1';
const PREAMBLE = `
  const fs = require('node:fs');
  fs.appendFileSync(process.env.RUNS, JSON.stringify({ pid: process.pid, env: process.env }) + '\\n');
  const run = fs.readFileSync(process.env.RUNS, 'utf8').split('\\n').length - 1;
  const issue = (status) => console.log(JSON.stringify({ apiVersion: '${apiVersion}', kind: 'ExecCredential', status }));
`;
const ISSUE_TOKEN = `issue({ token: 'token-' + run })`;

async function withPlugin(script: string, { exec = {}, answer }: { exec?: object; answer?: RequestListener } = {}) {
  const log = join(await folderWith({}), 'runs');
  const { url, requests } = await serve(answer, { ...pair, requestCert: true, rejectUnauthorized: false });
  const plugin = { apiVersion, command: process.execPath, args: ['-e', PREAMBLE + script], interactiveMode: 'Never' };
  const user = { exec: { ...plugin, env: [{ name: 'RUNS', value: log }], ...exec } };
  const opened = await openWith({ cluster: { server: url, ...trusting(pair) }, user }, { env: { PROFILE: 'work' } });
  const runs = () =>
    (existsSync(log) ? readFileSync(log, 'utf8') : '')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line) as { pid: number; env: Record<string, string> });
  const tokens = () => requests.map(({ headers }) => headers.authorization?.replace('Bearer ', ''));
  return { ...opened, url, requests, runs, tokens };
}

const many = <T>(request: () => Promise<T>) => Promise.all(Array.from({ length: 10 }, request));

it('runs once for many requests, with the environment and KUBERNETES_EXEC_INFO', async () => {
  const { client, url, runs, tokens } = await withPlugin(ISSUE_TOKEN, { exec: { provideClusterInfo: true } });
  await many(() => client.json('/api'));
  expect(tokens()).toEqual(Array(10).fill('token-1'));
  expect(runs()).toMatchObject([{ env: { PROFILE: 'work' } }]);
  expect(JSON.parse(runs()[0]!.env.KUBERNETES_EXEC_INFO!)).toEqual({
    apiVersion,
    kind: 'ExecCredential',
    spec: { interactive: false, cluster: { server: url, ...trusting(pair) } },
  });
});

it('runs again shortly before its token expires', async () => {
  const script = `issue({ token: 'token-' + run, expirationTimestamp: '2025-01-01T00:10:00Z' })`;
  const { client, clock, tokens } = await withPlugin(script);
  for (const seconds of [0, 580, 15]) {
    clock.advance(seconds * 1000);
    await client.json('/api');
  }
  expect(tokens()).toEqual(['token-1', 'token-1', 'token-2']);
});

it('runs once more when many requests are refused with 401', async () => {
  const { client, runs } = await withPlugin(ISSUE_TOKEN, {
    answer: ({ headers }, response) =>
      response.writeHead(headers.authorization === 'Bearer token-1' ? 401 : 200).end('1'),
  });
  expect(await many(() => client.json('/api'))).toEqual(Array(10).fill(1));
  expect(runs()).toHaveLength(2);
});

it('is not run over and over for a server that refuses every token', async () => {
  const { client, runs } = await withPlugin(ISSUE_TOKEN, { answer: (_, response) => response.writeHead(401).end() });
  for (let attempt = 0; attempt < 5; attempt++) await expect(client.json('/api')).rejects.toThrow('HTTP 401');
  expect(runs()).toHaveLength(2);
});

it('may issue a client certificate', async () => {
  const { cert, key } = await certificateFor('ann');
  const { client, requests } = await withPlugin(
    `issue(${JSON.stringify({ clientCertificateData: cert, clientKeyData: key })})`,
  );
  await client.json('/api');
  expect(clientNameOf(requests[0]!)).toBe('ann');
});

/** Starts a process that holds both pipes, and writes to them once a file exists. */
const LEAVE_CHILD = `
  const script = 'setInterval(() => { if (!fs.existsSync(process.env.RUNS + ".go")) return;' +
    'fs.writeSync(1, "late"); fs.writeSync(2, " "); fs.writeFileSync(process.env.RUNS + ".alive", ""); process.exit() }, 20)';
  const child = require('node:child_process').spawn(process.execPath, ['-e', script], { stdio: 'inherit' });
  child.unref();
`;

async function withChildLeft(script: string) {
  const plugin = await withPlugin(LEAVE_CHILD + script);
  const expectChildAlive = async () => {
    const log = plugin.runs()[0]!.env.RUNS!;
    writeFileSync(`${log}.go`, '');
    await expect.poll(() => existsSync(`${log}.alive`)).toBe(true);
  };
  onTestFinished(expectChildAlive);
  return plugin;
}

it('is done when it exits, and a process that it leaves running lives on', async () => {
  const { client, tokens } = await withChildLeft(ISSUE_TOKEN);
  await client.json('/api');
  expect(tokens()).toEqual(['token-1']);
});

it.each([
  ['fails', `console.error('no session'); process.exitCode = 3`, 'exit code 3'],
  ['prints something else', `console.log('hello')`, 'did not print an ExecCredential'],
])('that %s and leaves a process running is not waited for', async (_, script, message) => {
  const { client, clock } = await withChildLeft(script);
  const request = client.json('/api');
  await vi.waitUntil(() => clock.pending.length === 2, { timeout: 50_000 });
  clock.advance(500);
  await expect(request).rejects.toThrow(message);
});

it('is killed when it hangs', async () => {
  const { client, clock, runs } = await withPlugin('setInterval(() => {}, 1000)');
  const request = client.json('/api');
  await vi.waitUntil(() => runs().length === 1, { timeout: 50_000 });
  clock.advance(90_000);
  await expect(request).rejects.toThrow('did not finish within 90 seconds');
  await vi.waitFor(() => expect(() => process.kill(runs()[0]!.pid, 0)).toThrow('ESRCH'), { timeout: 50_000 });
});

it.each([
  [
    'fails',
    `console.error('session expired'); process.exit(3)`,
    {},
    /exit code 3. It said: session expired/,
    /Sign in/,
  ],
  ['prints something else', `console.log('hunter2')`, {}, /^(?!.*hunter2).*did not print an ExecCredential/, /Sign in/],
  ['is not installed', '', { command: './no-such-plugin', installHint: 'Get it.' }, /is not installed/, /^Get it.$/],
  ['needs a terminal', '', { interactiveMode: 'Always' }, /needs a terminal/, /from a terminal/],
])('that %s is named, with a fix, and nothing is sent', async (_, script, exec, message, fix) => {
  const { client, requests } = await withPlugin(script, { exec });
  await expect(client.json('/api')).rejects.toMatchObject({
    problem: { message: expect.stringMatching(message), fix: expect.stringMatching(fix) },
  });
  expect(requests).toEqual([]);
});
