import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { expect, it, onTestFinished } from 'vitest';
import type { OperationCall } from '@/server/engine/clusters';
import { listenOn } from '@/server/http/http-server';
import type { Clock } from '@/server/platform/timing';
import { folderWith } from '@/server/sources/files/testing/folder';
import { SourceError } from '@/server/sources/source-error';
import { ClusterWorker } from './cluster-worker';

const namespace = (name: string) => `{ apiVersion: v1, kind: Namespace, metadata: { name: ${name} } }`;

/** A real worker, whose restarts wait until the test lets them go on. */
async function started(settings: object) {
  const threads: Worker[] = [];
  const note = (worker: Worker) => void threads.push(worker);
  process.on('worker', note);
  onTestFinished(() => void process.off('worker', note));
  const delays: { milliseconds: number; end: () => void }[] = [];
  const clock: Clock = {
    now: () => 0,
    random: () => 1,
    after(milliseconds, end) {
      delays.push({ milliseconds, end });
      return () => undefined;
    },
  };
  const cluster = (await ClusterWorker.open({ settings: { secret: '00', ...settings }, clock })).start();
  onTestFinished(() => cluster.close());
  const ask = (name: string, more: Partial<OperationCall> = {}, signal = new AbortController().signal) =>
    cluster.respond({ name, query: '', viewer: 'unlimited', ...more }, signal);
  const nextDelay = async () => {
    await expect.poll(() => delays.length).toBe(1);
    return delays.pop()!;
  };
  return { cluster, ask, nextDelay, kill: () => threads.at(-1)!.terminate() };
}

async function onFile() {
  const file = join(await folderWith({}), 'cluster.yaml');
  writeFileSync(file, namespace('shop'));
  const worker = await started({ from: [file] });
  await expect.poll(() => worker.cluster.isReady()).toBe(true);
  return { ...worker, file };
}

it('starts over at once when asked, and still restarts after a death', async () => {
  const { cluster, ask, file, kill, nextDelay } = await onFile();
  writeFileSync(file, namespace('blog'));
  await Promise.all([cluster.startOver(), cluster.startOver()]);
  await expect.poll(async (): Promise<unknown> => (await ask('namespaces')).json()).toEqual({ namespaces: ['blog'] });
  expect((await ask('playback', { query: 'action=restart' })).status).toBe(404);
  await kill();
  (await nextDelay()).end();
  await expect.poll(() => cluster.isReady()).toBe(true);
});

it('carries JSON, refusals, downloads and the viewer across', async () => {
  const { ask } = await onFile();
  expect(await (await ask('namespaces')).json()).toEqual({ namespaces: ['shop'] });
  expect((await ask('object')).status).toBe(400);
  expect(await (await ask('graph')).json()).toHaveProperty('nodes.0.id', 'core/Namespace/_/shop');
  const report = await ask('report');
  expect(report.headers.get('Content-Disposition')).toContain('attachment');
  expect(await report.text()).toContain('</html>');
  const limited = await ask('namespaces', { viewer: { user: 'ann', groups: [] } });
  expect(await limited.json()).toHaveProperty('error.code', 'rights-unknown');
});

it('ends a stream in the worker when its client leaves', async () => {
  const { cluster, ask } = await onFile();
  const leaving = new AbortController();
  const reader = (await ask('stream', {}, leaving.signal)).body!.getReader();
  expect(new TextDecoder().decode((await reader.read()).value)).toMatch(/^event: snapshot/);
  expect(cluster.isWatched).toBe(true);
  const drained = (async () => {
    while (!(await reader.read()).done);
  })();
  leaving.abort();
  await drained;
  expect(cluster.isWatched).toBe(false);
});

it('breaks open streams when the worker dies, and holds new requests until it is back', async () => {
  const { cluster, ask, kill, nextDelay } = await onFile();
  const broken = expect((await ask('stream')).text()).rejects.toThrow();
  await kill();
  await broken;
  const delay = await nextDelay();
  expect([await cluster.isReady(), await cluster.totals()]).toEqual([false, undefined]);
  const waiting = ask('stream');
  delay.end();
  const { value } = await (await waiting).body!.getReader().read();
  expect(new TextDecoder().decode(value)).toMatch(/^event: snapshot/);
  await expect.poll(() => cluster.isReady()).toBe(true);
  expect(await cluster.totals()).toMatchObject({ isReady: true, changes: { upsert: 1 } });
});

it('restarts on the same context, and backs off while the kubeconfig is broken', async () => {
  const server = await listenOn(
    createServer((_, response) => response.writeHead(503).end()),
    '127.0.0.1',
    0,
  );
  onTestFinished(() => server.close());
  const kubeconfig = join(await folderWith({}), 'config');
  const write = (current: string) => {
    const contexts = ['east', 'west'].map((name) => ({ name, context: { cluster: 'c', user: 'u' } }));
    const [clusters, users] = [[{ name: 'c', cluster: { server: server.url } }], [{ name: 'u', user: {} }]];
    writeFileSync(kubeconfig, JSON.stringify({ 'current-context': current, contexts, clusters, users }));
  };
  write('east');
  const { ask, kill, nextDelay } = await started({ kubeconfig });
  await ask('namespaces');
  writeFileSync(kubeconfig, 'clusters: [');
  await kill();
  const first = await nextDelay();
  const refused = ask('namespaces');
  first.end();
  await expect(refused).rejects.toBeInstanceOf(SourceError);
  const second = await nextDelay();
  expect([first.milliseconds, second.milliseconds]).toEqual([1000, 2000]);
  write('west');
  second.end();
  const reader = (await ask('stream')).body!.getReader();
  await reader.read();
  expect(new TextDecoder().decode((await reader.read()).value)).toContain('"name":"east"');
});
