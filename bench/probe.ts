import type { Page } from '@playwright/test';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from '@/lab/api/client';
import { errorMessage } from '@/lib/k8s/text';
import { idOf } from '@/lib/k8s/identity';
import { Application, REPLICAS } from './cluster/application';
import { namespaceName, plansOf, SHAPES } from './cluster/shapes';
import { bareWatch, type BareWatch } from './floor';
import { whenShown, type Stage } from './stage';

export const HOME = namespaceName(0);
const PODS = `/api/v1/namespaces/${HOME}/pods`;
/** They take turns, so that none of them is soon found to be flapping. */
const APPLICATIONS = plansOf(SHAPES[3000])
  .slice(0, 10)
  .map((plan) => new Application(plan));
/** Between writes. It varies, so that the writes cannot fall in step with a timer. */
const PAUSE_MS = { least: 100, more: 100 };

/** `id` is that of the pod's Deployment. */
export type ProbeWrite = { id: string; pod: string; isDegraded: boolean };
/** Resolves with the time at which the write was seen. It is called before the write is made. */
export type Witness = (write: ProbeWrite) => Promise<{ seen: Promise<number> }>;
export type Sample = { floor: number; seen: number };

/** The two maps on which a write is looked for. */
const MAPS = {
  cluster: { path: '/map', cardOf: () => `core/Namespace/_/${HOME}` },
  namespace: { path: `/map?namespace=${HOME}`, cardOf: (id: string) => id },
};

/** Makes real writes through the API server, each of which crashes a pod or mends it. Churn shares their watch. */
export class Probe {
  private writes = 0;

  private constructor(
    private readonly client: ApiClient,
    private readonly watch: BareWatch,
  ) {}

  static async start(client: ApiClient): Promise<Probe> {
    return new Probe(client, await bareWatch(client, '/api/v1/pods', HOME));
  }

  /** Two writes, which leave the cluster as it was. Times count from just before each request. */
  async pair(witness: Witness): Promise<Sample[]> {
    return [await this.write(witness, true), await this.write(witness, false)];
  }

  async samples(witness: Witness, count: number): Promise<Sample[]> {
    const samples: Sample[] = [];
    while (samples.length < count) samples.push(...(await this.pair(witness)));
    return samples;
  }

  close(): void {
    this.watch.close();
  }

  private async write(witness: Witness, isDegraded: boolean): Promise<Sample> {
    const pair = this.writes++ >> 1;
    const application = APPLICATIONS[pair % APPLICATIONS.length] as Application;
    const replica = Math.floor(pair / APPLICATIONS.length) % REPLICAS;
    const pod = application.pod(replica, isDegraded ? 'crashing' : 'ready');
    const { metadata, status } = pod;
    const { seen } = await witness({ id: idOf(application.deployment()), pod: idOf(pod), isDegraded });
    const [watched, start] = [this.watch.next(), Date.now()];
    const written = this.client.merge(`${PODS}/${metadata.name}/status`, { status }, 'kubelet');
    const [watchedAt, seenAt] = await Promise.all([watched, seen, written]);
    const sample = { floor: watchedAt - start, seen: seenAt - start };
    await sleep(PAUSE_MS.least + ((this.writes * 37) % PAUSE_MS.more));
    return sample;
  }
}

/** Opens a map, and gives the witness that watches its DOM. */
export async function onMap({ dashboard }: Stage, page: Page, level: keyof typeof MAPS): Promise<Witness> {
  await page.goto(dashboard.url + MAPS[level].path);
  await whenShown(page, '.react-flow__node');
  return async ({ id, pod, isDegraded }) => {
    const card = `[data-object-id="${MAPS[level].cardOf(id)}"]`;
    const degraded = `${card}[data-state=degraded]`;
    // A card that has recovered may be folded away.
    const seen = whenShown(page, isDegraded ? degraded : `main:not(:has(${degraded}))`).catch(
      async (error: unknown) => {
        // Tells a fault of the page from one of the server.
        const shown = await page.locator(card).evaluateAll((cards) => cards.map((each) => each.dataset.state));
        const light = await page.locator('[data-connection]').getAttribute('data-connection');
        const nodes = await Promise.all(
          [id, pod].map(async (each) => (await dashboard.json<{ node?: object }>(`/api/v1/object?id=${each}`)).node),
        );
        const states = `The ${light ?? ''} page has [${shown.join()}], and the API ${JSON.stringify(nodes)}.`;
        throw new Error(`${errorMessage(error)}\n${states}`);
      },
    );
    // Calls are answered in order, so the observer is in place after this one.
    await page.evaluate('0');
    return { seen };
  };
}
