import type { Identity } from '@/lib/api/account';
import { getOrCreate } from '@/lib/k8s/collections';
import { GuestDemo } from './guest-demo';

const IDLE_MS = 5 * 60_000;
const SWEEP_MS = 30_000;

/** A signed-in request. A `viewer` with an identity sees what RBAC allows them, and 'unlimited' what the server sees. */
export type OperationCall = {
  name: string;
  query: string;
  body?: unknown;
  viewer: Identity | 'unlimited';
  /** Who signed in, also where all viewers share Driftmap's rights. */
  user?: string;
  /** Another cluster's JSON answer to the same viewer. Only the main thread sets it, never a request. */
  relayed?: string;
  /** Waits a while for the first sync. An assistant, unlike a page, does not ask again when more has arrived. */
  waitsForSync?: boolean;
};

/** A running cluster, as the main thread sees it. */
export type ClusterHandle = {
  readonly name: string;
  /** Whether a client is still reading a response, such as a page's stream. */
  readonly isWatched: boolean;
  respond(call: OperationCall, signal: AbortSignal): Promise<Response>;
  close(): Promise<void>;
};

type Slot = { opening: Promise<ClusterHandle>; lastUsed: number };

/** The clusters on offer. The default one always runs; another starts on first use and stops when idle. */
export class Clusters {
  readonly names: readonly string[];
  readonly defaultName: string;
  /** Set by `inviteDemo`. The demo is not among `names`, unless it is the default cluster. */
  demo?: GuestDemo;
  private readonly slots = new Map<string, Slot>();
  private readonly sweeper = setInterval(() => this.stopIdle(), SWEEP_MS).unref();

  constructor(
    first: ClusterHandle,
    others: readonly string[],
    private readonly start: (name: string, isDemo: boolean) => Promise<ClusterHandle>,
  ) {
    this.defaultName = first.name;
    this.names = others.includes(first.name) ? others : [first.name, ...others];
    this.slots.set(first.name, { opening: Promise.resolve(first), lastUsed: 0 });
  }

  /** `isDefault` says that the default cluster is the whole demo, so that no second one is needed. */
  inviteDemo(isDefault = false): this {
    this.demo = new GuestDemo(this.names, isDefault ? this.defaultName : undefined);
    return this;
  }

  async open(name: string): Promise<ClusterHandle> {
    const slot = getOrCreate(this.slots, name, () => ({
      opening: this.start(name, name === this.demo?.name),
      lastUsed: 0,
    }));
    slot.lastUsed = performance.now();
    try {
      return await slot.opening;
    } catch (error) {
      // The kubeconfig may be fixed before the next try.
      if (this.slots.get(name) === slot) this.slots.delete(name);
      throw error;
    }
  }

  async close(): Promise<void> {
    clearInterval(this.sweeper);
    await Promise.all([...this.slots.keys()].map((name) => this.stop(name)));
  }

  /** Not awaited in turn, so that a cluster that is slow to start or stop holds up no other. */
  private stopIdle(): void {
    for (const [name, slot] of this.slots) void this.stopIfIdle(name, slot);
  }

  private async stopIfIdle(name: string, slot: Slot): Promise<void> {
    const cluster = await slot.opening.catch(() => undefined);
    if (name === this.defaultName || cluster?.isWatched) slot.lastUsed = performance.now();
    else if (performance.now() - slot.lastUsed > IDLE_MS && this.slots.get(name) === slot) await this.stop(name);
  }

  private async stop(name: string): Promise<void> {
    const slot = this.slots.get(name);
    this.slots.delete(name);
    const cluster = await slot?.opening.catch(() => undefined);
    await cluster?.close();
  }
}
