import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import type { ApiClient } from '@/lab/api/client';
import { kindKey, type KindKey, type KubeObject } from '@/lib/k8s/identity';
import { timed } from './statistics';

const PAGE = 500;
const PATIENCE_MS = 3_600_000;

type Resources = {
  groupVersion: string;
  resources: { name: string; kind: string; namespaced: boolean; verbs: string[] }[];
};
type Groups = { groups: { preferredVersion: { groupVersion: string } }[] };
type List = { metadata: { continue?: string; resourceVersion: string }; items: unknown[] | null };

export type Census = { ms: number; counts: Map<KindKey, number> };

/** Every kind that can be watched, by the path of its list. Events are served twice, and listed once. */
async function discover(client: ApiClient, namespace?: string): Promise<Map<string, KindKey>> {
  const { groups } = await client.get<Groups>('/apis');
  const roots = ['/api/v1', ...groups.map(({ preferredVersion }) => `/apis/${preferredVersion.groupVersion}`)];
  const kinds = new Map<string, KindKey>();
  for (const root of roots.filter((each) => !each.includes('events.k8s.io'))) {
    const { resources } = await client.get<Resources>(root);
    const group = root === '/api/v1' ? '' : root.split('/')[2];
    for (const { name, kind, namespaced, verbs } of resources) {
      if (!verbs.includes('watch') || (namespace !== undefined && !namespaced)) continue;
      kinds.set(`${root}${namespace === undefined ? '' : `/namespaces/${namespace}`}/${name}`, kindKey(group, kind));
    }
  }
  return kinds;
}

async function count(client: ApiClient, path: string, encoding: string): Promise<number> {
  let [total, next]: [number, string | undefined] = [0, ''];
  while (next !== undefined) {
    const url = `${path}?limit=${PAGE}&continue=${encodeURIComponent(next)}`;
    const response = await client.open('GET', url, { headers: { 'accept-encoding': encoding } }, PATIENCE_MS);
    const body = await buffer(response);
    const text = (response.headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body).toString();
    const { metadata, items } = JSON.parse(text) as List;
    total += items?.length ?? 0;
    next = metadata.continue || undefined;
  }
  return total;
}

/** The least that any dashboard must do: page through every kind, all at once, and parse the pages. */
export async function bareList(
  client: ApiClient,
  encoding: 'gzip' | 'identity' = 'identity',
  namespace?: string,
): Promise<Census> {
  const kinds = await discover(client, namespace);
  const counts = new Map<KindKey, number>();
  const listAll = (): Promise<unknown> =>
    Promise.all([...kinds].map(async ([path, kind]) => counts.set(kind, await count(client, path, encoding))));
  return { ms: await timed(listAll), counts };
}

export type BareWatch = { /** The time at which the next event arrives. */ next(): Promise<number>; close(): void };

/** It reads every event of the path, as Driftmap must, and tells of those in one namespace. */
export async function bareWatch(client: ApiClient, path: string, namespace: string): Promise<BareWatch> {
  let version = (await client.get<List>(`${path}?limit=1`)).metadata.resourceVersion;
  const open = (): Promise<IncomingMessage> =>
    client.open('GET', `${path}?watch=true&resourceVersion=${version}&timeoutSeconds=3600`, {}, PATIENCE_MS);
  let response: IncomingMessage | undefined = await open();
  let arrive: ((time: number) => void) | undefined;
  // The server drops a watch that stalls in a storm of changes.
  const follow = async (): Promise<never> => {
    while (response) {
      for await (const line of createInterface(response)) {
        const { type, object } = JSON.parse(line) as { type: string; object: KubeObject };
        if (type === 'ERROR') throw new Error(`The bare watch failed: ${line}`);
        version = object.metadata.resourceVersion ?? version;
        if (object.metadata.namespace === namespace) arrive?.(Date.now());
      }
      response &&= await open();
    }
    throw new Error('The bare watch is closed.');
  };
  const ended = follow();
  ended.catch(() => undefined);
  return {
    next: () => Promise.race([ended, new Promise<number>((resolve) => (arrive = resolve))]),
    close: () => {
      response?.on('error', () => undefined).destroy();
      response = undefined;
    },
  };
}
