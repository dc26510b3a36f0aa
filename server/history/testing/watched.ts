import { onTestFinished } from 'vitest';
import type { MaskingSettings } from '@/lib/config/masking';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { EVERY_KIND, type Coverage, type SourceEvent } from '@/lib/k8s/source-event';
import { NOW } from '@/lib/testing/cluster';
import { Engine } from '@/server/engine/engine';
import { manualSource } from '@/server/engine/testing/manual-source';
import { History, type HistoryOptions } from '@/server/history/history';
import { createBackend } from '@/server/http/backend';
import { oneCluster } from '@/server/http/testing/in-thread';
import { DigestKey } from '@/server/sources/redaction/digest-key';
import { historyUrl, locationFor } from './store';

export const KEY = new DigestKey(Buffer.alloc(32));
export const iso = (time: number) => new Date(time).toISOString();
export { historyFile } from './store';

export const coverage = (status: Coverage['status'], kind = EVERY_KIND, more: Partial<Coverage> = {}): SourceEvent => ({
  type: 'coverage',
  coverage: { kind, namespace: null, status, ...more },
});

export function configMap(name: string, data: JsonObject, metadata: JsonObject = {}): KubeObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'shop', uid: name, ...metadata }, data };
}

type Options = HistoryOptions & {
  folder?: string;
  clock?: { now: number };
  digestKey?: DigestKey;
  auditLog?: string;
  masking?: MaskingSettings;
};

/** An engine with a history and the routes, on a source and a clock that the test drives. */
export function watched({
  folder,
  clock = { now: NOW },
  digestKey = KEY,
  auditLog,
  masking,
  ...options
}: Options = {}) {
  const { source, emit } = manualSource(() => clock.now);
  const engine = new Engine(source, { digestKey, auditLog, masking });
  const location = locationFor(folder);
  const locate = location === undefined ? undefined : () => Promise.resolve(location);
  const history = new History(engine, { locate, historyUrl, ...options });
  const clusters = oneCluster(engine, history);
  const close = () => clusters.close();
  onTestFinished(close);

  const respond = (route: string, query = '') =>
    createBackend(clusters).respond(route, new Request(`http://localhost/?${query}`));
  const upsert = (...objects: KubeObject[]) => objects.forEach((object) => emit({ type: 'upsert', object }));
  /** Resolves when all so far has been written, or has failed to be. */
  const settle = async () => {
    await until(() => history.status.from !== undefined || history.status.problem !== undefined);
    await history.open().catch(() => undefined);
  };
  return {
    ...{ engine, history, clock, emit, upsert, respond, settle, close },
    /** Tells a first list, as a cluster would. */
    list(objects: KubeObject[], kinds = [EVERY_KIND]) {
      for (const kind of kinds) emit(coverage('syncing', kind));
      emit({ type: 'connection', connection: { status: 'connected' } });
      upsert(...objects);
      for (const kind of kinds) emit(coverage('synced', kind));
      return settle();
    },
    /** Moves the clock on, and then tells of the objects. */
    after(milliseconds: number, ...objects: KubeObject[]) {
      clock.now += milliseconds;
      upsert(...objects);
      return clock.now;
    },
    async ask<T>(route: string, query = ''): Promise<T> {
      const response = await respond(route, query);
      if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
      return (await response.json()) as T;
    },
  };
}

/** The test's own timeout ends the wait. */
export async function until(condition: () => boolean | Promise<boolean>) {
  while (!(await condition())) await new Promise((resolve) => setTimeout(resolve, 20));
}
