import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import type { DesiredObject } from '@/lib/k8s/declaration';
import type { JsonObject } from '@/lib/k8s/json';
import type { Coverage, SourceEvent } from '@/lib/k8s/source-event';
import { Engine } from '@/server/engine/engine';
import { record } from '@/server/history/recording/recorder';
import { drain, readPaths, readStdin } from '@/server/sources/files/testing/drain';
import { folderWith } from '@/server/sources/files/testing/folder';
import type { Source } from '@/server/sources/source';
import type { ReplayOptions } from './replay';
import { jumpingClock } from './testing/clock';
import { openRecording } from './testing/open-recording';

const START = Date.parse('2025-03-01T12:00:00Z');
type Script = [at: number, event: SourceEvent][];

const upsert = (kind: string, name: string, fields: JsonObject = {}, metadata: JsonObject = {}): SourceEvent => ({
  type: 'upsert',
  object: { apiVersion: 'v1', kind, ...fields, metadata: { name, namespace: 'shop', ...metadata } },
});
const pods = (status: Coverage['status']): SourceEvent => ({
  type: 'coverage',
  coverage: { kind: 'core/Pod', namespace: null, status },
});
const CONNECTED: SourceEvent = { type: 'connection', connection: { status: 'connected' } };
const STORY: Script = [
  [10, pods('syncing')],
  [20, CONNECTED],
  [300, upsert('Pod', 'a')],
  [500, pods('synced')],
  [2500, upsert('Pod', 'b', {}, { namespace: 'other' })],
  [9500, { type: 'delete', id: 'core/Pod/shop/a', uid: 'u1' }],
];

function scripted(script: Script): Source {
  let now = START;
  return {
    info: { type: 'cluster', name: 'staging', location: 'https://private.example.com' },
    now: () => now,
    run(emit) {
      for (const [at, event] of script) {
        now = START + at;
        emit(event);
      }
      now += 1000;
      return Promise.resolve();
    },
  };
}

async function recorded(script: Script) {
  const path = join(await folderWith({}), 'story.driftmap');
  await record(new Engine(scripted(script)), path, { signal: AbortSignal.abort() });
  const bytes = await readFile(path);
  return { path, bytes, text: gunzipSync(bytes).toString() };
}

async function replayed(content: Buffer | string, options: ReplayOptions = {}) {
  const path = join(await folderWith({ file: content }), 'file');
  return drain(await openRecording(path, { clock: jumpingClock(), ...options }));
}

/** Released files look like this, so it must open for ever. */
const VERSION_1 = `{"format":"driftmap-recording","version":1,"startedAt":"2025-03-01T12:00:00.000Z","name":"staging"}
{"at":10,"type":"coverage","coverage":{"kind":"core/Pod","namespace":null,"status":"syncing"}}
{"at":20,"type":"connection","connection":{"status":"connected"}}
{"at":300,"type":"upsert","object":{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a","namespace":"shop"}}}
{"at":500,"type":"coverage","coverage":{"kind":"core/Pod","namespace":null,"status":"synced"}}
{"at":500,"type":"ready"}
{"at":2500,"type":"upsert","object":{"apiVersion":"v1","kind":"Pod","metadata":{"name":"b","namespace":"other"}}}
{"at":9500,"type":"delete","id":"core/Pod/shop/a","uid":"u1"}
{"at":10500,"type":"end"}
`;
const EVENTS = STORY.map(([, event]) => event);

describe('recording', () => {
  it('writes version 1', async () => {
    expect((await recorded(STORY)).text).toBe(VERSION_1);
  });

  it('holds no Secret value, and its digests match no other recording', async () => {
    const script: Script = [[0, upsert('Secret', 'db', { stringData: { password: 'marker-value' } })]];
    const [first, second] = [await recorded(script), await recorded(script)];
    expect(first.text).toContain('"password":"driftmap-digest:');
    expect(first.text).not.toContain('marker-value');
    expect(first.text).not.toBe(second.text);
  });

  it('drops heartbeats, and nothing else', async () => {
    const stamp = (time: string) => ({ resourceVersion: time, managedFields: [{ manager: 'kubelet', time }] });
    const lease = (time: string, holderIdentity: string) =>
      upsert(
        'Lease',
        'l',
        { apiVersion: 'coordination.k8s.io/v1', spec: { renewTime: time, holderIdentity } },
        stamp(time),
      );
    const node = (time: string, status: string) =>
      upsert('Node', 'n', { status: { conditions: [{ lastHeartbeatTime: time, status }] } }, stamp(time));
    const events: SourceEvent[] = [
      ...[lease('1', 'a'), lease('2', 'a'), lease('3', 'b'), node('4', 'True'), node('5', 'True'), node('6', 'False')],
      { type: 'delete', id: 'core/Node/shop/n' },
      node('7', 'False'),
    ];
    const { objects } = await replayed((await recorded(events.map((event) => [0, event]))).bytes);
    expect(objects.map(({ metadata }) => metadata.resourceVersion)).toEqual(['1', '3', '4', '6', '7']);
  });
});

describe('replay', () => {
  it('gives the opening state at once, the rest at its pace, and then rests', async () => {
    const clock = jumpingClock();
    const source = await openRecording((await recorded(STORY)).path, { clock, past: 0 });
    const seen: [number, number, SourceEvent][] = [];
    await source.run((event) => seen.push([clock.now(), source.now() - START, event]), new AbortController().signal);
    expect(seen).toEqual(STORY.map(([at, event]) => [Math.max(0, at - 500), Math.max(500, at), event]));
    await clock.sleep(60_000, new AbortController().signal);
    expect(source.now() - START).toBe(10_500);
  });

  it('stands still during a pause, and goes on from there', async () => {
    const clock = jumpingClock();
    const source = await openRecording((await recorded(STORY)).path, { clock, past: 0 });
    const { signal } = new AbortController();
    const times: number[] = [];
    source.player!.pause();
    const playing = source.run(() => times.push(clock.now()), signal);
    await source.opened;
    await clock.sleep(60_000, signal);
    expect(source.player!.playback()).toEqual({ state: 'paused', at: START + 500, to: START + 10_500 });
    source.player!.play();
    await playing;
    expect(times).toEqual(STORY.map(([at]) => (at <= 500 ? 0 : 60_000 + at - 500)));
    expect(source.player!.playback().state).toBe('ended');
  });

  it('has no player when it opens at its end', async () => {
    expect((await openRecording((await recorded(STORY)).path)).player).toBeUndefined();
  });

  it('stops in the middle of a wait', async () => {
    const source = await openRecording((await recorded([...STORY.slice(0, 4), [9e6, upsert('Pod', 'b')]])).path, {
      past: 0,
    });
    const stop = new AbortController();
    const events: SourceEvent[] = [];
    await source.run((event) => events.push(event) === 4 && setImmediate(() => stop.abort()), stop.signal);
    expect(events).toEqual(EVENTS.slice(0, 4));
  });

  it('keeps to the namespaces given', async () => {
    const { ids, coverage } = await replayed(VERSION_1, { namespaces: ['shop'] });
    expect([ids, coverage]).toEqual([['core/Pod/shop/a'], ['core/Pod shop synced', 'core/Pod shop syncing']]);
  });

  it('is told by its header, in any order of keys', async () => {
    const text = VERSION_1.replace(/("format":"[\w-]+"),(.*)\}/, '$2,$1}').replace(/"at":\d+/g, '"at":0');
    expect(text).toMatch(/^\{"version"/);
    expect((await readStdin(`\ufeff${text}`)).source.info.type).toBe('recording');
  });

  it('is what --from does with a recording, if it is the only input', async () => {
    const { path, bytes } = await recorded(STORY.slice(0, 4).map(([, event]) => [0, event]));
    const brief = gzipSync(gunzipSync(bytes).toString().replace('"at":1000', '"at":0'));
    const { source, ids } = await readStdin(brief);
    expect([source.info.type, source.info.name, ids]).toEqual(['recording', 'staging', ['core/Pod/shop/a']]);
    await expect(readPaths([path, path])).rejects.toThrow('cannot be mixed');
  });

  it('keeps the lines that the fields of a kustomized object came from', async () => {
    const desired: Required<DesiredObject> = {
      object: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'app', namespace: 'shop' }, data: { a: '1' } },
      file: 'prod/kustomization.yaml',
      lines: 1,
      kustomized: true,
      commit: 'abc',
      uncommitted: true,
      release: 'argoproj.io/Application/argocd/shop',
      hasOwnSettings: true,
      substituted: [['data', 'a']],
      sharesNamespace: true,
      usesLookup: true,
      origins: [{ file: 'base/app.yaml', lines: [1, { data: [4, { a: 5 }] }] }],
    };
    const event: SourceEvent = { type: 'desired', changed: [desired], removed: [], problems: [] };
    const { events } = await replayed((await recorded([[0, event], ...STORY])).bytes);
    expect(events.filter(({ type }) => type === 'desired')).toEqual([event]);
  });

  it('passes over fields and entries from a later release', async () => {
    const later = VERSION_1.replace('"type":"ready"}', '"type":"ready","x":1}\n{"at":600,"type":"bookmark"}');
    expect((await replayed(later)).events).toEqual(EVENTS);
  });

  it.each([
    [VERSION_1.replace('"version":1,"startedAt"', '"version":2,"began"'), 'format version 2'],
    ['kind: Pod\n', 'does not start with the header'],
    [VERSION_1.slice(0, 120), 'No object comes before that'],
  ])('refuses what it cannot read (%#)', async (content, expected) => {
    await expect(replayed(gzipSync(content))).rejects.toThrow(expected);
  });

  it('opens up to the damage wherever the file is cut', async () => {
    const bytes = gzipSync(VERSION_1, { level: 0 });
    const firstObjectEnds = bytes.indexOf('{"at":500');
    for (let length = firstObjectEnds; length < bytes.length; length += 7) {
      const { events, problems, coverage } = await replayed(bytes.subarray(0, length));
      const lines = bytes.subarray(bytes.indexOf('{"at":10,'), length).toString().split('\n').slice(0, -1);
      const whole = lines.filter((line) => !/"(ready|end)"/.test(line)).length;
      expect(problems).toEqual([expect.stringContaining('it is cut short')]);
      expect(events.slice(1, whole + 1)).toEqual(EVENTS.slice(0, whole));
      expect(coverage).toContain(whole > 3 ? 'core/Pod _ synced' : 'core/Pod _ unavailable');
    }
  });

  it('stops at a damaged entry and names its line', async () => {
    const { events, problems } = await replayed(VERSION_1.replace('"name":"b"', '"name":7'));
    expect(problems).toEqual([expect.stringContaining(':7: this entry is damaged')]);
    expect(events.slice(1)).toEqual(EVENTS.slice(0, 4));
  });
});
