import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { copyFile, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { EVERYTHING } from '@/lib/k8s/scope';
import { NOW } from '@/lib/testing/cluster';
import type { ChangePage, HistoryStatus, Timeline } from '@/lib/views/timeline/timeline';
import { folderWith } from '@/server/sources/files/testing/folder';
import { unpack, unpackText, type Blob } from './database/blobs';
import { Sqlite } from './sqlite/sqlite';
import { configMap, historyFile, iso, until, watched } from './testing/watched';

let writerCode: string;

// Compiling it in each process would take seconds.
beforeAll(async () => {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'testing', 'writer-process.ts')],
    // The package's root is found from this.
    define: { 'import.meta.url': JSON.stringify(import.meta.resolve('@/server/platform/package-root')) },
    bundle: true,
    platform: 'node',
    write: false,
  });
  writerCode = outputFiles[0]!.text;
});

/** `limits` is shell, run before the process starts. */
async function startWriter(folder: string, name: string, limits = ':') {
  const script = join(await folderWith({ 'writer.cjs': writerCode }), 'writer.cjs');
  const child = spawn('sh', ['-c', `${limits}; exec "$@"`, 'sh', process.execPath, script, folder, name]);
  const exited = once(child, 'exit');
  const writer = {
    stderr: '',
    last: { n: 0, live: 0 } as Partial<HistoryStatus> & { n: number; live: number },
    kill: () => (child.kill('SIGKILL'), exited),
  };
  createInterface(child.stdout).on('line', (line) => (writer.last = JSON.parse(line) as typeof writer.last));
  child.stderr.on('data', (chunk: Buffer) => (writer.stderr += chunk.toString()));
  onTestFinished(async () => {
    await writer.kill();
  });
  return writer;
}

function storedCounter(folder: string) {
  const db = new Sqlite(historyFile(folder));
  const row = db.first<{ body: Blob }>("SELECT body FROM items WHERE key = 'core/ConfigMap/shop/counter'");
  db.close();
  return row ? (unpack(row.body) as { data: { writer: string; n: number } }).data : { writer: '', n: 0 };
}

/** Checks the file, and returns every value that the counter had. */
async function wholeStory(folder: string) {
  expect(new Sqlite(historyFile(folder)).all('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  const next = watched({ folder, clock: { now: Date.now() } });
  await next.list([]);
  const values: { writer: string; n: number }[] = [];
  for await (const { event } of next.history.events(next.history.status.from!, next.clock.now)) {
    if (event.type === 'upsert') values.push(event.object.data as (typeof values)[0]);
  }
  return { values, gaps: (await next.ask<Timeline>('timeline')).gaps };
}

const isUnbroken = (values: { n: number }[]) => values.every(({ n }, index) => n === values[0]!.n + index);

function stderrOfThisProcess() {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  return () => write.mock.calls.join();
}

async function someHistory(objects = [configMap('a', { n: '1' })]) {
  const folder = await folderWith({});
  const first = watched({ folder });
  await first.list(objects);
  await first.close();
  return folder;
}

describe('another process', () => {
  it('loses nothing that it had written to kill -9, and leaves a sound file', async () => {
    const folder = await folderWith({});
    const writer = await startWriter(folder, 'one');
    await until(() => writer.last.from !== undefined && writer.last.n > 100);
    // Nobody asks for these to be written: they get there by themselves.
    const { n } = writer.last;
    await until(() => storedCounter(folder).n >= n);
    await writer.kill();
    const { values, gaps } = await wholeStory(folder);
    expect([isUnbroken(values), values.at(-1)!.n >= n]).toEqual([true, true]);
    expect(gaps).toMatchObject([{ reason: 'stopped' }]);
  });

  it('reads what the first one writes, and takes over when that is killed', async () => {
    const folder = await folderWith({});
    const first = await startWriter(folder, 'one');
    await until(() => first.last.from !== undefined);
    const second = await startWriter(folder, 'two');
    await until(() => second.last.from !== undefined && second.last.n > 50);
    expect([second.last.from, second.last.problem]).toEqual([first.last.from, undefined]);
    expect(second.stderr).toContain('Another Driftmap is writing');
    expect(storedCounter(folder).writer).toBe('one');

    await first.kill();
    await until(() => storedCounter(folder).writer === 'two');
    const { n } = second.last;
    await until(() => storedCounter(folder).n > n);
    await second.kill();
    const { values } = await wholeStory(folder);
    const change = values.findIndex(({ writer }) => writer === 'two');
    expect([isUnbroken(values.slice(0, change)), isUnbroken(values.slice(change))]).toEqual([true, true]);
  });

  it('stays live and warns when the disk takes no more', async () => {
    const folder = await folderWith({});
    const writer = await startWriter(folder, 'one', 'ulimit -f 4000');
    await until(() => writer.last.problem !== undefined && writer.stderr.includes('warning: History cannot be'));
    const { n } = writer.last;
    await until(() => writer.last.live > n + 20);
    await writer.kill();
    expect((await wholeStory(folder)).values.length).toBeGreaterThan(0);
  });

  it('may save a baseline while the first one writes', async () => {
    const folder = await folderWith({});
    const writer = await startWriter(folder, 'one');
    await until(() => writer.last.from !== undefined);
    stderrOfThisProcess();
    const second = watched({ folder });
    await second.list([configMap('a', {})]);
    expect(await second.history.baselines!.save('before', second.engine)).toMatchObject({ objects: 1 });
    const { n } = writer.last;
    await until(() => storedCounter(folder).n > n);
    expect(writer.stderr).toBe('');
  });
});

describe('a file or folder that fails', () => {
  it('warns on the page while the folder is unwritable, and goes on once it is mended', async () => {
    const stderr = stderrOfThisProcess();
    // Not even root can make a folder inside a file.
    const blocker = join(await folderWith({ data: '' }), 'data');
    const live = watched({ folder: join(blocker, 'history') });
    await live.list([configMap('a', {})]);
    expect((await live.respond('object', 'id=core/ConfigMap/shop/a')).status).toBe(200);
    const reader = (await live.respond('stream')).body!.pipeThrough(new TextDecoderStream()).getReader();
    await reader.read();
    expect((await reader.read()).value).toMatch(
      /"light":"live".*"unreadable":\[\{"message":"History cannot be written/,
    );
    expect(stderr()).toContain('warning: History cannot be written');

    await rm(blocker);
    await until(() => live.history.status.problem === undefined && live.history.status.from !== undefined);
    expect((await live.respond('object', `id=core/ConfigMap/shop/a&at=${iso(NOW)}`)).status).toBe(200);
  });

  it.each<[string, (good: Buffer) => Buffer]>([
    ['is no database', () => Buffer.from('not a database\n'.repeat(100))],
    ['is cut short', (good) => good.subarray(0, good.length / 2)],
    ['has pages overwritten', (good) => Buffer.from(good).fill(0xa5, 12 * 4096)],
  ])('sets aside a file that %s', async (_, spoil) => {
    const stderr = stderrOfThisProcess();
    const many = Array.from({ length: 500 }, (_, n) => configMap(`c${n}`, { n }));
    const folder = await someHistory(many);
    const spoilt = spoil(await readFile(historyFile(folder)));
    await writeFile(historyFile(folder), spoilt);
    const live = watched({ folder, clock: { now: NOW + 1000 } });
    await live.list(many);
    await until(() => live.history.status.from === NOW + 1000);
    const aside = /is now (.*)\.$/.exec(live.history.status.problem!.message)![1]!;
    expect((await readFile(aside)).equals(spoilt)).toBe(true);
    expect(stderr()).toContain('warning: The history was damaged');
    const db = await live.history.read({ at: NOW + 1000, scope: EVERYTHING, namespaces: undefined });
    expect(db.topology.everythingIn(null)).toHaveLength(500);
  });

  it('refuses a newer schema and leaves it as it is', async () => {
    const stderr = stderrOfThisProcess();
    const folder = await someHistory();
    new Sqlite(historyFile(folder)).exec('PRAGMA user_version = 99; PRAGMA wal_checkpoint(TRUNCATE)');
    const before = await readFile(historyFile(folder));
    const live = watched({ folder });
    await live.list([configMap('b', {})]);
    await expect(live.ask('timeline')).rejects.toThrow(/404.*newer Driftmap/);
    await live.close();
    expect(stderr()).toContain('version 99');
    expect((await readFile(historyFile(folder))).equals(before)).toBe(true);
  });

  it('makes a gap of what overflows the queue, and catches up', async () => {
    stderrOfThisProcess();
    const live = watched({ mostWaitingCharacters: 5000 });
    await live.list([configMap('gone', {})]);
    for (let n = 1; n <= 100; n++) live.after(1, configMap('a', { n }));
    live.emit({ type: 'delete', id: 'core/ConfigMap/shop/gone' });
    expect(live.history.status.problem?.message).toContain('faster than history can be written');
    await until(() => live.history.status.problem === undefined);
    const { entries } = await live.ask<ChangePage>('changes');
    expect(entries.slice(0, 2)).toMatchObject([
      { type: 'deleted', foundLater: true },
      { fields: [{ after: 100 }], foundLater: true },
    ]);
    const gap = { from: entries[2]!.at, to: NOW + 100, reason: 'unwritten' };
    expect((await live.ask<Timeline>('timeline')).gaps).toEqual([gap]);
  });
});

describe('the files', () => {
  it('are for their owner alone, and hold no Secret value, packed or not', async () => {
    const folder = join(await folderWith({}), 'history');
    const secret = (value: string) => {
      const plain = { apiVersion: 'v1', kind: 'Secret', data: { password: btoa(value) } };
      const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(plain) };
      return { ...plain, metadata: { name: 'db', namespace: 'shop', annotations } };
    };
    const live = watched({ folder });
    await live.list([secret('secret-marker-1'), configMap('a', { text: 'plain-marker' })]);
    live.after(1000, secret('secret-marker-2'));
    await live.history.baselines!.save('now', live.engine);
    live.emit({ type: 'delete', id: 'core/Secret/shop/db' });
    await live.settle();

    const files = (await readdir(folder)).map((name) => join(folder, name));
    expect(files).toContain(`${historyFile(folder)}-wal`);
    for (const path of [folder, ...files]) expect((await stat(path)).mode & 0o077, path).toBe(0);
    const blobs = [
      ...new Sqlite(historyFile(folder)).all<{ blob: Blob | null }>(
        'SELECT body AS blob FROM items UNION SELECT patch FROM changes UNION SELECT checkpoint FROM changes',
      ),
      ...new Sqlite(join(folder, 'test.baselines.db')).all<{ blob: Blob }>('SELECT events AS blob FROM parts'),
    ];
    const raw = await Promise.all(files.map((path) => readFile(path, 'latin1')));
    const text = [...raw, ...blobs.map(({ blob }) => blob && unpackText(blob))].join();
    expect(text).toMatch(/plain-marker/);
    expect(text).toMatch(/"password":"driftmap-digest:/);
    expect(text).not.toMatch(new RegExp(`secret-marker|${btoa('secret-marke')}`));
  });

  it('hold the last change by the time that closing is done, as on SIGTERM', async () => {
    const [folder, copy, clock] = [await folderWith({}), await folderWith({}), { now: NOW }];
    const first = watched({ folder, clock });
    await first.list([]);
    const at = first.after(1000, configMap('last', {}));
    await first.close();
    // At once, so that no ordinary round of writing can stand in for the last.
    cpSync(folder, copy, { recursive: true });

    clock.now += 1000;
    const second = watched({ folder: copy, clock });
    await second.list([]);
    expect(await (await second.respond('graph', `at=${iso(at)}`)).text()).toContain('core/ConfigMap/shop/last');
  });

  it('keep baselines beyond retention, by name', async () => {
    const [folder, clock] = [await folderWith({}), { now: NOW }];
    const first = watched({ folder, clock });
    await first.list([configMap('a', { n: '1' })]);
    await first.history.baselines!.save('release', first.engine);
    await first.close();
    clock.now += 1e9;
    const second = watched({ folder, clock, retention: { maxAgeMs: 1000, maxBytes: 1e9 } });
    await second.list([]);
    const baselines = second.history.baselines!;
    expect(await baselines.save('release', second.engine)).toBeUndefined();
    const { graph } = await baselines.open('release', second.engine);
    expect(graph.body('core/ConfigMap/shop/a')).toEqual(configMap('a', { n: '1' }));
    await baselines.save('release', second.engine, { replace: true });
    expect(await baselines.list()).toEqual([{ name: 'release', at: clock.now, objects: 0 }]);
    expect([await baselines.delete('release'), await baselines.delete('release')]).toEqual([true, false]);
    await expect(baselines.open('release', second.engine)).rejects.toThrow('No baseline is called release.');
  });

  it('of schema version 1 still open', async () => {
    const folder = await folderWith({});
    for (const name of ['history', 'baselines']) {
      await copyFile(join(import.meta.dirname, 'fixtures', `version-1.${name}.db`), join(folder, `test.${name}.db`));
    }
    const live = watched({ folder, clock: { now: NOW + 60_000 } });
    await live.list([configMap('settings', { mode: 'fast' })]);
    const { entries } = await live.ask<ChangePage>('changes');
    expect(entries).toMatchObject([
      { type: 'deleted', object: 'core/ConfigMap/shop/old', at: NOW + 2000 },
      { type: 'changed', at: NOW + 1000, fields: [{ field: 'data.mode', before: 'safe', after: 'fast' }] },
    ]);
    expect((await live.ask<ChangePage>('changes', 'reactions=folded')).entries).toEqual(entries);
    const { topology } = await live.history.read({ at: NOW, scope: EVERYTHING, namespaces: undefined });
    const bodies = topology.everythingIn(null).map(({ id }) => topology.body(id));
    expect(bodies).toEqual([configMap('old', {}), configMap('settings', { mode: 'safe' })]);
    const { info, graph } = await live.history.baselines!.open('first', live.engine);
    expect(info).toMatchObject({ at: NOW, objects: 2 });
    expect([...graph.ids()]).toHaveLength(2);
  });
});
