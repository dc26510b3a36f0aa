// Real clients of the lab's API server that work against each other, each under a manager name of its own.
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { ApiClient, tolerate } from '@/lab/api/client';
import type { Lab } from '@/lab/lab';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { pluralOf } from '@/lib/k8s/text';

/** `stop` rejects if a write failed. */
export type Writer = { stop(): Promise<void> };

type Pace = { everyMs: number; afterMs?: number };
type Applier = Pace & {
  manager: string;
  /** A function gives the object for each round. */
  object: KubeObject | ((round: number) => KubeObject);
};

/** Applies an object again and again, as a GitOps controller does. Where nothing differs, that changes nothing. */
export function startApplier(lab: Lab, { manager, object, ...pace }: Applier): Writer {
  return repeat(lab, pace, async (client, round) => {
    const body = typeof object === 'function' ? object(round) : object;
    const path = `${pathOf(body)}?force=true&fieldManager=${encodeURIComponent(manager)}`;
    await text(await client.open('PATCH', path, { body, contentType: 'application/apply-patch+yaml' }));
  });
}

/** Deletes an object whenever it is there, as a pruner does. */
export function startDeleter(lab: Lab, { object, ...pace }: Pace & { object: KubeObject }): Writer {
  return repeat(lab, pace, (client) => client.delete(pathOf(object)).catch(tolerate(404)));
}

/** Two appliers that take turns, so that whatever they disagree on flips every `flipMs`. */
export function startFight(lab: Lab, sides: readonly [Side, Side], flipMs = 3000): Writer {
  const writers = sides.map((side, turn) =>
    startApplier(lab, { ...side, everyMs: 2 * flipMs, afterMs: turn * flipMs }),
  );
  return {
    stop: async () => {
      await Promise.all(writers.map((writer) => writer.stop()));
    },
  };
}

type Side = Pick<Applier, 'manager' | 'object'>;

function repeat(lab: Lab, pace: Pace, write: (client: ApiClient, round: number) => Promise<void>): Writer {
  const client = connect(lab);
  const stopping = new AbortController();
  const { signal } = stopping;
  const start = Date.now() + (pace.afterMs ?? 0);
  const run = async (): Promise<void> => {
    for (let round = 0; ; round++) {
      // Counted from the start, so that slow writes do not put two writers out of step.
      const wait = Math.max(0, start + round * pace.everyMs - Date.now());
      await sleep(wait, undefined, { signal }).catch(() => undefined);
      if (signal.aborted) return;
      await write(client, round);
    }
  };
  const running = run().finally(() => client.close());
  running.catch(() => undefined);
  return {
    stop: () => {
      stopping.abort();
      return running;
    },
  };
}

/** A client with the admin's rights. The caller closes it. */
export function connect(lab: Lab): ApiClient {
  const config = new Field(parse(readFileSync(lab.kubeconfig, 'utf8')) as Json);
  const token = config.get('users').items()[0]?.get('user', 'token').string ?? '';
  const authority = config.get('clusters').items()[0]?.get('cluster', 'certificate-authority-data').string ?? '';
  return new ApiClient(lab.server, token, Buffer.from(authority, 'base64'));
}

function pathOf({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): string {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  return [root, namespace && `namespaces/${namespace}`, pluralOf(kind.toLowerCase()), name].filter(Boolean).join('/');
}
