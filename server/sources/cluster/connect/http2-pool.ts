import type { OutgoingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import { bareHost } from '@/server/platform/hosts';
import type { Clock } from '@/server/platform/timing';
import { Http2Connection, type Answer } from './http2-connection';

/** Carries the watches of one cluster on as few connections as the server's limit on streams allows. */
export class Http2Pool {
  private connections: Http2Connection[] = [];
  private opening?: { done: Promise<boolean>; abort: AbortController };
  /** The certificates with which the connections in use were made. */
  private secureContext?: ConnectionOptions['secureContext'];
  private isUnsupported = false;

  constructor(private readonly clock: Clock) {}

  /** Undefined if there is no HTTP/2 connection to be had. HTTP/1.1 then serves, or tells what is wrong. */
  async get(
    url: URL,
    options: ConnectionOptions,
    headers: OutgoingHttpHeaders,
    signal: AbortSignal,
  ): Promise<Answer | undefined> {
    if (options.secureContext !== this.secureContext) this.retire();
    this.secureContext = options.secureContext;
    while (!this.isUnsupported) {
      signal.throwIfAborted();
      const connection = this.connections.find(({ hasRoom }) => hasRoom);
      if (connection) return connection.get(url.pathname + url.search, headers, signal);
      if (!(await (this.opening ??= this.open(url, options)).done)) break;
    }
    return undefined;
  }

  /** Later requests get a new connection, perhaps to another server. Those under way go on. */
  retire(): void {
    this.isUnsupported = false;
    this.opening?.abort.abort();
    for (const connection of this.connections) connection.retire();
  }

  close(): void {
    this.opening?.abort.abort();
    for (const connection of this.connections.splice(0)) connection.close();
  }

  private open(url: URL, options: ConnectionOptions): NonNullable<Http2Pool['opening']> {
    const [host, abort] = [bareHost(url.hostname), new AbortController()];
    const servername = options.servername ?? (isIP(host) ? undefined : host);
    const address = { ...options, host, port: Number(url.port || 443), servername };
    const done = Http2Connection.open(url.origin, address, this.clock, abort.signal).then(
      (connection) => {
        this.opening = undefined;
        if (abort.signal.aborted) connection?.close();
        this.isUnsupported = connection === undefined;
        this.connections = [...this.connections, connection ?? []].flat().filter(({ isClosed }) => !isClosed);
        return connection?.hasRoom ?? false;
      },
      () => {
        this.opening = undefined;
        return false;
      },
    );
    return { done, abort };
  }
}
