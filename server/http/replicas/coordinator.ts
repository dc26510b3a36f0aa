import { LRUCache } from 'lru-cache';
import { errorMessage } from '@/lib/k8s/text';
import { log } from '@/server/platform/log';
import { TaskGroup } from '@/server/platform/tasks';
import { sleep, SYSTEM_CLOCK } from '@/server/platform/timing';
import type { LocalClusters } from './local-clusters';
import { Membership, type Announcement, type Replica } from './membership';
import { place } from './placement';
import type { SharedDatabase } from './shared-database';

const ROUND_MS = 500;
/** After a database outage, the other replicas get this long to reconnect and take their own clusters again. */
const GRACE_MS = 5000;
/** So that the first of several replicas to start does not load the whole fleet before the others have joined. */
const MOST_STARTED_PER_ROUND = 5;
/**
 * A replica that has left the list may only have lost the database. It still forwards requests, so its key stays valid.
 */
const FORMER_PEERS = { max: 1000, ttl: 24 * 3_600_000 };

/** Another replica. `presence` is cancelled when that replica leaves the list. */
export type Known = { replica: Replica; presence: TaskGroup };

/**
 * Runs this replica's share of the clusters, and tracks the owners of the rest. PostgreSQL advisory locks decide
 * ownership.
 */
export class Coordinator {
  /** By public key. While the database is down, these are the peers that were last seen. */
  private readonly peers = new Map<string, Known>();
  private readonly formerPeers = new LRUCache<string, true>(FORMER_PEERS);
  private readonly stopping = new TaskGroup();
  private readonly releasing = new Set<string>();
  private membership?: Membership;
  /** `reserved` are the clusters that the other replicas had before the outage. */
  private grace = { endsAt: 0, reserved: [] as readonly string[] };
  private failure?: string;
  private held: readonly string[] = [];
  private isAskingPeers = false;

  /** `askForLocks` asks a peer which clusters it has locked. */
  constructor(
    private readonly database: SharedDatabase,
    private readonly own: Announcement,
    private readonly local: LocalClusters,
    private readonly askForLocks: (peer: Known) => Promise<readonly string[] | undefined>,
  ) {}

  /** False while the database is down. */
  get isInTouch(): boolean {
    return this.failure === undefined;
  }

  /** The clusters whose locks this replica holds. Undefined while the database is down. */
  get locks(): readonly string[] | undefined {
    return this.isInTouch ? this.held : undefined;
  }

  isPeer(publicKey: string): boolean {
    return this.peers.has(publicKey) || this.formerPeers.has(publicKey);
  }

  /** The peer that owns the cluster. If two are listed, the newer has taken it over from a dead one. */
  ownerOf(cluster: string): Known | undefined {
    return [...this.peers.values()].findLast(({ replica }) => replica.holds.includes(cluster));
  }

  /** Resolves after the first round, whether or not the database answered. */
  async start(): Promise<void> {
    await this.round();
    this.stopping.spawn(this.run());
  }

  /** The workers flush their history before the locks are released. */
  async close(): Promise<void> {
    this.stopping.cancel();
    await this.local.close();
    await this.database.close();
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      await sleep(SYSTEM_CLOCK, ROUND_MS, signal);
      await this.round();
    }
  }

  private async round(): Promise<void> {
    try {
      const membership = await this.join();
      await this.follow(membership, await membership.replicas());
      if (this.failure !== undefined) log('PostgreSQL answers again.');
      this.failure = undefined;
    } catch (error) {
      if (this.stopping.signal.aborted) return;
      if (this.failure === undefined)
        log(
          `warning: PostgreSQL cannot be used: ${errorMessage(error)}. The live view goes on, and Driftmap keeps trying.`,
        );
      this.failure = errorMessage(error);
      if (!this.isAskingPeers) this.stopping.spawn(this.askPeers());
    }
  }

  /**
   * The database may be down for this replica alone. The others have then taken its clusters, and each alert would be
   * sent twice. So this replica asks its peers which locks they hold.
   */
  private async askPeers(): Promise<void> {
    this.isAskingPeers = true;
    const asking = [...this.peers.values()].map(async (peer) => {
      const locks = await this.askForLocks(peer).catch(() => undefined);
      if (locks !== undefined && !this.isInTouch) this.yieldTo(peer, locks);
    });
    await Promise.all(asking);
    this.isAskingPeers = false;
  }

  private yieldTo(holder: Known, locks: readonly string[]): void {
    for (const peer of this.peers.values()) {
      const holds = peer === holder ? locks : peer.replica.holds.filter((name) => !locks.includes(name));
      peer.replica = { ...peer.replica, holds };
    }
    for (const name of locks.filter((each) => this.local.get(each) !== undefined)) {
      log(`This replica leaves ${name} to one that reaches PostgreSQL.`);
      void this.local.stop(name);
    }
  }

  private async join(): Promise<Membership> {
    this.stopping.signal.throwIfAborted();
    const session = await this.database.connect();
    if (this.stopping.signal.aborted) await session.connection.close();
    if (this.membership?.session === session) return this.membership;
    const reserved = [...this.peers.values()].flatMap(({ replica }) => replica.holds);
    if (this.membership) this.grace = { endsAt: performance.now() + GRACE_MS, reserved };
    return (this.membership = await Membership.join(session, this.own));
  }

  private async follow(membership: Membership, replicas: readonly Replica[]): Promise<void> {
    const { own, local } = this;
    const self = replicas.find(({ publicKey }) => publicKey === own.publicKey);
    // This replica's row was deleted. Reconnecting writes a new one.
    if (self === undefined) return this.database.close();
    this.held = self.holds;
    const isInGrace = performance.now() < this.grace.endsAt;
    this.notePeers(
      replicas.filter(({ publicKey }) => publicKey !== own.publicKey),
      isInGrace,
    );
    const plan = place(replicas);
    let room = MOST_STARTED_PER_ROUND;
    for (const name of own.offers) {
      if (this.releasing.has(name)) continue;
      const holder = replicas.find(({ holds }) => holds.includes(name));
      const isRunning = local.get(name) !== undefined;
      const isReserved = isInGrace && this.grace.reserved.includes(name);
      const isWanted = !isReserved && ((isInGrace && isRunning) || plan.get(name) === self);
      const isTaken = holder === undefined && isWanted && (isRunning || room-- > 0) && (await membership.take(name));
      this.stopping.signal.throwIfAborted();
      if (isTaken) log(`This replica now watches ${name}.`);
      if (isTaken || (holder === self && isWanted)) local.start(name);
      else if (holder === self) void this.handOver(membership, name);
      else if (holder) void local.stop(name);
    }
  }

  private async handOver(membership: Membership, name: string): Promise<void> {
    log(`This replica hands ${name} over to another.`);
    this.releasing.add(name);
    await this.local.stop(name);
    // If the release fails, the session has ended, which frees the lock anyway.
    await membership.release(name).catch(() => undefined);
    this.releasing.delete(name);
  }

  private notePeers(others: readonly Replica[], keepsAbsent: boolean): void {
    for (const [key, { presence }] of this.peers) {
      if (keepsAbsent || others.some(({ publicKey }) => publicKey === key)) continue;
      presence.cancel();
      this.peers.delete(key);
      this.formerPeers.set(key, true);
    }
    for (const replica of others) {
      const known = this.peers.get(replica.publicKey);
      if (known === undefined && replica.digestKeyId !== this.own.digestKeyId) {
        log(
          `The replica at ${replica.host} has another digest key, so a credential's value cannot be compared across a takeover. --digest-key-file gives all replicas one key.`,
        );
      }
      this.peers.delete(replica.publicKey);
      this.peers.set(replica.publicKey, { replica, presence: known?.presence ?? new TaskGroup() });
    }
  }
}
