import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import type { KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { NOW } from '@/lib/testing/cluster';
import type { ChangePage, Timeline } from '@/lib/views/timeline/timeline';
import { historyLines } from '@/server/history/recording/history-lines';
import { configMap, iso, KEY, watched } from '@/server/history/testing/watched';
import { folderWith } from '@/server/sources/files/testing/folder';
import { reopened } from '@/server/sources/recording/testing/reopened';

type Live = ReturnType<typeof watched>;
const A = 'core/ConfigMap/shop/a';

const secret = (password: string): KubeObject => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'db', namespace: 'shop', uid: 'db' },
  stringData: { password, user: 'steady', empty: '' },
});
const desired = (...objects: KubeObject[]): Extract<SourceEvent, { type: 'desired' }> => ({
  type: 'desired',
  changed: objects.map((object) => ({ object, file: 'shop.yaml', lines: [1, { data: 5 }] })),
  removed: [],
  problems: [],
});

async function download(live: Live, query = '') {
  const response = await live.respond('recording', query);
  expect(response.headers.get('Content-Disposition')).toMatch(/^attachment; filename="[\w-]+\.driftmap"$/);
  return Buffer.from(await response.arrayBuffer());
}

describe('a download of history', () => {
  it('opens with the state at its start and the changes up to its end', async () => {
    const live = watched();
    await live.list([configMap('a', { n: '0' })]);
    const times = ['1', '2', '3', '4'].map((n) => live.after(1000, configMap('a', { n })));
    const copy = await reopened(await download(live, `from=${iso(NOW + 1500)}&to=${iso(NOW + 3500)}`));
    expect((await copy.ask<Timeline>('timeline')).window).toEqual({ from: NOW + 1500, to: NOW + 3500 });
    expect((await copy.ask<ChangePage>('changes')).entries).toMatchObject([
      { at: times[2], fields: [{ before: '2', after: '3' }] },
      { at: times[1], fields: [{ before: '1', after: '2' }] },
    ]);
  });

  it("shows a Secret's change, under a key of its own", async () => {
    const live = watched();
    await live.list([secret('first')]);
    live.after(1000, secret('second'));
    const files = [await download(live), await download(live)];
    const [one, other] = files.map((file) => gunzipSync(file).toString()) as [string, string];
    const [, keyId, digest] = KEY.digest('core/Secret/shop/db', 'password', 'first').split(':');
    expect(JSON.stringify([...live.engine.feed.events()])).toContain(keyId);
    for (const trace of [keyId, digest, /"user":"([^"]+)/.exec(other)![1]]) expect(one).not.toContain(trace);
    expect(one).toMatch(/"empty":"driftmap-digest:\w+:0"/);
    const { entries } = await (await reopened(files[0]!)).ask<ChangePage>('changes');
    expect(entries).toMatchObject([{ fields: [{ field: expect.stringMatching(/ata\.password$/) }] }]);
  });

  it('holds declarations and schemas, so that drift comes and goes as it did', async () => {
    const live = watched();
    const schema = {
      kinds: { 'v1/Thing': 'thing' },
      types: { thing: { fields: { size: { quantity: true as const } } } },
    };
    live.emit(desired(configMap('a', { n: '1' }), secret('declared')));
    live.emit({ type: 'schema', apiVersion: 'v1', schema });
    await live.list([configMap('a', { n: '0' }), secret('live')]);
    live.after(1000);
    live.emit({ ...desired(), removed: [A] });
    const file = await download(live);
    const copy = await reopened(file);
    expect(await copy.ask('findings', `at=${iso(NOW + 500)}`)).toMatchObject({
      findings: [
        { rule: 'drift', object: A, declared: '1', live: '0' },
        { rule: 'drift', object: 'core/Secret/shop/db' },
      ],
    });
    expect(await copy.ask('findings')).toEqual(await live.ask('findings'));
    expect([...copy.engine.feed.events()]).toContainEqual({ type: 'schema', apiVersion: 'v1', schema });
    expect(await (await reopened(file, ['other'])).ask('findings')).toEqual({ findings: [] });
  });

  it('keeps a gap, and what was found after it', async () => {
    const [folder, clock] = [await folderWith({}), { now: NOW }];
    const first = watched({ folder, clock });
    await first.list([configMap('a', { n: '0' })]);
    const stopped = first.after(1000, configMap('a', { n: '1' }));
    await first.close();
    const resumed = (clock.now += 60_000);
    const second = watched({ folder, clock });
    await second.list([configMap('a', { n: '2' })]);
    second.after(1000, configMap('a', { n: '3' }));

    const copy = await reopened(await download(second));
    expect((await copy.ask<Timeline>('timeline')).gaps).toMatchObject([{ from: stopped, to: resumed }]);
    expect(await copy.ask('changes')).toMatchObject({
      entries: (await second.ask<ChangePage>('changes')).entries.map(({ id, ...entry }) => entry),
    });
    const inside = await reopened(await download(second, `from=${iso(stopped + 10)}&to=${iso(stopped + 20)}`));
    expect(inside.engine.read(EVERYTHING).topology.coverage()).toMatchObject([{ status: 'stale' }]);
  });

  it('holds only what the viewer may see, and leaves the rest unseen', async () => {
    const live = watched();
    const hidden = configMap('hidden', {}, { namespace: 'other' });
    const note = {
      ...configMap('note', {}),
      kind: 'Event',
      involvedObject: { apiVersion: 'v1', kind: 'Secret', namespace: 'shop', name: 'db' },
    };
    live.emit(desired(hidden, secret('declared')));
    await live.list(
      [configMap('a', {}), hidden, secret('live'), note],
      ['core/ConfigMap', 'core/Secret', 'core/Event'],
    );
    const to = live.after(1000);
    live.emit({ type: 'delete', id: 'core/ConfigMap/other/hidden' });
    const scope: Scope = { key: 'shop', allows: (kind, namespace) => namespace === 'shop' && kind !== 'core/Secret' };
    let text = '';
    for await (const line of historyLines(live.history, { name: '', from: NOW, to, scope, namespaces: ['shop'] }))
      text += line;
    expect(text).not.toMatch(/hidden|other|"db"/);
    const db = (await reopened(gzipSync(text))).engine.read(EVERYTHING);
    const ids = [A, 'core/ConfigMap/shop/none', 'core/ConfigMap/other/none', 'core/Secret/shop/db'];
    expect(ids.map((id) => db.presence(id))).toEqual(['present', 'missing', 'unseen', 'unseen']);
  });

  it.each([
    ['from=yesterday', 400],
    [`from=${iso(NOW + 1)}&to=${iso(NOW)}`, 400],
    [`from=${iso(NOW - 1)}`, 404],
    [`to=${iso(NOW + 60_000)}`, 404],
  ])('refuses %s', async (query, status) => {
    const live = watched();
    await live.list([configMap('a', {})]);
    expect((await live.respond('recording', query)).status).toBe(status);
  });
});
