// Requests between replicas. Each replica makes an X25519 key pair when it starts, and lists the public key in the
// database. Two replicas derive a pre-shared key for TLS from their pairs. So each knows that the other is on the list,
// the traffic is encrypted, and there is no certificate to manage and no secret in the database.
import { createPublicKey, diffieHellman, generateKeyPairSync, hkdfSync } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Agent, createServer, request, type RequestOptions } from 'node:https';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { ConnectionOptions } from 'node:tls';
import type { OperationCall } from '@/server/engine/clusters';
import { listenOn, type HttpServer } from '@/server/http/http-server';

/** Only a PSK cipher is allowed, so a peer cannot authenticate with a certificate instead. */
const TLS = { ciphers: 'ECDHE-PSK-CHACHA20-POLY1305', maxVersion: 'TLSv1.2' } as const;
const CONNECT_MS = 3000;
const HOP_HEADERS = ['connection', 'keep-alive', 'transfer-encoding', 'date'];

export type Peer = { host: string; port: number; publicKey: string };
/**
 * Without `call`, the message asks whether the cluster's first sync is done. A call names its viewer, whose rights the
 * answering replica checks.
 */
export type ClusterMessage = { cluster: string; call?: OperationCall };
/** `locks` asks for the names of the clusters whose locks the peer holds. */
export type Message = ClusterMessage | 'locks';
export type Answerer = (message: Message, signal: AbortSignal) => Promise<Response>;

/** The message never reached the peer, so it is safe to retry. */
export class NotSent extends Error {}

export class Channel {
  private readonly keys = generateKeyPairSync('x25519');
  readonly publicKey = this.keys.publicKey.export({ format: 'jwk' }).x ?? '';
  private readonly agent = new Agent({ keepAlive: true, maxCachedSessions: 0 });

  /** The handshake fails for a client whose key `isListed` does not know. */
  listen(host: string, port: number, isListed: (publicKey: string) => boolean, answer: Answerer): Promise<HttpServer> {
    const pskCallback = (_: unknown, publicKey: string): Buffer | null =>
      isListed(publicKey) ? this.keyWith(publicKey) : null;
    const server = createServer({ ...TLS, pskCallback, handshakeTimeout: CONNECT_MS }, (incoming, outgoing) => {
      serve(incoming, outgoing, answer).catch(() => outgoing.destroy());
    });
    return listenOn(server, host, port);
  }

  /** `gone` aborts when the peer leaves the list of replicas. The body is streamed with backpressure. */
  async ask(
    { host, port, publicKey }: Peer,
    message: Message,
    signal: AbortSignal,
    gone: AbortSignal,
  ): Promise<Response> {
    signal.throwIfAborted();
    const options: RequestOptions & Pick<ConnectionOptions, 'pskCallback'> = {
      ...TLS,
      host,
      port,
      method: 'POST',
      // A write uses a new connection. A pooled one may turn out to be closed, and a write cannot be retried safely.
      agent: message === 'locks' || message.call?.body === undefined ? this.agent : false,
      pskCallback: () => ({ psk: this.keyWith(publicKey), identity: this.publicKey }),
      checkServerIdentity: () => undefined,
    };
    const outgoing = request(options);
    const cutOff = (): void => void outgoing.destroy(new Error('it does not answer'));
    const connecting = setTimeout(cutOff, CONNECT_MS);
    const state = { isConnected: false };
    const onConnected = (): void => {
      state.isConnected = true;
      clearTimeout(connecting);
    };
    outgoing.once('socket', (socket) =>
      outgoing.reusedSocket ? onConnected() : socket.once('secureConnect', onConnected),
    );
    for (const each of [signal, gone]) each.addEventListener('abort', cutOff);
    outgoing.once('close', () => {
      clearTimeout(connecting);
      for (const each of [signal, gone]) each.removeEventListener('abort', cutOff);
    });
    // An error after the response headers is reported through the body stream.
    outgoing.on('error', () => undefined);
    try {
      const [incoming] = (await once(outgoing.end(JSON.stringify(message)), 'response')) as [IncomingMessage];
      return responseOf(incoming);
    } catch (error) {
      signal.throwIfAborted();
      throw state.isConnected ? error : new NotSent((error as NodeJS.ErrnoException).code ?? (error as Error).message);
    }
  }

  close(): void {
    this.agent.destroy();
  }

  private keyWith(x: string): Buffer {
    const publicKey = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'X25519', x } });
    const secret = diffieHellman({ privateKey: this.keys.privateKey, publicKey });
    return Buffer.from(hkdfSync('sha256', secret, '', 'driftmap replicas', 32));
  }
}

async function serve(incoming: IncomingMessage, outgoing: ServerResponse, answer: Answerer): Promise<void> {
  const left = new AbortController();
  outgoing.once('close', () => left.abort());
  const { status, headers, body } = await answer((await json(incoming)) as Message, left.signal);
  outgoing.writeHead(status, Object.fromEntries(headers)).flushHeaders();
  if (body) await pipeline(body as unknown as AsyncIterable<Uint8Array>, outgoing);
  else outgoing.end();
}

function responseOf(incoming: IncomingMessage): Response {
  const headers = Object.entries(incoming.headers).filter(([name]) => !HOP_HEADERS.includes(name));
  const head = { status: incoming.statusCode, headers: headers as [string, string][] };
  if (head.status === 204) {
    incoming.resume();
    return new Response(null, head);
  }
  const chunks = incoming[Symbol.asyncIterator]() as AsyncIterator<Uint8Array, undefined>;
  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
    // An AbortError makes Next break the stream without logging, and the page then reconnects.
    const { done, value } = await chunks.next().catch(() => Promise.reject(AbortSignal.abort().reason as Error));
    if (done) controller.close();
    else controller.enqueue(value);
  };
  return new Response(new ReadableStream({ pull, cancel: () => void incoming.destroy() }, { highWaterMark: 0 }), head);
}
