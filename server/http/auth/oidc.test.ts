import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { Client, guarded } from './testing/guarded';
import { CLIENT, newKey, PUBLIC_CLIENT_ID, startProvider, type Tampering } from './testing/provider';

const CONFIDENTIAL = ['--oidc-client-id', CLIENT.id, '--oidc-client-secret', CLIENT.secret];
const BY_EMAIL = [...CONFIDENTIAL, '--oidc-user-claim', 'email', '--oidc-groups-claim', 'groups'];
const ALICE = { user: 'alice@example.com', groups: ['on-call'] };

let provider: Awaited<ReturnType<typeof startProvider>>;
let logged: string;
beforeAll(async () => void (provider = await startProvider()));
afterAll(() => provider.stop());
beforeEach(() => {
  logged = '';
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => Boolean((logged += String(text))));
});
afterEach(() => {
  vi.restoreAllMocks();
  Object.assign(provider.controls, { tampering: undefined, isDown: false, metadata: undefined });
  expect(logged).not.toContain(CLIENT.secret);
  expect(logged, 'a token, code or cookie').not.toMatch(/[\w-]{43}/);
});

const serve = (flags = BY_EMAIL) => guarded(['--auth', 'oidc', '--oidc-issuer', provider.issuer, ...flags]);

/** Logs in at the provider, and gives the address that it sends the browser back to. */
async function callbackFor(client: Client, login = 'alice', start = '/auth/start') {
  const atProvider = new Client(provider.issuer);
  const next = async (url: string) => (await atProvider.send(url)).headers.location!;
  const form = await next((await client.send(start)).headers.location!);
  return next(await next(`${form}?login=${login}`));
}

async function signIn(url: string, login?: string) {
  const client = new Client(url);
  return { client, answer: await client.send(await callbackFor(client, login)) };
}

describe('signing in', () => {
  it('uses PKCE, and returns to the page asked for', async () => {
    const client = new Client(await serve());
    const asked = new URL((await client.send('/auth/start')).headers.location!).searchParams;
    expect(Object.fromEntries(asked)).toMatchObject({ code_challenge_method: 'S256', scope: 'openid email profile' });
    const callback = await callbackFor(client, 'alice', '/auth/start?return=%2Fdrift%3Fnamespace%3Dshop');
    expect((await client.send(callback)).headers.location).toBe('/drift?namespace=shop');
    expect(await client.whoAmI()).toEqual(ALICE);
  });

  it('names users as Kubernetes does by default, also for a public client', async () => {
    const { client } = await signIn(await serve(['--oidc-client-id', PUBLIC_CLIENT_ID]));
    expect(await client.whoAmI()).toEqual({ user: `${provider.issuer}#alice`, groups: [] });
  });

  it('sends the secret as Basic credentials where the provider takes only those', async () => {
    provider.controls.metadata = { token_endpoint_auth_methods_supported: ['client_secret_basic'] };
    expect(await (await signIn(await serve())).client.whoAmI()).toEqual(ALICE);
  });

  it('works in two tabs at once', async () => {
    const client = new Client(await serve());
    for (const callback of [await callbackFor(client), await callbackFor(client)]) {
      expect((await client.send(callback)).status).toBe(303);
    }
  });

  it('has the provider return to --public-url, whatever the Host', async () => {
    const client = new Client(await serve([...BY_EMAIL, '--public-url', 'https://map.example.com']));
    const { location, 'set-cookie': cookies } = (await client.send('/auth/start')).headers;
    expect(new URL(location!).searchParams.get('redirect_uri')).toBe('https://map.example.com/auth/callback');
    expect(cookies?.[0]).toMatch(/^__Host-.*; HttpOnly; SameSite=Lax; Secure$/);
  });

  it("lets a user's many sign-ins push out only that user's oldest", async () => {
    const url = await serve();
    const [bob, first, second] = [await signIn(url, 'bob'), await signIn(url), await signIn(url)];
    await Promise.all(Array.from({ length: 19 }, () => signIn(url)));
    expect(await bob.client.whoAmI()).toMatchObject({ user: 'bob@example.com' });
    expect([await first.client.whoAmI(), await second.client.whoAmI()]).toEqual(['signed-out', ALICE]);
  });
});

describe('an ID token', () => {
  it('is accepted when the test only signs it again, and gives no system group', async () => {
    provider.controls.tampering = { claims: { groups: ['system:masters', 'dev'] } };
    expect(await (await signIn(await serve())).client.whoAmI()).toEqual({ ...ALICE, groups: ['dev'] });
  });

  it.each<[string, Tampering, RegExp]>([
    ['the wrong audience', { claims: { aud: 'another-client' } }, /audience/],
    ['an expiry in the past', { claims: { exp: Math.floor(Date.now() / 1000) - 120 } }, /expiration/],
    ['another issuer', { claims: { iss: 'https://example.com' } }, /issuer/],
    ['the nonce of another sign-in', { claims: { nonce: 'another' } }, /nonce/],
    ['the signature of another key', { key: newKey() }, /signature/],
    ['an unverified email address', { claims: { email_verified: false } }, /not verified/],
    ['a system user', { claims: { email: 'system:admin' } }, /kept for Kubernetes/],
  ])('is refused with %s', async (_, tampering, cause) => {
    provider.controls.tampering = tampering;
    const { client, answer } = await signIn(await serve());
    expect([401, 403]).toContain(answer.status);
    expect(/role="alert">(.*)</.exec(answer.body)?.[1]).toMatch(cause);
    expect(await client.whoAmI()).toBe('signed-out');
  });
});

describe('a callback', () => {
  const UNKNOWN = { status: 400, body: expect.stringContaining('already used') };

  it('is refused when its state is replayed', async () => {
    const client = new Client(await serve());
    const callback = await callbackFor(client);
    const headers = { cookie: client.cookie };
    expect((await client.send(callback)).status).toBe(303);
    const replay = await client.send(callback, { headers });
    expect(replay).toMatchObject(UNKNOWN);
    expect(replay.headers['set-cookie']).toBeUndefined();
  });

  it('is refused in another browser, and stays good for its own', async () => {
    const url = await serve();
    const [own, other] = [new Client(url), new Client(url)];
    const callback = await callbackFor(own);
    expect(await other.send(callback)).toMatchObject(UNKNOWN);
    await other.send('/auth/start');
    expect(await other.send(callback)).toMatchObject(UNKNOWN);
    expect((await own.send(callback)).status).toBe(303);
  });

  it("is refused with another sign-in's code", async () => {
    const url = await serve();
    const client = new Client(url);
    const callback = new URL(await callbackFor(client));
    callback.searchParams.set('code', new URL(await callbackFor(new Client(url), 'bob')).searchParams.get('code')!);
    expect(await client.send(callback.href)).toMatchObject({
      status: 401,
      body: expect.stringContaining('invalid_grant'),
    });
  });

  it("shows the provider's refusal as text", async () => {
    const client = new Client(await serve());
    const callback = `${await callbackFor(client)}&error=access_denied&error_description=<b>no`;
    expect((await client.send(callback)).body).toContain('access_denied (&#60;b&#62;no)');
  });
});

describe('the provider', () => {
  it('may be down at the start', async () => {
    provider.controls.isDown = true;
    const url = await serve();
    expect(await new Client(url).send('/auth/start')).toMatchObject({
      status: 502,
      body: expect.stringContaining('HTTP 503'),
    });
    expect(logged).toContain(`${provider.issuer} cannot be used`);
    provider.controls.isDown = false;
    expect(await (await signIn(url)).client.whoAmI()).toEqual(ALICE);
  });

  it.each([
    [{ token_endpoint: 'http://provider.invalid/token' }, 'token_endpoint is not an https address'],
    [{ issuer: 'https://provider.invalid' }, 'does not match'],
  ])('is not used when it publishes %j', async (metadata, words) => {
    provider.controls.metadata = metadata;
    expect((await new Client(await serve()).send('/auth/start')).body).toContain(words);
  });

  it('names a wrong client secret as the cause', async () => {
    const { answer } = await signIn(await serve([...BY_EMAIL, '--oidc-client-secret', 'wrong']));
    expect(answer.body).toMatch(/invalid_client|client id and secret/);
  });
});
