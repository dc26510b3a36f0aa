import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';

const REQUEST_TIMEOUT_MS = 30_000;
/** The API server closes a connection that is idle for 90 s. A request sent at that moment would fail. */
const IDLE_MS = 60_000;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** For `.catch`: treats these HTTP statuses as "nothing to do". */
export function tolerate(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ApiError && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

interface Call {
  body?: object;
  contentType?: string;
  /** The API server takes the field manager's name from the user agent. */
  manager?: string;
  headers?: Record<string, string>;
}

/** A plain JSON client for the lab's own API server, whose answers it trusts. */
export class ApiClient {
  private readonly agent: Agent;
  private closed = false;

  constructor(
    readonly server: string,
    readonly token: string,
    readonly authority: Buffer,
  ) {
    this.agent = new Agent({ ca: authority, keepAlive: true, timeout: IDLE_MS });
  }

  /** A client for the same server, as someone else. */
  withToken(token: string): ApiClient {
    return new ApiClient(this.server, token, this.authority);
  }

  get<T>(path: string): Promise<T> {
    return this.call('GET', path, {});
  }

  create<T>(path: string, body: object, manager: string): Promise<T> {
    return this.call('POST', path, { body, manager });
  }

  replace<T>(path: string, body: object, manager: string): Promise<T> {
    return this.call('PUT', path, { body, manager });
  }

  merge<T>(path: string, body: object, manager: string): Promise<T> {
    return this.call('PATCH', path, { body, manager, contentType: 'application/merge-patch+json' });
  }

  async delete(path: string, options: object = {}): Promise<void> {
    await this.call('DELETE', path, { body: options });
  }

  /** The response as a stream. It fails on an error status, and when nothing arrives for `timeout` ms. */
  async open(method: string, path: string, call: Call = {}, timeout = REQUEST_TIMEOUT_MS): Promise<IncomingMessage> {
    if (this.closed) throw new Error('The lab has stopped.');
    const body = call.body && JSON.stringify(call.body);
    const headers = {
      authorization: `Bearer ${this.token}`,
      'content-type': call.contentType ?? 'application/json',
      'content-length': Buffer.byteLength(body ?? ''),
      'user-agent': call.manager ?? 'lab',
      ...call.headers,
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request(this.server + path, { method, headers, timeout, agent: this.agent }, resolve);
      outgoing.on('error', reject).on('timeout', () => outgoing.destroy(new Error(`${method} ${path} timed out.`)));
      outgoing.end(body);
    });
    const status = response.statusCode ?? 0;
    if (status >= 300) throw new ApiError(status, `${method} ${path}: ${status} ${await text(response)}`);
    return response;
  }

  close(): void {
    this.closed = true;
    this.agent.destroy();
  }

  private async call<T>(method: string, path: string, call: Call): Promise<T> {
    return JSON.parse(await text(await this.open(method, path, call))) as T;
  }
}
