import type { Identity } from '@/lib/api/account';
import { getOrCreate } from '@/lib/k8s/collections';
import { errorMessage } from '@/lib/k8s/text';
import type { FleetCluster } from '@/lib/views/fleet/fleet';
import { log } from '@/server/platform/log';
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
  /** Waits a limited time for the first sync. An MCP client, unlike a page, gets no update when more data arrives. */
  waitsForSync?: boolean;
};

/** A running cluster, as the main thread sees it. */
export type ClusterHandle = {
  readonly name: string;
  /** Whether a client is still reading a response, such as a page's stream. */
  readonly isWatched: boolean;
  respond(call: OperationCall, signal: AbortSignal): Promise<Response>;
  /** Reads the source again from its start. Requests wait meanwhile. */
  startOver?(): Promise<void>;
  close(): Promise<void>;
};

type Slot = { opening: Promise<ClusterHandle>; handle?: ClusterHandle; lastUsed: number };

/** The available clusters. A watched one always runs; any other starts on first use and stops when idle. */
export class Clusters {
  readonly names: readonly string[];
  readonly defaultName: string;
  /** Set by `inviteDemo`. The demo is not among `names`, unless it is the default cluster. */
  demo?: GuestDemo;
  private readonly slots = new Map<string, Slot>();
  private readonly watched = new Map<string, { how: 'always' | 'chosen'; failure?: string }>();
  private readonly sweeper = setInterval(() => this.stopIdle(), SWEEP_MS).unref();

  constructor(
    first: ClusterHandle,
    others: readonly string[],
    private readonly start: (name: string, isDemo: boolean) => Promise<ClusterHandle>,
  ) {
    this.defaultName = first.name;
    this.names = others.includes(first.name) ? others : [first.name, ...others];
    this.slots.set(first.name, { opening: Promise.resolve(first), handle: first, lastUsed: 0 });
    this.watched.set(first.name, { how: 'always' });
  }

  /** Keeps a cluster running with no page open. */
  watch(name: string, how: 'always' | 'chosen' = 'chosen'): void {
    if (!this.watched.has(name)) this.watched.set(name, { how });
    void this.keepOpen(name);
  }

  /** Stops the cluster at once, unless a page has it open. */
  unwatch(name: string): void {
    this.watched.delete(name);
    if (!this.slots.get(name)?.handle?.isWatched) void this.stop(name);
  }

  /** Why a cluster runs. Undefined if it does not. */
  watchOf(name: string): FleetCluster['watch'] {
    return this.watched.get(name)?.how ?? (this.slots.has(name) ? 'in-use' : undefined);
  }

  /** Undefined unless the cluster has started. This call does not reset its idle time. */
  running(name: string): ClusterHandle | undefined {
    return this.slots.get(name)?.handle;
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
      return (slot.handle = await slot.opening);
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

  /** Does not await the stops, so that a cluster that is slow to start or stop delays no other. */
  private stopIdle(): void {
    for (const [name, slot] of this.slots) void this.stopIfIdle(name, slot);
    for (const name of this.watched.keys()) void this.keepOpen(name);
  }

  /** A context that cannot be set up is tried again at each sweep, and its cause is logged once. */
  private async keepOpen(name: string): Promise<void> {
    const failure = await this.open(name).then(() => undefined, errorMessage);
    const entry = this.watched.get(name);
    if (entry === undefined || entry.failure === failure) return;
    entry.failure = failure;
    if (failure !== undefined) log(`error: ${name} cannot be watched: ${failure}`);
  }

  private async stopIfIdle(name: string, slot: Slot): Promise<void> {
    const cluster = await slot.opening.catch(() => undefined);
    if (this.watched.has(name) || cluster?.isWatched) slot.lastUsed = performance.now();
    else if (performance.now() - slot.lastUsed > IDLE_MS && this.slots.get(name) === slot) await this.stop(name);
  }

  private async stop(name: string): Promise<void> {
    const slot = this.slots.get(name);
    this.slots.delete(name);
    const cluster = await slot?.opening.catch(() => undefined);
    await cluster?.close();
  }
}
