import { once } from 'node:events';
import { connect, constants, type ClientHttp2Session, type ClientHttp2Stream } from 'node:http2';
import type { OutgoingHttpHeaders } from 'node:http';
import tls, { type ConnectionOptions, type TLSSocket } from 'node:tls';
import { codeOf } from '@/server/platform/error-code';
import type { Clock } from '@/server/platform/timing';
import { TransportError } from './errors';

const HANDSHAKE_MS = 10_000;
/** A quiet connection is pinged. One ping may go unanswered, since this thread may have been too busy to read. */
const PING = { everyMs: 5000, mostMissed: 2 };
/** The API server ends a watch that is read slowly, so each gets a large window. Node wants the memory limit in MB. */
const FLOW = { streamBytes: 4 << 20, connectionBytes: 1 << 30, mostMemory: 1024 };

export type Answer = { status: number; headers: NodeJS.Dict<string | string[]>; body: AsyncIterable<Buffer> };

/** One HTTP/2 connection, which pings the server while it has streams. */
export class Http2Connection {
  private streams = 0;
  private isRetired = false;
  private stopPinging?: () => void;
  private failure?: TransportError;

  private constructor(
    private readonly session: ClientHttp2Session,
    private readonly socket: TLSSocket,
    private readonly clock: Clock,
  ) {
    session.on('goaway', () => this.retire());
  }

  /** Undefined if the server speaks only HTTP/1.1. */
  static async open(
    origin: string,
    options: ConnectionOptions,
    clock: Clock,
    signal: AbortSignal,
  ): Promise<Http2Connection | undefined> {
    const socket = tls.connect({ ...options, ALPNProtocols: ['h2', 'http/1.1'] });
    const abort = (): void => void socket.destroy(new TransportError('ETIMEDOUT', 'the handshake did not end'));
    const cancelTimeout = clock.after(HANDSHAKE_MS, abort);
    signal.addEventListener('abort', abort);
    try {
      await once(socket, 'secureConnect');
      if (socket.alpnProtocol !== 'h2') return void socket.destroy();
      const settings = { initialWindowSize: FLOW.streamBytes, enablePush: false };
      const session = connect(origin, { createConnection: () => socket, settings, maxSessionMemory: FLOW.mostMemory });
      // Each stream gets the error too.
      session.on('error', () => undefined);
      // The settings say how many streams it takes.
      await Promise.race([once(session, 'remoteSettings'), once(session, 'close')]);
      session.setLocalWindowSize(FLOW.connectionBytes);
      session.unref();
      return new Http2Connection(session, socket, clock);
    } finally {
      cancelTimeout();
      signal.removeEventListener('abort', abort);
    }
  }

  get isClosed(): boolean {
    return this.session.destroyed;
  }

  get hasRoom(): boolean {
    const { closed, destroyed, remoteSettings } = this.session;
    return !this.isRetired && !closed && !destroyed && this.streams < (remoteSettings.maxConcurrentStreams ?? 0);
  }

  /** A GET. Aborting the signal ends this stream alone. */
  get(path: string, headers: OutgoingHttpHeaders, signal: AbortSignal): Promise<Answer> {
    const stream = this.session.request({ ...headers, ':path': path });
    const cancel = (): void => {
      stream.close(constants.NGHTTP2_CANCEL);
      // Otherwise it would stay until it had been read to its end.
      stream.destroy();
    };
    signal.addEventListener('abort', cancel);
    if (this.streams++ === 0) {
      this.session.ref();
      this.keepPinging();
    }
    return new Promise((resolve, reject) => {
      stream.on('response', ({ ':status': status = 0, ...answered }) => {
        resolve({ status, headers: answered, body: this.bodyOf(stream) });
      });
      stream.on('error', (error) => reject(this.explain(error)));
      stream.on('close', () => {
        reject(this.explain());
        signal.removeEventListener('abort', cancel);
        if (--this.streams > 0) return;
        this.stopPinging?.();
        if (this.isRetired) this.close();
        else this.session.unref();
      });
    });
  }

  /** It takes no more streams, and closes after its last one. */
  retire(): void {
    this.isRetired = true;
    if (this.streams === 0) this.close();
  }

  close(failure?: TransportError): void {
    if (this.streams > 0) this.failure ??= failure ?? cut();
    this.session.destroy();
    // The session would wait for a dead peer to take its last frame.
    this.socket.destroy();
  }

  /** A stream that was reset, or whose connection closed, ends for its reader as if it were complete. */
  private async *bodyOf(stream: ClientHttp2Stream): AsyncGenerator<Buffer> {
    try {
      yield* stream as AsyncIterable<Buffer>;
    } catch (error) {
      throw this.explain(error);
    }
    if (stream.rstCode || this.failure) throw this.explain();
  }

  private explain(error?: unknown): TransportError {
    const isCut = error === undefined || /^ERR_(HTTP2|STREAM)_/.test(codeOf(error) ?? '');
    return this.failure ?? (isCut ? cut() : TransportError.from(error));
  }

  private keepPinging(misses = 0): void {
    const read = this.socket.bytesRead;
    this.stopPinging = this.clock.after(PING.everyMs, () => {
      const missed = this.socket.bytesRead === read ? misses + 1 : 0;
      if (missed > PING.mostMissed) this.close(new TransportError('ETIMEDOUT', 'the connection went silent'));
      if (this.session.destroyed) return;
      if (missed > 0) this.session.ping(() => undefined);
      this.keepPinging(missed);
    });
  }
}

function cut(): TransportError {
  return new TransportError('ECONNRESET', 'the connection was cut');
}
