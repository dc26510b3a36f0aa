import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { EVERYTHING } from '@/lib/k8s/scope';
import { NOW } from '@/lib/testing/cluster';
import { changesQuerySchema } from '@/lib/views/timeline/query';
import type { ChangePage } from '@/lib/views/timeline/timeline';
import { runCli } from '@/server/cli/testing/run-cli';
import { Engine } from '@/server/engine/engine';
import { folderWith } from '@/server/sources/files/testing/folder';
import { openRecording } from '@/server/sources/recording/testing/open-recording';
import { historyFor } from './for-source';
import { whoIs } from './location';
import { configMap, coverage, iso, until, watched } from './testing/watched';
import { changes } from './timeline';

describe('a recording', () => {
  const HOUR = 3_600_000;
  const lines = [
    { format: 'driftmap-recording', version: 1, startedAt: iso(NOW), name: 'staging' },
    { at: 0, ...coverage('synced') },
    { at: 0, type: 'connection', connection: { status: 'connected' } },
    { at: 0, type: 'ready' },
    ...Array.from({ length: 600 }, (_, n) => ({ at: (n + 1) * HOUR, type: 'upsert', object: configMap('a', { n }) })),
    { at: 601 * HOUR, type: 'end' },
  ];

  it.each([
    ['at its end', {}, 599],
    ['with some of its past behind it', { past: 2.5 * HOUR }, 1],
  ])('opens %s', async (_, options, last) => {
    const folder = await folderWith({ file: lines.map((line) => JSON.stringify(line)).join('\n') });
    const engine = new Engine(await openRecording(join(folder, 'file'), options));
    const history = historyFor(engine, folder, { maxAgeMs: 1, maxBytes: 1 })!;
    onTestFinished(() => engine.stop().then(() => history.close()));
    await engine.start().firstSync();
    expect(engine.read(EVERYTHING).topology.body('core/ConfigMap/shop/a')?.data).toEqual({ n: last });
    const { topology } = await history.read({ at: NOW + HOUR, scope: EVERYTHING, namespaces: undefined });
    expect(topology.body('core/ConfigMap/shop/a')?.data).toEqual({ n: 0 });
    const viewing = { history, scope: EVERYTHING, categoryOf: () => 'configuration' as const };
    const { entries } = await changes(viewing, changesQuerySchema.parse({ limit: 1 }));
    expect(entries).toMatchObject([{ at: NOW + (last + 1) * HOUR, fields: [{ after: last }] }]);
  });
});

describe('whose history it is', () => {
  it('begins another when the cluster at the same address is a new one', async () => {
    const folder = await folderWith({});
    let cluster = 'old';
    const live = watched({ locate: () => Promise.resolve(join(folder, cluster)) });
    await live.list([configMap('a', {})]);
    live.emit({ type: 'connection', connection: { status: 'failed' } });
    cluster = 'new';
    const at = live.after(1000);
    live.emit({ type: 'connection', connection: { status: 'connected' } });
    live.emit({ type: 'delete', id: 'core/ConfigMap/shop/a' });
    await until(() => live.history.status.from === at);
    expect((await live.ask<ChangePage>('changes')).entries).toEqual([]);
  });

  it('follows a user through a renewed token, and tells users apart', () => {
    const token = (sub: string, exp: number) => ({ token: `e30.${btoa(JSON.stringify({ iss: 'idp', sub, exp }))}.x` });
    expect(whoIs(token('ann', 1))).toEqual(whoIs(token('ann', 2)));
    const users = [token('ann', 1), token('bob', 1), { ...token('ann', 1), as: 'bob' }, { token: 'a' }, { token: 'b' }];
    expect(new Set(users.map((user) => JSON.stringify(whoIs(user)))).size).toBe(users.length);
  });
});

it.each([
  ['--history-max-age', '7', 'such as 90m'],
  ['--history-max-size', '1000', 'such as 500MB'],
])('refuses %s %s', async (flag, value, words) => {
  expect(await runCli(['--demo', flag, value])).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
});
