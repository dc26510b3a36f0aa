import { once } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { type Agent, request } from 'node:https';
import { type Break, type Call, isCatchUp } from './call';
import type { Link } from './link';

const NEWLINE = 0x0a;
/** The real time that the API server gets to send a backlog, or a 410, after it has accepted a watch. */
const BACKLOG_MS = 2000;

/** Calls back after a time, and returns a function that cancels the call. */
export type Timer = (milliseconds: number, callback: () => void) => () => void;

/** Carries one request to the API server and its answer back, until something breaks it. */
export class Relay {
  private readonly over = new AbortController();
  private broken?: Break['type'];
  private isBetweenEvents = true;
  private hasTimedOut = false;
  private acceptedAt = -Infinity;

  constructor(
    readonly call: Call,
    private readonly incoming: Http2ServerRequest,
    private readonly response: Http2ServerResponse,
  ) {
    response.on('close', () => this.over.abort());
  }

  /**
   * Whether the client waits for something that will come. An accepted watch may be quiet for as long as it likes,
   * except one that catches up: the client takes its silence for an answer, so the server must have had time to speak.
   */
  get isOwed(): boolean {
    if (this.broken === 'silence') return false;
    if (this.call.verb !== 'watch' || !this.response.headersSent) return true;
    return isCatchUp(this.call) && performance.now() - this.acceptedAt < BACKLOG_MS;
  }

  refuse(status: number, retryAfterSeconds?: number): void {
    const outcome = status < 300 ? 'Success' : 'Failure';
    const body = { kind: 'Status', apiVersion: 'v1', status: outcome, code: status, message: 'an injected fault' };
    const retry = retryAfterSeconds === undefined ? {} : { 'Retry-After': retryAfterSeconds };
    this.call.status = status;
    this.response.writeHead(status, { 'Content-Type': 'application/json', ...retry }).end(JSON.stringify(body));
  }

  break({ type }: Break): void {
    this.broken = type;
    if (type === 'cut') this.cut();
  }

  /** Ends a watch as the API server does at its timeout: after a whole event. */
  private timeOut(): void {
    this.hasTimedOut = true;
    if (this.broken !== 'silence' && this.isBetweenEvents) this.response.end();
  }

  async forward(server: string, agent: Agent, link: Link, timer?: Timer): Promise<void> {
    const { call, incoming, response } = this;
    const { signal } = this.over;
    if (this.isMute()) return;
    const headers = { ...endToEnd(incoming.headers), host: new URL(server).host };
    const url = new URL(server + incoming.url);
    const seconds = Number(call.query.get('timeoutSeconds'));
    // Left to the server, a watch would end in real time, which is early for a client whose time stands still.
    if (timer) url.searchParams.delete('timeoutSeconds');
    const outgoing = request(url, { method: incoming.method, headers, agent });
    const abandon = (): void => void outgoing.destroy();
    signal.addEventListener('abort', abandon);
    try {
      incoming.pipe(outgoing.on('error', () => undefined));
      const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
      if (this.isMute()) return;
      call.status = answer.statusCode;
      response.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers)).write('');
      if (answer.statusCode === 200) this.acceptedAt = performance.now();
      if (answer.statusCode === 200 && timer && seconds)
        response.on(
          'close',
          timer(seconds * 1000, () => this.timeOut()),
        );
      for await (const chunk of answer) {
        for await (const packet of link.carry(chunk as Buffer)) await this.send(packet);
      }
      signal.removeEventListener('abort', abandon);
      if (!this.isMute()) response.end();
    } catch {
      // A dead API server shows as a connection that is cut.
      if (!this.isMute()) this.cut();
    }
  }

  private async send(packet: Buffer): Promise<void> {
    const { response } = this;
    if (this.isMute()) return;
    if (this.broken === 'cut-mid-object') {
      this.broken = 'cut';
      // A packet may hold several events, and none may get through whole.
      const first = packet.includes(NEWLINE) ? packet.indexOf(NEWLINE) : packet.length;
      response.write(packet.subarray(0, first >> 1), () => this.cut());
      return;
    }
    this.isBetweenEvents = packet.at(-1) === NEWLINE;
    const hasRoom = response.write(packet);
    if (this.hasTimedOut) this.timeOut();
    else if (!hasRoom) await once(response, 'drain', { signal: this.over.signal });
  }

  /** Without an error, an HTTP/2 stream would end as if it were complete. */
  private cut(): void {
    this.response.destroy(new Error('an injected fault'));
  }

  private isMute(): boolean {
    const isOver = this.over.signal.aborted || this.response.writableEnded;
    return isOver || this.broken === 'silence' || this.broken === 'cut';
  }
}

/** Without the headers that belong to one connection, or to one version of HTTP. */
function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const isLocal = (name: string): boolean => /^(:|connection$|keep-alive$|transfer-encoding$)/.test(name);
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !isLocal(name)));
}
