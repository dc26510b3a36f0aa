import { truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { readRecording } from '@/server/sources/recording/read-recording';
import { InputReader } from './input-files';
import { tarOf, zipOf } from './testing/archives';
import { readPaths } from './testing/drain';
import { folderWith } from './testing/folder';

const MIB = 1 << 20;
const SMALL = { file: 2 * MIB, total: 3 * MIB, archive: 4 * MIB };
const blank = (mebibytes: number) => Buffer.alloc(mebibytes * MIB, ' ');

it('refuses a file above 500 MiB, and reads the one beside it', async () => {
  const folder = await folderWith({
    'huge.yaml': '',
    'small.yaml': '{apiVersion: v1, kind: Pod, metadata: {name: a}}',
  });
  await truncate(join(folder, 'huge.yaml'), 500 * MIB + 1);
  const { ids, problems } = await readPaths([folder]);
  expect(ids).toEqual(['core/Pod/default/a']);
  expect(problems).toEqual([expect.stringMatching(/huge\.yaml: it holds more than the limit of 500 MiB/)]);
});

it.each([
  ['a file that unpacks to too much', () => gzipSync(blank(3)), 'input: it holds more than the limit of 2 MiB'],
  ['a large file in an archive', () => tarOf({ 'a.json': blank(3) }), 'a.json: it holds more than the limit of 2 MiB'],
  ['an archive with large logs', () => tarOf({ 'a.log': blank(5) }), 'input: it holds more than the limit of 4 MiB'],
  ['a large file in a zip', () => zipOf({ 'a.json': blank(3) }), 'a.json: it holds more than the limit of 2 MiB'],
  ['a zip with large logs', () => zipOf({ 'a.log': blank(5) }), 'input: it holds more than the limit of 4 MiB'],
])('refuses %s', async (_, content, message) => {
  const folder = await folderWith({ input: await content() });
  const input = await new InputReader(undefined, SMALL).read(join(folder, 'input'));
  expect(input).toEqual({ files: [], problems: [{ message: expect.stringContaining(message) }] });
});

it('refuses the file with which all together pass their limit', async () => {
  const folder = await folderWith({ 'a.json': blank(2), 'b.json': blank(2) });
  const { files, problems } = await new InputReader(undefined, SMALL).read(folder);
  expect(files).toHaveLength(1);
  expect(problems).toEqual([
    { message: expect.stringContaining('b.json: with it the input passes the limit of 3 MiB') },
  ]);
});

it('refuses a recording that unpacks without end', async () => {
  const chunk = blank(1);
  function* endless() {
    for (;;) yield chunk;
  }
  await expect(readRecording(Readable.from(endless()), 'tape')).rejects.toThrow('more than the limit of 500 MiB');
});
