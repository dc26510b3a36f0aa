import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Engine } from '@/server/engine/engine';
import { History } from '@/server/history/history';
import { createBackend } from '@/server/http/backend';
import { oneCluster } from '@/server/http/testing/in-thread';
import { openFiles } from '@/server/sources/files/files-source';
import { folderWith } from '@/server/sources/files/testing/folder';
import type { Source } from '@/server/sources/source';

/** A source behind the routes, with a timeline, once it has opened. */
export async function served(source: Source) {
  const engine = new Engine(source);
  const history = new History(engine);
  const clusters = oneCluster(engine, history);
  onTestFinished(() => clusters.close());
  await engine.start().firstSync();
  const respond = (route: string, query = '') =>
    createBackend(clusters).respond(route, new Request(`http://localhost/?${query}`));
  const ask = async <T>(route: string, query = '') => {
    const response = await respond(route, query);
    if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
    return (await response.json()) as T;
  };
  return { engine, history, ask, respond };
}

/** As `--from` opens it. */
export async function reopened(recording: Buffer, namespaces: string[] = []) {
  const path = join(await folderWith({ file: recording }), 'file');
  return served(await openFiles({ paths: [path], namespaces, complete: false }));
}
