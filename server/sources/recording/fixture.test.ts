import { readFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { constants, gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { Timeline } from '@/lib/views/timeline/timeline';
import { decompressed } from '@/server/platform/text/byte-stream';
import { readStdin } from '@/server/sources/files/testing/drain';
import { SourceError } from '@/server/sources/source-error';
import { readRecording } from './read-recording';
import { reopened } from './testing/reopened';

/** Released files look like this. It is never made again: a new format gets a fixture beside it. */
const FILE = await readFile(new URL('fixtures/version-1.driftmap', import.meta.url));

const read = async (file: Buffer) => readRecording((await decompressed(Readable.from([file]))).bytes, 'file');

describe('a recording in format version 1', () => {
  it('opens whole: its changes, its gap, its drift and its schema', async () => {
    const { engine, ask } = await reopened(FILE);
    expect(engine.read(EVERYTHING).unreadable).toEqual([]);
    const { window, gaps } = await ask<Timeline>('timeline');
    const second = (count: number) => window.from + count * 1000;
    expect([window.to, gaps]).toEqual([second(65), [{ from: second(3), to: second(63), reason: 'stopped' }]]);
    expect(await ask('changes')).toMatchObject({
      entries: [
        { at: second(64), type: 'created', object: 'core/ConfigMap/shop/new' },
        { at: second(63), foundLater: true, fields: [{ field: 'data.mode', before: 'safe', after: 'fast' }] },
        { at: second(2), type: 'deleted', object: 'core/ConfigMap/shop/old' },
        { at: second(1), object: 'core/Secret/shop/db', fields: [{ field: 'data.password' }] },
      ],
    });
    expect(await ask('findings')).toMatchObject({
      findings: [
        { rule: 'drift', declared: 'safe', live: 'fast', location: { file: 'shop.yaml', line: 5 } },
        { id: 'drift core/ConfigMap/shop/new undeclared' },
        { id: 'drift core/Secret/shop/db undeclared' },
      ],
    });
    expect([...engine.feed.events()].map(({ type }) => type)).toContain('schema');
  });

  it('gives every whole entry and says so, at whichever byte it is cut', async () => {
    const whole = await read(FILE);
    const firstObject = whole.entries.findIndex(({ type }) => type === 'upsert');
    for (let length = 10; length < FILE.length; length++) {
      const cut = FILE.subarray(0, length);
      const count = gunzipSync(cut, { finishFlush: constants.Z_SYNC_FLUSH }).toString().split('\n').length - 2;
      if (count <= firstObject) await expect(readStdin(cut)).rejects.toThrow(SourceError);
      else {
        const damage = { message: expect.stringContaining('it is cut short') };
        expect(await read(cut)).toEqual({ ...whole, entries: whole.entries.slice(0, count), damage });
      }
    }
  });
});
