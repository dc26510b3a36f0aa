import { Command } from 'commander';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { stringify } from 'yaml';
import { serve } from '@/server/sources/cluster/testing/servers';
import { folderWith } from '@/server/sources/files/testing/folder';
import { kubectlFlags, withPlainSwitches } from './kubectl-options';
import { showProgress } from './progress';
import { createEngine, withSourceOptions, type SourceOptions } from './source-options';
import { runCli } from './testing/run-cli';

async function kubeconfigFor(server: string) {
  const config = {
    'current-context': 'one',
    contexts: [{ name: 'one', context: { cluster: 'one', user: 'one' } }],
    clusters: ['one', 'two'].map((name) => ({ name, cluster: { server: `${server}/${name}` } })),
    users: [
      { name: 'one', user: { username: 'admin', password: 'secret' } },
      { name: 'two', user: { token: 'second' } },
    ],
  };
  return join(await folderWith({ config: stringify(config) }), 'config');
}

function parsed(...args: string[]): SourceOptions {
  const command = withSourceOptions(new Command().exitOverride().configureOutput({ writeErr: () => undefined }));
  return command.parse(args, { from: 'user' }).opts();
}

it.each<[string, string, object]>([
  [
    '--as ana --as-group a --as-group b --as-uid 7',
    '/one/api',
    { 'impersonate-user': 'ana', 'impersonate-group': 'a, b', 'impersonate-uid': '7' },
  ],
  ['--cluster two --user two', '/two/api', { authorization: 'Bearer second' }],
  ['-s URL/three --token narrow', '/three/api', { authorization: 'Bearer narrow' }],
])('sends what %s asks for', async (flags, url, headers) => {
  const server = await serve();
  const options = parsed(
    '--kubeconfig',
    await kubeconfigFor(server.url),
    ...flags.replace('URL', server.url).split(' '),
  );
  const api = (await createEngine(options))!.source.api!;
  await api.json('/api').finally(() => api.close());
  expect(server.requests).toMatchObject([{ url, headers }]);
});

it("drops the context's credential for --token, and keeps the token out of commands to paste", async () => {
  const options = parsed(
    '--kubeconfig',
    await kubeconfigFor('https://127.0.0.1'),
    '--token=narrow',
    '--cluster=two',
    '--as=ana',
  );
  const { target } = (await createEngine(options))!.source.api!;
  expect(target.user).toEqual({ token: 'narrow', as: 'ana' });
  expect(kubectlFlags(target, options).slice(1)).toEqual(['--context=one', '--cluster=two', '--as=ana']);
});

it.each([
  ['7', 7000],
  ['0', 0],
  ['250ms', 250],
  ['1m1.5s', 61_500],
])('reads --request-timeout %s', (text, milliseconds) => {
  expect(parsed('--request-timeout', text).requestTimeout).toBe(milliseconds);
});

it.each([
  '--request-timeout=soon',
  '--request-timeout=5s!',
  '--as=',
  '--token=',
  '--as=ana --demo',
  '--certificate-authority=no-such-file',
  '--client-certificate=no-such-file',
  '--client-key=no-such-file',
])('refuses %s', (flags) => {
  expect(() => parsed(...flags.split(' '))).toThrow(/is invalid|cannot be used with/);
});

it('takes a switch with =true, as kubectl does, and never reads =false as on', () => {
  expect(parsed(...withPlainSwitches(['--insecure-skip-tls-verify=true']))).toEqual({ insecureSkipTlsVerify: true });
  expect(() => parsed(...withPlainSwitches(['--insecure-skip-tls-verify=false']))).toThrow('unknown option');
});

it('gives up on a silent --server after --request-timeout, without a kubeconfig, and shows a pipe no progress', async () => {
  const { url } = await serve(() => undefined);
  const { code, stderr } = await runCli(['check', '--server', url, '--request-timeout', '2s', '--all-namespaces=true']);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: .*nothing came for 2s/)]);
});

it('shows a slow first sync on one line of a terminal, and erases it', async () => {
  const engine = (await createEngine({ kubeconfig: await kubeconfigFor('https://127.0.0.1') }))!;
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  vi.useFakeTimers();
  try {
    const hide = showProgress(engine, 20);
    vi.advanceTimersByTime(900);
    expect(write).not.toHaveBeenCalled();
    vi.advanceTimersByTime(100);
    hide();
    vi.advanceTimersByTime(1000);
    expect(write.mock.calls.flat()).toEqual(['\r\u001b[K1s: connecting to o', '\r\u001b[K']);
  } finally {
    vi.useRealTimers();
    write.mockRestore();
  }
});
