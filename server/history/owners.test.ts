// Whose files a credential opens, on servers that answer a SelfSubjectReview in each way, and retention of the others.
import { existsSync } from 'node:fs';
import { copyFile, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { NOW } from '@/lib/testing/cluster';
import { openWith, serve } from '@/server/sources/cluster/testing/servers';
import { folderWith } from '@/server/sources/files/testing/folder';
import { Redactor } from '@/server/sources/redaction/redactor';
import { Sqlite } from './sqlite/sqlite';
import type { HistoryStore } from './history-store';
import { locator } from './location';
import { sqliteStore } from './sqlite-store';
import { configMap, until, watched } from './testing/watched';

type Answer = (user: string, path: string) => [status: number, body: object];

const reviews: Answer = (username) => [201, { status: { userInfo: { username } } }];
const lacks: Answer = () => [404, {}];
const refuses: Answer = (user) => [
  403,
  { kind: 'Status', message: `forbidden: User "${user}" cannot create resource "selfsubjectreviews" in API group` },
];

/** A token is `USER.ANYTHING`. */
async function cluster(answer: Answer) {
  const dataDir = await folderWith({});
  const server = { answer };
  const { url } = await serve(({ method, url: path = '', headers }, response) => {
    const user = /^Bearer ([^.]*)/.exec(headers.authorization ?? '')?.[1] ?? '';
    const [status, body] = method === 'POST' ? server.answer(user, path) : [200, { metadata: { uid: 'one' } }];
    response.writeHead(status).end(JSON.stringify(body));
  });
  /** The stem that a dashboard with this credential writes to. */
  const open = async (user: object) => {
    const stem = await locator((await openWith({ cluster: { server: url }, user })).client, { dataDir: dataDir })();
    const store = sqliteStore(new Redactor(), stem);
    await store.open([]);
    await store.close();
    return stem;
  };
  return Object.assign(server, { open });
}

describe('a credential', () => {
  it.each<[string, Answer]>([
    ['answers', reviews],
    ['answers only in v1beta1', (user, path) => (path.includes('v1beta1') ? reviews : lacks)(user, path)],
    ['refuses', refuses],
  ])("opens its user's history, and no other's, where the server %s", async (_, answer) => {
    const { open } = await cluster(answer);
    const first = await open({ token: 'ann.1' });
    expect(await open({ token: 'ann.2' })).toBe(first);
    expect(await open({ token: 'bob.1' })).not.toBe(first);
    expect(await open({ token: 'ann.1', as: 'ann', 'as-groups': ['admins'] })).not.toBe(first);
  });

  it.each<[string, Answer]>([
    ['lacks the review', lacks],
    ['fails', () => [502, {}]],
  ])('stands for itself where the server %s, and is adopted once it answers', async (_, answer) => {
    const server = await cluster(answer);
    const first = await server.open({ token: 'ann.1' });
    expect(await server.open({ token: 'bob.1' })).not.toBe(first);
    server.answer = reviews;
    expect([await server.open({ token: 'ann.1' }), await server.open({ token: 'ann.2' })]).toEqual([first, first]);
    server.answer = lacks;
    expect(await server.open({ token: 'ann.2' })).toBe(first);
  });

  it("in a file does not open the last user's history for the next", async () => {
    const server = await cluster(reviews);
    const tokenFile = join(await folderWith({}), 'token');
    const openAs = (token: string) => writeFile(tokenFile, token).then(() => server.open({ tokenFile }));
    const [ann, bob] = [await openAs('ann.1'), await openAs('bob.1')];
    expect([ann === bob, await openAs('ann.2'), await openAs('bob.2')]).toEqual([false, ann, bob]);
    server.answer = lacks;
    expect([ann, bob]).not.toContain(await openAs('eve.1'));
  });

  it('of an assumed AWS role is the same user in each session', async () => {
    const { open } = await cluster(reviews);
    const session = (name: string) => open({ token: `arn:aws:sts::1:assumed-role/${name}` });
    const first = await session('dev/botocore-session-1767225600');
    expect(await session('dev/botocore-session-1767229200')).toBe(first);
    expect(await session('ops/botocore-session-1767225600')).not.toBe(first);
  });

  it("finds the baselines that each of its user's credentials saved before they were known to be one", async () => {
    const server = await cluster(lacks);
    const using = async <T>(token: string, work: (store: HistoryStore) => Promise<T>) => {
      const store = sqliteStore(new Redactor(), await server.open({ token }));
      return work(store).finally(() => store.close());
    };
    const save = (token: string, name: string, at: number) =>
      using(token, (store) => store.saveBaseline(0, { name, at, objects: 0 }, false));
    const list = async (token: string) =>
      (await using(token, (store) => store.listBaselines())).map(({ name, at }) => `${name}@${at}`);
    await save('ann.1', 'old', 1);
    await save('ann.1', 'both', 2);
    await save('ann.2', 'both', 3);
    server.answer = reviews;
    expect([await list('ann.1'), await list('ann.2'), await list('bob.1')]).toEqual([
      ['both@2', 'old@1'],
      ['both@3', 'old@1'],
      [],
    ]);
    expect(await save('ann.2', 'old', 4)).toBe(false);
    expect(await using('ann.2', (store) => store.deleteBaseline('old'))).toBe(true);
    expect(await list('ann.1')).toEqual(['both@2']);
  });
});

it('prunes the histories that are no longer opened, but not those that are held, newer or kept for longer', async () => {
  const DAY = 86_400_000;
  const folder = await folderWith({});
  const fileOf = (name: string) => join(folder, `${name}.history.db`);
  const open = async (name: string, now: number, days?: number) => {
    const retention = days === undefined ? undefined : { maxAgeMs: days * DAY, maxBytes: 1e9 };
    const live = watched({ locate: () => Promise.resolve(join(folder, name)), clock: { now }, retention });
    await live.list([configMap('a', { n: 0 })]);
    return live;
  };
  for (const name of ['history', 'baselines']) {
    await copyFile(join(import.meta.dirname, 'fixtures', `version-1.${name}.db`), join(folder, `expired.${name}.db`));
  }
  await (await open('long', NOW, 30)).close();
  await (await open('newer', NOW)).close();
  new Sqlite(fileOf('newer')).exec('PRAGMA user_version = 99; PRAGMA wal_checkpoint(TRUNCATE)');
  const newer = await readFile(fileOf('newer'));
  await open('held', NOW);
  const recent = await open('recent', NOW);
  recent.after(5 * DAY, configMap('a', { n: 1 }));
  await recent.close();
  await copyFile(join(import.meta.dirname, 'fixtures', 'version-1.history.db'), fileOf('x-last'));

  const live = await open('own', NOW + 8 * DAY, 7);
  await until(() => !existsSync(fileOf('x-last')));
  await live.close();
  const left = (await readdir(folder)).filter((name) => name.endsWith('.db') || name.startsWith('expired.history'));
  expect(left.sort()).toEqual([
    'expired.baselines.db',
    ...['held', 'long', 'newer', 'own', 'recent'].map((name) => `${name}.history.db`),
  ]);
  expect((await readFile(fileOf('newer'))).equals(newer)).toBe(true);
  const oldest = (name: string) => new Sqlite(fileOf(name)).number('SELECT min(at) FROM changes');
  expect(['recent', 'long', 'held'].map(oldest)).toEqual([NOW + 5 * DAY, NOW, NOW]);
});
