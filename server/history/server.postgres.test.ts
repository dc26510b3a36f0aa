// What only a database server brings: lost sessions, shared migrations and imports.
import { randomUUID } from 'node:crypto';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { queryAt } from '@/lab/postgres/postgres';
import { NOW } from '@/lib/testing/cluster';
import type { ChangePage } from '@/lib/views/timeline/timeline';
import { folderWith } from '@/server/sources/files/testing/folder';
import { Redactor } from '@/server/sources/redaction/redactor';
import type { HistoryStore } from './history-store';
import { importHistory } from './import-history';
import { postgresStore } from './postgres-store';
import { Connection, lockKey } from './postgres/connection';
import { writeLockOf } from './postgres/session';
import { sqliteStore } from './sqlite-store';
import { linkTo } from './testing/link';
import { historyUrl, locationFor, storedNumber } from './testing/store';
import { configMap, KEY, until, watched } from './testing/watched';

const query = <Row>(sql: string, values?: unknown[]) => queryAt<Row>(historyUrl!, sql, values);

function closing<Store extends HistoryStore>(store: Store) {
  onTestFinished(() => store.close());
  return store;
}
const storeOf = (schema: string) => closing(postgresStore(new Redactor(KEY), historyUrl!, schema));

it('migrates once when several start together, and leaves a newer schema alone', async () => {
  const schema = locationFor(undefined)!;
  const opened = await Promise.all([1, 2, 3].map(() => storeOf(schema).open([])));
  expect(opened.map(({ role }) => role).sort()).toEqual(['reader', 'reader', 'writer']);
  expect(await query(`SELECT FROM ${schema}.used`)).toHaveLength(1);
  await query(`INSERT INTO ${schema}.kysely_migration VALUES ('9999', '')`);
  await expect(storeOf(schema).open([])).rejects.toMatchObject({ code: 'newer' });
});

it('refuses every write of a process that has lost its lock, and lets it read on', async () => {
  const schema = locationFor(undefined)!;
  const [old, next] = [storeOf(schema), storeOf(schema)];
  await old.open([]);
  const holder =
    "SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory' AND classid = $1 AND objid = $2";
  await query(holder, lockKey(writeLockOf(schema)));
  expect((await next.open([])).role).toBe('writer');
  await next.saveAlerts([{ key: 'a', json: '1' }], []);
  await expect.poll(() => old.listAlerts()).toHaveLength(1);

  await expect(old.saveAlerts([], ['a'])).rejects.toMatchObject({ code: 'failed' });
  await expect(old.prune({ maxAgeMs: 1, maxBytes: 1 }, NOW)).rejects.toMatchObject({ code: 'failed' });
  await expect(old.write([{ type: 'version', at: NOW, key: '#desired', json: '{}' }])).rejects.toMatchObject({
    code: 'failed',
  });
  expect([(await old.open([])).role, await next.seqAt(NOW), await next.listAlerts()]).toMatchObject([
    'reader',
    0,
    [{ key: 'a' }],
  ]);
});

it("insists on TLS for a provider's sslmode=require, without the driver's warning", async () => {
  const warn = vi.spyOn(process, 'emitWarning');
  onTestFinished(() => warn.mockRestore());
  await expect(Connection.open(`${historyUrl!}?sslmode=require`, 1000)).rejects.toThrow('does not support SSL');
  expect(warn).not.toHaveBeenCalled();
});

it('logs an outage once, although each attempt fails in another way', async () => {
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => stderr.mockRestore());
  const link = await linkTo(historyUrl!);
  await watched({ historyUrl: link.url }).list([configMap('a', {})]);
  link.cut();
  await until(() => link.refused() >= 4);
  expect(stderr.mock.calls.map(([line]) => String(line).split(': ')[1]).sort()).toEqual([
    'History cannot be written to PostgreSQL',
    'The baselines and acceptances cannot be read',
  ]);
});

it('deletes an expired history that nobody has open, and keeps its baselines', async () => {
  const schema = `driftmap_${randomUUID().slice(0, 8)}`;
  const gone = watched({ locate: () => Promise.resolve(schema) });
  await gone.list([configMap('a', {})]);
  await gone.history.baselines!.save('kept', gone.engine);
  await gone.close();
  await watched({ clock: { now: NOW + 120_000 }, retention: { maxAgeMs: 60_000, maxBytes: 1e9 } }).list([]);
  await until(async () => (await query(`SELECT FROM ${schema}.items`)).length === 0);
  expect(await query(`SELECT name FROM ${schema}.baselines`)).toEqual([{ name: 'kept' }]);
});

it('imports a released SQLite history whole, goes on with it, and overwrites nothing unasked', async () => {
  const [folder, clock] = [await folderWith({}), { now: NOW + 60_000 }];
  const stem = join(folder, 'test');
  for (const name of ['history', 'baselines'])
    await copyFile(join(import.meta.dirname, 'fixtures', `version-1.${name}.db`), `${stem}.${name}.db`);
  const old = watched({ clock, historyUrl: undefined, locate: () => Promise.resolve(stem) });
  await old.list([configMap('settings', { mode: 'fast' })]);
  for (let n = 0; n < 600; n++) old.after(1, configMap('settings', { mode: `${n}` }));
  const { store } = await old.history.open();
  await store.saveAlerts([{ key: 'a', json: '1' }], []);
  await store.saveAcceptance(
    { finding: 'f', object: 'core/ConfigMap/shop/settings', reason: 'Sale', at: '', digest: 'x' },
    0,
  );
  await old.close();

  const run = async (replace: boolean) => {
    const stores = [sqliteStore(new Redactor(KEY), stem), storeOf(locationFor(folder)!)] as const;
    return importHistory(...stores, { hasHistory: true, replace }).finally(() =>
      Promise.all(stores.map((each) => each.close())),
    );
  };
  const imported = await run(false);
  await expect(run(false)).rejects.toThrow('has a history of this cluster already');
  expect(await run(true)).toEqual(imported);
  expect(await storedNumber(folder, 'SELECT count(*) FROM changes')).toBe(imported.changes);

  const contentOf = async (each: HistoryStore) => {
    await each.openToRead();
    const listing = { from: 0, before: 1e6, limit: 2000, isWhole: true };
    return Promise.all([
      each.listEntries({ after: 0, upTo: 1e6, events: 'all' }, listing),
      each.recentChanges(undefined),
      each.gaps(0, clock.now),
      each.stateSlice(3, undefined, 0),
      each.listAlerts(),
      each.listAcceptances(),
      each.baselinePart('first', 0),
    ]);
  };
  const content = await contentOf(closing(sqliteStore(new Redactor(KEY), stem)));
  expect(content[0]).toHaveLength(602);
  expect(await contentOf(storeOf(locationFor(folder)!))).toEqual(content);

  clock.now += 60_000;
  const next = watched({ folder, clock });
  await next.list([configMap('settings', { mode: 'last' })]);
  expect((await next.ask<ChangePage>('changes', 'limit=1')).entries).toMatchObject([
    { foundLater: true, fields: [{ before: '599', after: 'last' }] },
  ]);
});
