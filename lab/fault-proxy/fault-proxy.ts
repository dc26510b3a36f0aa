import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import {
  createSecureServer,
  type Http2SecureServer,
  type Http2ServerRequest,
  type Http2ServerResponse,
} from 'node:http2';
import { Agent } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext, type TLSSocket } from 'node:tls';
import type { LabUser } from '@/lab/control-plane/credentials';
import type { Lab } from '@/lab/lab';
import { type Break, type Call, callOf, type Fault } from './call';
import { Link } from './link';
import { Relay, type Timer } from './relay';

type Matcher = (call: Call) => boolean;
type Rule = { matches: Matcher; fault: Fault; times: number };

/** Stands between a client and a lab's API server, on loopback, and slows, refuses or breaks what passes. */
export class FaultProxy {
  /** Every request so far, in the order of arrival. */
  readonly calls: Call[] = [];
  /** Every connection so far, with those whose handshake failed. */
  connections = 0;
  readonly link = new Link();
  private readonly rules = new Set<Rule>();
  private readonly relays = new Set<Relay>();
  private readonly sockets = new Set<Duplex>();
  /** The client's ports of the connections that still carry answers. */
  private readonly alive = new Set<number | undefined>();
  private readonly server: Http2SecureServer;
  private agent: Agent;

  private constructor(
    private lab: Lab,
    private readonly timer?: Timer,
  ) {
    this.agent = agentFor(lab);
    // Like the API server, it speaks both versions of HTTP.
    this.server = createSecureServer({ ...lab.servingPair(), allowHTTP1: true });
    this.server.on('request', (request, response) => void this.answer(request, response));
    this.server.on('secureConnection', (socket: TLSSocket) => this.alive.add(socket.remotePort));
    this.server.on('connection', (socket: Duplex) => {
      this.connections++;
      this.sockets.add(socket.on('close', () => this.sockets.delete(socket)));
    });
  }

  /** Give `timer` where the client's time runs fast: watches then reach their `timeoutSeconds` in that time. */
  static async start(lab: Lab, timer?: Timer): Promise<FaultProxy> {
    const proxy = new FaultProxy(lab, timer);
    await once(proxy.server.listen(0, '127.0.0.1'), 'listening');
    return proxy;
  }

  get url(): string {
    return `https://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** The requests that the client still has open. */
  get open(): Call[] {
    return [...this.relays].map(({ call }) => call);
  }

  get socketCount(): number {
    return this.sockets.size;
  }

  /** Whether the client waits for an answer that is on its way. */
  get isBusy(): boolean {
    return [...this.relays].some(({ isOwed }) => isOwed);
  }

  /** The path of a kubeconfig that reaches the lab through this proxy. */
  kubeconfigFor(user: LabUser): string {
    const path = join(this.lab.folder, `${user}.proxy-${new URL(this.url).port}.kubeconfig`);
    const direct = readFileSync(this.lab.kubeconfigFor(user), 'utf8');
    writeFileSync(path, direct.replace(this.lab.server, this.url), { mode: 0o600 });
    return path;
  }

  /** Applies to matching requests from now on, or to the next few. Returns a function that ends the fault. */
  inject(matches: Matcher, fault: Fault, times = Infinity): () => void {
    const rule = { matches, fault, times };
    this.rules.add(rule);
    return () => void this.rules.delete(rule);
  }

  /** Applies to the matching requests that are open now. */
  strike(matches: Matcher, fault: Break): void {
    for (const relay of this.relays) if (matches(relay.call)) relay.break(fault);
  }

  /** Every connection so far, idle ones too, stays open and answers nothing more. New connections work. */
  blackHole(): void {
    this.alive.clear();
    this.strike(() => true, { type: 'silence' });
  }

  /** Another cluster takes over this address, with its own certificate. */
  pointAt(lab: Lab): void {
    this.disconnect();
    this.lab = lab;
    this.agent = agentFor(lab);
    this.server.setSecureContext(lab.servingPair());
  }

  async stop(): Promise<void> {
    const closed = once(this.server, 'close');
    this.server.close();
    this.disconnect();
    await closed;
  }

  private disconnect(): void {
    for (const socket of this.sockets) socket.destroy();
    this.agent.destroy();
  }

  private async answer(request: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
    const call = callOf(request);
    const relay = new Relay(call, request, response);
    this.calls.push(call);
    this.relays.add(relay);
    response.on('close', () => this.relays.delete(relay));

    const fault: Fault | undefined = this.alive.has(request.socket.remotePort)
      ? this.faultFor(call)
      : { type: 'silence' };
    if (this.link.latencyMs > 0) await sleep(this.link.latencyMs);
    if (fault?.type === 'refuse') {
      relay.refuse(fault.status, fault.retryAfterSeconds);
      return;
    }
    if (fault?.type === 'hold') await fault.until();
    else if (fault) relay.break(fault);
    await relay.forward(this.lab.server, this.agent, this.link, this.timer);
  }

  private faultFor(call: Call): Fault | undefined {
    const rule = [...this.rules].find(({ matches }) => matches(call));
    if (rule && --rule.times <= 0) this.rules.delete(rule);
    return rule?.fault;
  }
}

function agentFor(lab: Lab): Agent {
  return new Agent({ secureContext: createSecureContext({ ca: lab.servingPair().cert }), keepAlive: true });
}
