import type { ServerResponse } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { proxySignIn } from '@/server/http/auth/proxy';
import type { SignIn } from '@/server/http/auth/sign-in';
import { listen } from './http-server';

async function holdingServer(signIn?: SignIn) {
  const held: ServerResponse[] = [];
  const handle = (_: unknown, response: ServerResponse) => {
    held.push(response);
    response.flushHeaders();
    return Promise.resolve();
  };
  const server = await listen({ host: '127.0.0.1', port: 0, dev: false, isReady: () => true, handle, signIn });
  onTestFinished(() => server.close());
  return { held, url: server.url, get: (path: string) => fetch(server.url + path) };
}

it.each([
  [9000, 414],
  [20_000, 431],
])('refuses a query of %i bytes with %i, and names the limit', async (length, status) => {
  const { get } = await holdingServer();
  expect((await get(`/api/v1/graph?namespace=${'a'.repeat(8000)}`)).status).toBe(200);
  const response = await get(`/api/v1/graph?namespace=${'a'.repeat(length)}`);
  expect([response.status, await response.json()]).toEqual([
    status,
    { error: { code: 'query-too-long', message: expect.stringContaining('at most 8 KiB') } },
  ]);
});

it('serves 1,000 streams of screens and logs together, and one more when one closes', async () => {
  const { get, held } = await holdingServer();
  // Kept, since a response that is collected closes its connection.
  const open: Response[] = [];
  while (open.length < 1000) {
    const paths = Array.from({ length: 100 }, (_, index) => (index % 2 ? '/api/v1/stream?view=map' : '/api/v1/logs'));
    open.push(...(await Promise.all(paths.map(get))));
  }
  for (const path of ['/api/v1/stream', '/api/v1/logs?id=a', '/api/v1/%73tream']) {
    const refused = await get(path);
    expect([refused.status, await refused.json()]).toEqual([
      429,
      { error: { code: 'too-many-streams', message: expect.stringContaining('1,000 at once') } },
    ]);
  }
  expect((await get('/api/v1/graph')).status).toBe(200);
  expect(open.filter(({ ok }) => !ok)).toEqual([]);

  held[0]!.end();
  await expect.poll(async () => (await get('/api/v1/stream')).status).toBe(200);
});

it('serves one user 200 streams, whatever their groups, and leaves the rest to others', async () => {
  const { url, held } = await holdingServer(proxySignIn([{ address: '127.0.0.1', bits: 32 }], 3_600_000));
  const stream = (user: string, groups = '') =>
    fetch(`${url}/api/v1/stream`, { headers: { 'x-forwarded-user': user, 'x-forwarded-groups': groups } });
  const open = await Promise.all(Array.from({ length: 200 }, () => stream('alice')));
  const refused = await stream('alice', 'dev');
  expect([refused.status, await refused.text()]).toEqual([429, expect.stringContaining('each user 200 at once')]);
  open.push(await stream('bob'));
  expect(open.filter(({ ok }) => !ok)).toEqual([]);

  held[0]!.end();
  await expect.poll(async () => (await stream('alice')).status).toBe(200);
});
