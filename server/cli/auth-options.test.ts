import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Client, fromFlags, guarded } from '@/server/http/auth/testing/guarded';
import { folderWith } from '@/server/sources/files/testing/folder';

const TOKEN = 'a-token-of-some-length';

it.each([
  ['', '0.0.0.0 needs --auth'],
  ['--public-url https://map.example.com', '--public-url needs --auth'],
  ['--auth basic', 'token, oidc, proxy'],
  [`--auth-token ${TOKEN}`, '--auth-token has no effect without --auth token'],
  ['--auth token --trusted-proxy ::1', '--trusted-proxy has no effect without --auth proxy'],
  ['--auth token --auth-token hunter2', /^(?!.*hunter2).*16 to 1024/],
  [`--auth token --auth-token ${TOKEN} --auth-token-file x`, 'not both'],
  ['--auth token --auth-token-file absent.txt', 'Cannot read absent.txt'],
  ['--auth token --public-url https://example.com/driftmap', 'without a path'],
  ['--auth token --public-url example.com', 'such as https://'],
  ['--auth token --session-max-age 30d', 'at most 24d'],
  ['--auth proxy', 'needs --trusted-proxy'],
  ['--auth proxy --trusted-proxy 10.0.0.0/33', 'CIDR'],
  ['--auth proxy --trusted-proxy 10.0.0.0/', 'CIDR'],
  ['--auth proxy --trusted-proxy proxy.invalid', 'CIDR'],
  ['--auth oidc --oidc-client-id a', 'needs --oidc-issuer'],
  ['--auth oidc --oidc-issuer http://id.invalid', 'loopback only'],
  ['--auth oidc --oidc-issuer https://id.invalid/.well-known/openid-configuration', 'without /.well-known'],
  ['--auth oidc --oidc-issuer https://id.invalid --oidc-client-id a', 'needs --public-url'],
])('refuses "%s" on 0.0.0.0', async (flags, words) => {
  await expect(fromFlags(flags.split(' ').filter(Boolean), '0.0.0.0')).rejects.toThrow(words);
});

it('makes a new token each time, and shows none that was given', async () => {
  const made = async (...more: string[]) => (await fromFlags(['--auth', 'token', ...more])).newToken;
  expect(await made()).toMatch(/^[\w-]{43}$/);
  expect(await made()).not.toBe(await made());
  expect(await made('--auth-token', TOKEN)).toBeUndefined();
});

it('reads a token file however it was saved, and refuses an empty one', async () => {
  const folder = await folderWith({ token: Buffer.from(`\ufeff${TOKEN}\r\n`, 'utf16le'), empty: '\n' });
  const flags = (name: string) => ['--auth', 'token', '--auth-token-file', join(folder, name)];
  expect(await new Client(await guarded(flags('token'))).whoAmI({ authorization: `Bearer ${TOKEN}` })).toBe(
    'the server',
  );
  await expect(fromFlags(flags('empty'))).rejects.toThrow('is empty');
});
