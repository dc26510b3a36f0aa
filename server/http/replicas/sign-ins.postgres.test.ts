import { expect, it, onTestFinished } from 'vitest';
import { queryAt } from '@/lab/postgres/postgres';
import { historyUrl } from '@/server/history/testing/store';
import { Client, guarded } from '@/server/http/auth/testing/guarded';
import { CLIENT, startProvider } from '@/server/http/auth/testing/provider';
import { SharedDatabase } from './shared-database';
import { SharedSignIns } from './shared-sign-ins';

const TOKEN = '0123456789abcdef0123';

/** An HTTP server on the shared database. Behind one address, a browser sends all replicas the same Host and cookies. */
async function replica(args: string[]) {
  const database = new SharedDatabase(historyUrl!);
  onTestFinished(() => database.close());
  await database.connect();
  const url = await guarded(args, '127.0.0.1', new SharedSignIns(database));
  return { database, url };
}
const withToken = (token = TOKEN) => replica(['--auth', 'token', '--auth-token', token]);

class Browser extends Client {
  constructor() {
    super('http://localhost');
  }

  at({ url }: { url: string }, path: string, body?: string) {
    const headers = { host: 'localhost', origin: 'http://localhost' };
    return this.send(url + path, { method: body === undefined ? 'GET' : 'POST', headers, body });
  }

  statusAt(...replicas: { url: string }[]) {
    return Promise.all(replicas.map(async (each) => (await this.at(each, '/api/v1/graph')).status));
  }
}

it('shares a session and its end, keeps it over a restart, and ends it with the token', async () => {
  const [a, b, browser] = [await withToken(), await withToken(), new Browser()];
  await browser.at(a, '/auth/sign-in', `token=${TOKEN}`);
  const [[name, secret]] = [...browser.cookies] as [[string, string]];
  expect(await browser.statusAt(a, b, await withToken(), await withToken('another-token-0123456789'))).toEqual([
    200, 200, 200, 401,
  ]);
  expect(JSON.stringify(await queryAt(historyUrl!, 'TABLE driftmap.sign_ins'))).not.toContain(secret);

  const stream = browser.at(a, '/api/v1/stream').catch(() => 'cut');
  await browser.at(b, '/auth/sign-out', '');
  browser.cookies.set(name, secret);
  expect(await browser.statusAt(a, b)).toEqual([401, 401]);
  expect(await stream).toSatisfy(
    (end: string | { status: number }) => end === 'cut' || (end as { status: number }).status === 401,
  );
});

it('goes on without the database, and then stores what began and ended meanwhile', async () => {
  const [a, b, early, late] = [await withToken(), await withToken(), new Browser(), new Browser()];
  await early.at(b, '/auth/sign-in', `token=${TOKEN}`);
  const cookies = [...early.cookies];
  expect(await early.statusAt(a)).toEqual([200]);
  await a.database.close();
  expect(await early.statusAt(a)).toEqual([200]);
  await early.at(a, '/auth/sign-out', '');
  await late.at(a, '/auth/sign-in', `token=${TOKEN}`);
  for (const [name, value] of cookies) early.cookies.set(name, value);
  await a.database.connect();
  expect([await late.statusAt(a), await late.statusAt(b), await early.statusAt(a, b)]).toEqual([
    [200],
    [200],
    [401, 401],
  ]);
});

it('finishes an OIDC sign-in on another replica, once, and only in the browser that began it', async () => {
  const provider = await startProvider();
  onTestFinished(() => provider.stop());
  const flags = [
    '--auth',
    'oidc',
    '--oidc-issuer',
    provider.issuer,
    '--oidc-client-id',
    CLIENT.id,
    '--oidc-client-secret',
    CLIENT.secret,
  ];
  const [a, b] = [await replica(flags), await replica(flags)];
  const [browser, atProvider] = [new Client(a.url), new Client(provider.issuer)];
  const next = async (url: string) => (await atProvider.send(url)).headers.location!;
  const form = await next((await browser.send('/auth/start')).headers.location!);
  const { pathname, search, host } = new URL(await next(await next(`${form}?login=alice`)));
  const finish = async (client: Client) => (await client.send(b.url + pathname + search, { headers: { host } })).status;
  expect([await finish(new Client(b.url)), await finish(browser), await finish(browser)]).toEqual([400, 303, 400]);
  expect(await browser.whoAmI()).toEqual({ user: `${provider.issuer}#alice`, groups: [] });
});
