import { describe, expect, it, vi } from 'vitest';
import { ACCOUNT_HEADER } from '@/lib/api/account';
import { PATIENCE_MS } from '@/scripts/test-environment.js';
import { visitOf } from './identity';
import { Client, guarded } from './testing/guarded';

const TOKEN = 'a-token-of-some-length+&=';

async function start(...more: string[]) {
  const url = await guarded(['--auth', 'token', '--auth-token', TOKEN, ...more]);
  const client = new Client(url);
  const signIn = (token = TOKEN, headers: Record<string, string> = { origin: url }, query = '') =>
    client.send(`/auth/sign-in${query}`, { method: 'POST', headers, body: new URLSearchParams({ token }).toString() });
  return { url, client, signIn };
}

describe('without an identity', () => {
  it('answers the probes and the sign-in page, and nothing else', async () => {
    const { client } = await start();
    const wanted = {
      200: ['/healthz', '/readyz', '/auth/sign-in'],
      401: ['/api/v1/graph', '/api/v1/stream?x', '/api/none', '/metrics', '/_next/static/a.js'],
      303: ['/', '/map', '/icon.svg', '/elk/worker.js', '/auth/callback', '/auth/sign-out', '/healthz/', '/healthzz'],
    };
    for (const [status, paths] of Object.entries(wanted)) {
      for (const path of paths) expect((await client.send(path)).status, path).toBe(Number(status));
    }
    const write = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' };
    const { status, body, headers } = await client.send('/api/v1/baselines', write);
    expect([status, headers['www-authenticate']]).toEqual([401, 'Bearer realm="Driftmap"']);
    expect(JSON.parse(body)).toEqual({ error: { code: 'signed-out', message: expect.stringContaining('Sign in') } });
  });

  it('gives no upgraded connection', async () => {
    const { client } = await start();
    await expect(client.send('/', { headers: { connection: 'upgrade', upgrade: 'websocket' } })).rejects.toThrow();
  });

  it('keeps what a client sent as text on the sign-in page, which runs no script', async () => {
    const { client } = await start();
    const { body, headers } = await client.send('/auth/sign-in?return=/"><b>', {
      headers: { cookie: 'driftmap-theme="><b>' },
    });
    expect(body).not.toContain('<b>');
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'; style-src 'sha256-[^']+';/);
  });
});

describe('the token', () => {
  it('is exchanged for a cookie that does not hold it, and leads to the page asked for', async () => {
    const { url, client, signIn } = await start();
    const { location = '' } = (await client.send('/map?namespace=shop')).headers;
    const { headers } = await signIn(` ${TOKEN}\n`, undefined, new URL(location, url).search);
    expect(headers.location).toBe('/map?namespace=shop');
    expect(headers['set-cookie']).toEqual([
      expect.stringMatching(/^driftmap-session-\d+=[\w-]{43}; Path=\/; Max-Age=43200; HttpOnly; SameSite=Lax$/),
    ]);
    expect(await client.whoAmI()).toBe('the server');
  });

  it.each(['', 'wrong', TOKEN.slice(0, -1), `${TOKEN}x`])('is not %j', async (given) => {
    const { client, signIn } = await start();
    expect(await signIn(given)).toMatchObject({ status: 401, body: expect.stringContaining('not the token') });
    expect(await client.whoAmI()).toBe('signed-out');
    expect(await client.whoAmI({ authorization: `Bearer ${given}` })).toMatch(/wrong-token|signed-out/);
  });

  it('works as a bearer token', async () => {
    const { client } = await start();
    expect(await client.whoAmI({ authorization: `bearer ${TOKEN}` })).toBe('the server');
    expect(client.cookie).toBe('');
  });

  it('is not taken from another origin, from none, or in a huge body', async () => {
    const { client, signIn } = await start();
    expect((await signIn(TOKEN, { origin: 'https://example.com' })).status).toBe(403);
    expect((await signIn(TOKEN, {})).status).toBe(403);
    expect((await signIn('x'.repeat(5000))).status).toBe(413);
    expect(client.cookie).toBe('');
  });
});

describe('a sign-in', () => {
  it('ends with its streams on sign-out, also for a copy of the cookie', async () => {
    const { url, client, signIn } = await start();
    await signIn();
    const { cookie } = client;
    const stream = await client.openStream();
    const signOut = (origin: string) => client.send('/auth/sign-out', { method: 'POST', headers: { origin } });
    expect((await signOut('https://example.com')).status).toBe(403);
    expect(await client.whoAmI()).toBe('the server');
    expect((await signOut(url)).headers['set-cookie']?.[0]).toContain('Max-Age=0');
    expect(await stream.ended).toBe('cut');
    expect(await client.whoAmI({ cookie })).toBe('signed-out');
  });

  it('expires with its streams', async () => {
    const { client, signIn } = await start('--session-max-age', '2s');
    await signIn();
    const streams = await Promise.all([client.openStream(), client.openStream({ authorization: `Bearer ${TOKEN}` })]);
    for (const { status, ended } of streams) expect([status, await ended]).toEqual([200, 'cut']);
    expect(await client.whoAmI()).toBe('signed-out');
  });

  it('replaces the cookie that the browser had', async () => {
    const { client, signIn } = await start();
    await signIn();
    const { cookie } = client;
    await signIn();
    expect([await client.whoAmI({ cookie }), await client.whoAmI()]).toEqual(['signed-out', 'the server']);
  });

  it.each([
    [['--public-url', 'https://map.example.com'], { host: 'map.example.com', origin: 'https://map.example.com' }],
    [[], { host: '10.1.2.3', origin: 'https://10.1.2.3', 'x-forwarded-proto': 'https' }],
  ])('has a Secure cookie behind TLS: %j', async (flags, headers) => {
    const { client, signIn } = await start(...flags);
    expect((await signIn(TOKEN, headers)).headers['set-cookie']?.[0]).toMatch(/^__Host-driftmap-session=.*; Secure$/);
    expect(await client.whoAmI(headers)).toBe('the server');
  });
});

describe('hosts', () => {
  const PUBLIC = ['--public-url', 'https://map.example.com'];

  it.each([
    [PUBLIC, 'MAP.example.com:443', undefined, 'the server'],
    [PUBLIC, '10.1.2.3:4380', undefined, 'the server'],
    [PUBLIC, '[fd00::1]:4380', undefined, 'the server'],
    [PUBLIC, 'localhost:9000', 'http://localhost:9000', 'the server'],
    [PUBLIC, '127.0.0.1:4380', 'https://map.example.com', 'the server'],
    [PUBLIC, 'other.example.com', undefined, 'foreign-host'],
    [PUBLIC, 'map.example.com.example.org', undefined, 'foreign-host'],
    [PUBLIC, 'map.example.com', 'http://map.example.com', 'foreign-origin'],
    [PUBLIC, 'map.example.com', 'https://other.example.com', 'foreign-origin'],
    [PUBLIC, 'map.example.com', 'null', 'foreign-origin'],
    [[], '10.1.2.3:4380', 'http://10.1.2.3:4380', 'the server'],
    [[], 'map.example.com', undefined, 'foreign-host'],
  ])('under %j, Host %s with Origin %s gives %s', async (flags, host, origin, outcome) => {
    const { client } = await start(...flags);
    expect(await client.whoAmI({ host, authorization: `Bearer ${TOKEN}`, ...(origin && { origin }) })).toBe(outcome);
    expect((await client.send('/readyz', { headers: { host } })).status).toBe(200);
  });
});

describe('visitOf', () => {
  it('refuses a request with no ticket, or with one whose request is over', async () => {
    const { headers } = JSON.parse((await new Client(await guarded([])).send('/')).body);
    expect(() => visitOf(new Request('http://localhost'))).toThrow('not part of a current visit');
    await vi.waitFor(
      () => expect(() => visitOf(new Request('http://localhost', { headers }))).toThrow('not part'),
      PATIENCE_MS,
    );
  });

  it("takes no client's word for the ticket or the account", async () => {
    const sent = { 'x-driftmap-visit': 'mine', [ACCOUNT_HEADER]: 'mine' };
    const { headers } = JSON.parse((await new Client(await guarded([])).send('/', { headers: sent })).body);
    for (const name of Object.keys(sent)) expect(headers).toHaveProperty(name);
    expect(JSON.stringify(headers)).not.toContain('mine');
  });
});
