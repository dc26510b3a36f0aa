import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { EVERYTHING } from '@/lib/k8s/scope';
import { Engine } from '@/server/engine/engine';
import { manualSource } from '@/server/engine/testing/manual-source';
import { configMap, coverage, until } from '@/server/history/testing/watched';
import { folderWith } from '@/server/sources/files/testing/folder';
import { reopened } from '@/server/sources/recording/testing/reopened';
import { record } from './recorder';

async function recording(mostBytes?: number) {
  const folder = await folderWith({});
  const { source, emit } = manualSource(() => 0);
  let isRunning = false;
  const engine = new Engine({ ...source, run: (...args) => ((isRunning = true), source.run(...args)) });
  const done = record(engine, join(folder, 'out'), { signal: new AbortController().signal, mostBytes });
  await until(() => isRunning);
  return { folder, emit, done };
}

it('leaves no file when the cluster cannot be reached', async () => {
  const { folder, emit, done } = await recording();
  emit({ type: 'connection', connection: { status: 'failed', problem: { message: 'It refused.' } } });
  await expect(done).rejects.toThrow('It refused.');
  expect(await readdir(folder)).toEqual([]);
});

it('claims no file that was removed meanwhile', async () => {
  const { folder, emit, done } = await recording(1000);
  await rm(join(folder, 'out'));
  emit({ type: 'upsert', object: configMap('a', { text: 'x'.repeat(1000) }) });
  await expect(done).rejects.toThrow('was moved or removed');
});

it('ends with a whole file when that grows too large', async () => {
  const { folder, emit, done } = await recording(1000);
  emit(coverage('synced'));
  emit({ type: 'connection', connection: { status: 'connected' } });
  emit({ type: 'upsert', object: configMap('a', { text: 'x'.repeat(1000) }) });
  expect(await done).toEqual({ isFull: true });
  const db = (await reopened(await readFile(join(folder, 'out')))).engine.read(EVERYTHING);
  expect([db.presence('core/ConfigMap/shop/a'), db.unreadable]).toEqual(['present', []]);
});
