import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { createServer } from 'node:http';
import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { Connection, SourceEvent } from '@/lib/k8s/source-event';
import { CoverageTable } from '@/lib/store/coverage-table';
import { type Call, FakeApi, POD } from './fake-api';
import { ManualClock } from './manual-clock';
import { listen, openWith } from './servers';

const QUIET_TURNS = 3;
const PATIENCE_MS = 15 * 60_000;

/** A source and a fake API server on real sockets. The simulated clock advances only while the sockets are idle. */
export class Simulation {
  readonly clock = new ManualClock();
  readonly api: FakeApi;
  readonly events: SourceEvent[] = [];
  readonly objects = new Map<string, KubeObject>();
  readonly coverage = new CoverageTable();
  connection: Connection = { status: 'connecting' };
  /** The simulated time that each upsert takes. */
  upsertMs = 0;
  stop = () => Promise.resolve();
  private changesTaken = 0;
  private readonly clientSockets = new Set<Socket>();
  private serverSockets = new Set<Socket>();

  constructor(kinds = [POD]) {
    this.api = new FakeApi(this.clock, kinds);
  }

  /** Resolves when all work that needs no simulated time is done. */
  async start(namespaces: string[] = []) {
    const track = (message: unknown) => this.clientSockets.add((message as { socket: Socket }).socket);
    subscribe('net.client.socket', track);
    const { port, sockets } = await listen(createServer({ keepAliveTimeout: 0 }, this.api.handle));
    this.serverSockets = sockets;
    const { source } = await openWith(
      { cluster: { server: `http://127.0.0.1:${port}` } },
      { clock: this.clock, namespaces },
    );
    const stopping = new AbortController();
    const running = source.run((event) => this.apply(event), stopping.signal);
    this.stop = () => {
      stopping.abort();
      unsubscribe('net.client.socket', track);
      return running;
    };
    onTestFinished(this.stop);
    while (this.api.calls.length === 0) await setImmediate();
    await this.settle();
    return this;
  }

  get names() {
    return [...this.objects.values()].map(({ metadata }) => metadata.name).sort();
  }

  statusOf(kind = 'core/Pod', namespace: string | null = null) {
    return this.coverage.lookup(kind, namespace)?.status;
  }

  /** Every status that a kind has had, without repeats in a row. */
  statusesOf(kind = 'core/Pod') {
    return this.events
      .flatMap((event) => (event.type === 'coverage' && event.coverage.kind === kind ? event.coverage.status : []))
      .filter((status, index, all) => status !== all[index - 1]);
  }

  /** The upserts and deletes since this was last called. */
  takeChanges() {
    const changes = this.events.flatMap((event) => {
      if (event.type === 'upsert') return `upsert ${event.object.metadata.uid!}`;
      return event.type === 'delete' ? `delete ${event.uid!}` : [];
    });
    const fresh = changes.slice(this.changesTaken);
    this.changesTaken = changes.length;
    return fresh;
  }

  callsTo(verb: Call['verb']) {
    return this.api.calls.filter((call) => call.verb === verb);
  }

  /** Lets time pass until the condition holds, and returns how much that took. */
  async until(condition: () => boolean) {
    const startedAt = this.clock.now();
    await this.settle();
    while (!condition()) {
      if (this.clock.now() - startedAt > PATIENCE_MS) throw new Error(`Never came true: ${condition.toString()}`);
      this.clock.advance(this.clock.pending[0] ?? 0);
      await this.settle();
    }
    return this.clock.now() - startedAt;
  }

  async pass(milliseconds: number) {
    let isOver = false;
    this.clock.after(milliseconds, () => (isOver = true));
    await this.until(() => isOver);
  }

  async settle() {
    for (let quiet = 0; quiet < QUIET_TURNS; quiet = this.isAtRest() ? quiet + 1 : 0) await setImmediate();
  }

  /** Each end of each connection has read all that the other wrote, and no slice or file read is under way. */
  private isAtRest() {
    for (const socket of this.clientSockets) if (socket.closed) this.clientSockets.delete(socket);
    const peers = new Map([...this.serverSockets].map((socket) => [socket.remotePort, socket]));
    const isLevel = ({ localPort, bytesRead, bytesWritten, destroyed }: Socket) => {
      const peer = peers.get(localPort);
      return (
        !destroyed && peer?.destroyed === false && peer.bytesRead === bytesWritten && peer.bytesWritten === bytesRead
      );
    };
    const isBusy = process.getActiveResourcesInfo().some((name) => /^(Immediate|FSReq|CloseReq)/.test(name));
    return !isBusy && this.serverSockets.size === this.clientSockets.size && [...this.clientSockets].every(isLevel);
  }

  private apply(event: SourceEvent) {
    this.events.push(event);
    if (event.type === 'upsert' && this.upsertMs > 0) this.clock.advance(this.upsertMs);
    if (event.type === 'upsert') this.objects.set(idOf(event.object), event.object);
    if (event.type === 'delete') this.objects.delete(event.id);
    if (event.type === 'coverage') this.coverage.set(event.coverage);
    if (event.type === 'connection') this.connection = event.connection;
  }
}
