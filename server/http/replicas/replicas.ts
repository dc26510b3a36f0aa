import { errorMessage } from '@/lib/k8s/text';
import type { ClusterHandle, OperationCall } from '@/server/engine/clusters';
import { errorResponse } from '@/server/http/error-response';
import type { HttpServer } from '@/server/http/http-server';
import type { ClusterWorker } from '@/server/http/worker/cluster-worker';
import { untilAborted } from '@/server/platform/tasks';
import { sleep, SYSTEM_CLOCK } from '@/server/platform/timing';
import { SourceError } from '@/server/sources/source-error';
import { Channel, NotSent, type ClusterMessage, type Message } from './channel';
import { Coordinator, type Known } from './coordinator';
import { LocalClusters } from './local-clusters';
import type { Announcement } from './membership';
import type { SharedDatabase } from './shared-database';

/** A request waits this long for a cluster that is moving to another replica. */
const PATIENCE_MS = 15_000;
const RETRY_MS = 200;
const PROBE_MS = 3000;
/** The answer of a replica that does not run the cluster. */
const MISDIRECTED = 421;

export type ReplicaSettings = Omit<Announcement, 'publicKey'> & {
  /** The address to listen on. `host` is the one that the other replicas are told. */
  listenHost: string;
  /** Returns a started worker. */
  open: (name: string) => Promise<ClusterWorker>;
};

/** A handle on a cluster in any replica. It has `totals` only while the cluster runs in this one. */
export type PlacedCluster = ClusterHandle & Partial<Pick<ClusterWorker, 'totals'>>;

/** Routes each call to the cluster's worker, in this replica or another. */
export class Replicas {
  private readonly channel = new Channel();
  private readonly local: LocalClusters;
  private coordinator?: Coordinator;
  private server?: HttpServer;
  private wasReady = false;
  private isClosed = false;

  constructor(
    private readonly database: SharedDatabase,
    private readonly settings: ReplicaSettings,
  ) {
    this.local = new LocalClusters(settings.open);
  }

  /** Listens for the other replicas, and joins them. */
  async start(): Promise<HttpServer> {
    const { channel, settings } = this;
    const isListed = (key: string): boolean => this.coordinator?.isPeer(key) ?? false;
    this.server = await channel.listen(settings.listenHost, settings.port, isListed, (message, signal) =>
      this.answer(message, signal),
    );
    const port = Number(/\d+$/.exec(this.server.url));
    const own = { ...settings, port, publicKey: channel.publicKey };
    this.coordinator = new Coordinator(this.database, own, this.local, (peer) => this.askForLocks(peer));
    await this.coordinator.start();
    return this.server;
  }

  /** Closing the handle stops nothing, since the locks decide what runs. */
  cluster(name: string): PlacedCluster {
    const { local } = this;
    return {
      name,
      isWatched: true,
      respond: (call, signal) => this.send({ cluster: name, call }, signal),
      close: () => Promise.resolve(),
      get totals() {
        const opening = local.get(name);
        return opening && (async () => (await opening).totals());
      },
    };
  }

  /**
   * Whether the cluster's first sync is done. Once true it stays true, or a takeover would make every replica unready.
   */
  async isReady(name: string): Promise<boolean> {
    const ask = async (): Promise<boolean> =>
      (await (await this.send({ cluster: name }, AbortSignal.timeout(PROBE_MS))).json()) === true;
    if (!this.wasReady && (await ask().catch(() => false))) this.wasReady = true;
    return this.wasReady;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.coordinator?.close();
    await this.server?.close();
    this.channel.close();
  }

  private async send(message: ClusterMessage, signal: AbortSignal): Promise<Response> {
    const { cluster } = message;
    const deadline = performance.now() + PATIENCE_MS;
    let cause = 'no replica has taken it';
    while (performance.now() < deadline && !this.isClosed) {
      const own = await this.askLocal(message, signal);
      if (own) return own;
      const owner = this.coordinator?.ownerOf(cluster);
      try {
        const response = owner && (await this.channel.ask(owner.replica, message, signal, owner.presence.signal));
        if (response && response.status !== MISDIRECTED) return response;
        await response?.body?.cancel();
      } catch (error) {
        signal.throwIfAborted();
        cause = `the replica that watches it does not answer (${errorMessage(error)})`;
        // The peer may have carried out the write, so it must not be retried.
        if (!(error instanceof NotSent) && message.call?.body !== undefined) break;
      }
      // Without the database nobody can take a cluster over, so this replica watches it too until the database is back.
      if (this.coordinator?.isInTouch === false) this.standIn(cluster);
      else await sleep(SYSTEM_CLOCK, RETRY_MS, signal);
      signal.throwIfAborted();
    }
    const fix =
      'Try again. If it lasts, check that the replicas can reach each other at --replica-host and --replica-port.';
    throw new SourceError({ message: `${cluster} cannot be shown: ${cause}.`, fix });
  }

  private async askForLocks({ replica, presence }: Known): Promise<readonly string[] | undefined> {
    const response = await this.channel.ask(replica, 'locks', AbortSignal.timeout(PROBE_MS), presence.signal);
    return ((await response.json()) as { locks?: string[] }).locks;
  }

  private standIn(cluster: string): void {
    if (!this.isClosed) this.local.start(cluster);
  }

  /** Undefined if the cluster does not run here, or was handed over meanwhile. */
  private async askLocal({ cluster, call }: ClusterMessage, signal: AbortSignal): Promise<Response | undefined> {
    const opening = this.local.get(cluster);
    if (opening === undefined) return undefined;
    try {
      const worker = await untilAborted(opening, signal);
      return call ? await worker.respond(call, signal) : Response.json(await worker.isReady());
    } catch (error) {
      if (this.local.get(cluster) === opening || call?.body !== undefined) throw error;
      return undefined;
    }
  }

  /** Answers a peer. It never forwards the message, so requests cannot loop between replicas. */
  private async answer(message: Message, signal: AbortSignal): Promise<Response> {
    if (message === 'locks') return Response.json({ locks: this.coordinator?.locks });
    const { name = 'readiness', viewer } = message.call ?? ({} as Partial<OperationCall>);
    const response = await this.askLocal(message, signal).catch((error: unknown) =>
      errorResponse(name, error, signal, viewer !== 'unlimited'),
    );
    return response ?? new Response(null, { status: MISDIRECTED });
  }
}
