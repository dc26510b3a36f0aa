import { getOrCreate } from '@/lib/k8s/collections';
import { reviewsBy } from '@/server/engine/viewers/reviews';
import { Viewers } from '@/server/engine/viewers/viewers';
import type { History } from '@/server/history/history';
import type { WalkthroughFeed } from '@/server/sources/walkthroughs/walkthrough-feed';
import type { Engine } from './engine';
import { GuestDemo } from './guest-demo';
import { LiveViews } from './live-views';

const IDLE_MS = 5 * 60_000;
const SWEEP_MS = 30_000;

export type OpenCluster = {
  engine: Engine;
  views: LiveViews;
  history?: History;
  viewers?: Viewers;
};

type Slot = { opening: Promise<OpenCluster>; lastUsed: number };

/** One engine per cluster. The default one always runs; another starts on first use and stops when idle. */
export class Clusters {
  readonly names: readonly string[];
  readonly defaultName: string;
  /** Once it is invited. It is not among `names`, unless it is the default. */
  demo?: GuestDemo;
  private readonly slots = new Map<string, Slot>();
  private readonly sweeper = setInterval(() => this.stopIdle(), SWEEP_MS).unref();

  constructor(
    first: Engine,
    others: readonly string[] = [],
    private readonly engineFor?: (name: string) => Promise<Engine>,
    private readonly historyFor?: (engine: Engine) => History | undefined,
    private readonly team?: WalkthroughFeed,
  ) {
    this.defaultName = first.source.info.name;
    this.names = others.includes(this.defaultName) ? others : [this.defaultName, ...others];
    this.slots.set(this.defaultName, { opening: Promise.resolve(this.started(first)), lastUsed: 0 });
  }

  /** `isDefault` says that the default cluster is the whole demo, so that no second one is needed. */
  inviteDemo(isDefault = false): this {
    this.demo = new GuestDemo(this.names, isDefault ? this.defaultName : undefined);
    return this;
  }

  async open(name: string): Promise<OpenCluster> {
    const slot = getOrCreate(this.slots, name, () => ({ opening: this.start(name), lastUsed: 0 }));
    slot.lastUsed = performance.now();
    try {
      return await slot.opening;
    } catch (error) {
      // The kubeconfig may be mended before the next try.
      if (this.slots.get(name) === slot) this.slots.delete(name);
      throw error;
    }
  }

  async close(): Promise<void> {
    clearInterval(this.sweeper);
    await Promise.all([...this.slots.keys()].map((name) => this.stop(name)));
  }

  private async start(name: string): Promise<OpenCluster> {
    if (name === this.demo?.name) {
      const cluster = this.started(await this.demo.engine());
      // The first request may be for a moment of its past.
      await cluster.engine.source.opened;
      return cluster;
    }
    if (this.engineFor === undefined) throw new Error(`No cluster is called ${name}.`);
    return this.started(await this.engineFor(name));
  }

  /** Each on its own, so that one that is slow to start or stop holds up no other. */
  private stopIdle(): void {
    for (const [name, slot] of this.slots) void this.stopIfIdle(name, slot);
  }

  private async stopIfIdle(name: string, slot: Slot): Promise<void> {
    const cluster = await slot.opening.catch(() => undefined);
    if (name === this.defaultName || cluster?.views.isWatched) slot.lastUsed = performance.now();
    else if (performance.now() - slot.lastUsed > IDLE_MS && this.slots.get(name) === slot) await this.stop(name);
  }

  private async stop(name: string): Promise<void> {
    const slot = this.slots.get(name);
    this.slots.delete(name);
    const cluster = await slot?.opening.catch(() => undefined);
    cluster?.views.close();
    cluster?.viewers?.close();
    await cluster?.engine.stop();
    await cluster?.history?.close();
  }

  private started(engine: Engine): OpenCluster {
    const history = this.historyFor?.(engine);
    const { api } = engine.source;
    const viewers = api && new Viewers(engine, reviewsBy(api), history);
    return { engine: engine.start(), views: new LiveViews(engine, history, this.team), history, viewers };
  }
}
