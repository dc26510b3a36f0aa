import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import { checkServerIdentity, type SecureContext } from 'node:tls';
import { deepEqual, tryParseJson, type Json } from '@/lib/k8s/json';
import { formatDuration } from '@/lib/k8s/text';
import { codeOf } from '@/server/platform/error-code';
import { bareHost } from '@/server/platform/hosts';
import { TaskGroup, untilAborted } from '@/server/platform/tasks';
import { Backoff, sleep, SYSTEM_CLOCK, type Clock } from '@/server/platform/timing';
import { Credentials, type Credential } from './credentials';
import { ApiError, parseJson, TransportError } from './errors';
import type { Answer } from './http2-connection';
import { Http2Pool } from './http2-pool';
import { createAgent } from './proxy';
import { readBody } from './read-body';
import type { Target } from './target';
import { secureContextFor } from './trust';

const TIMEOUT_MS = 30_000;
const MOST_BYTES = 256 << 20;
const MOST_ERROR_BYTES = 1 << 20;
const THROTTLE_RETRIES = 5;
const MOST_REVIEW_BYTES = 1 << 20;

export type RequestOptions = {
  signal?: AbortSignal;
  accept?: string;
  /** The longest wait for the answer to begin, and then for each part of a body that is read whole. */
  timeoutMs?: number;
  /** How many times a 429 is retried before it is thrown. */
  throttleRetries?: number;
  /** Sends the request on the connection that is reserved for heartbeats. */
  isHeartbeat?: boolean;
};
/** Only a review sends a body. */
type SendOptions = RequestOptions & { body?: string; isWatch?: boolean };
type BodyOptions = RequestOptions & { mostBytes?: number };
/** A stream may be silent for ever, unless `idleMs` is given. Watches share a connection where they can. */
type StreamOptions = RequestOptions & { idleMs?: number; isWatch?: boolean };

/**
 * Reads from an API server, and has no way to write. Paths begin with a slash. Failures are an ApiError, a
 * TransportError or a CredentialError, or else the reason of the signal that aborted.
 */
export class ClusterClient {
  /** When the server last sent anything at all. */
  lastHeardAt = 0;
  private credentials: Credentials;
  private agents: Agents;
  private readonly watches = new Http2Pool(SYSTEM_CLOCK);
  /** Node would otherwise parse the certificates again for each connection. */
  private readonly secureContexts = new WeakMap<Credential, SecureContext>();

  constructor(
    public target: Target,
    private readonly clock: Clock,
  ) {
    this.credentials = new Credentials(target, clock);
    this.agents = createAgents(target, clock);
  }

  async json(path: string, options: BodyOptions = {}): Promise<Json> {
    return parseJson((await this.bytes(path, options)).toString());
  }

  async bytes(path: string, options: BodyOptions = {}): Promise<Buffer> {
    const encoding = this.target.cluster['disable-compression'] ? 'identity' : 'gzip';
    const exchange = await this.open(path, { 'Accept-Encoding': encoding }, options);
    return this.readWhole(exchange, options.mostBytes ?? MOST_BYTES, this.timeoutOf(options));
  }

  reviewAccess(spec: object, options: RequestOptions = {}): Promise<Json> {
    return this.review('authorization.k8s.io/v1', 'SubjectAccessReview', spec, options);
  }

  /** Sends a SelfSubjectAccessReview. */
  reviewOwnAccess(spec: object, options: RequestOptions = {}): Promise<Json> {
    return this.review('authorization.k8s.io/v1', 'SelfSubjectAccessReview', spec, options);
  }

  /** Sends a SelfSubjectReview. */
  reviewSelf(version: string, options: RequestOptions = {}): Promise<Json> {
    return this.review(`authentication.k8s.io/${version}`, 'SelfSubjectReview', undefined, options);
  }

  /** Resolves once the server has accepted. Iterate over the result or abort the signal, so that the connection ends. */
  async stream(path: string, options: StreamOptions = {}): Promise<AsyncIterable<Buffer>> {
    return this.chunks(await this.open(path, {}, options), options.idleMs);
  }

  /** Switches to new credentials or a new CA. Open connections are closed only if something has changed. */
  reconfigure(target: Target): void {
    if (deepEqual(target, this.target)) return;
    this.close();
    this.target = target;
    this.credentials = new Credentials(target, this.clock);
    this.agents = createAgents(target, this.clock);
  }

  /** After an outage, idle connections may be dead without knowing it, and certificate files may have been replaced. */
  refresh(): void {
    this.credentials.rereadFiles();
    this.closeIdleConnections();
    this.agents.heartbeat.destroy();
  }

  closeIdleConnections(): void {
    for (const socket of Object.values(this.agents.pool.freeSockets).flat()) socket?.destroy();
    this.watches.retire();
  }

  /** Ends the connections that are in use too, such as a log's. Later requests make new ones. */
  closeConnections(): void {
    for (const agent of Object.values(this.agents)) agent.destroy();
    this.watches.close();
  }

  /** Await it after `close` and before the process ends, so that a token refresh is saved and not cut off. */
  settled(): Promise<void> {
    return this.credentials.settled();
  }

  close(): void {
    this.credentials.close();
    this.closeConnections();
  }

  /** Reviews are the only requests that are not a GET. The cluster answers them, and stores nothing. */
  private async review(
    apiVersion: string,
    kind: string,
    spec: object | undefined,
    options: RequestOptions,
  ): Promise<Json> {
    const [path, body] = [`/apis/${apiVersion}/${kind.toLowerCase()}s`, JSON.stringify({ apiVersion, kind, spec })];
    const exchange = await this.open(path, { 'Content-Type': 'application/json' }, { ...options, body });
    return parseJson((await this.readWhole(exchange, MOST_REVIEW_BYTES, this.timeoutOf(options))).toString());
  }

  private async open(path: string, headers: OutgoingHttpHeaders, options: SendOptions): Promise<Exchange> {
    const { signal = new AbortController().signal, throttleRetries = THROTTLE_RETRIES } = options;
    const throttled = new Backoff(this.clock, 500, 8000);
    let hasRenewed = false;
    for (;;) {
      const { credentials } = this;
      const credential = await untilAborted(credentials.get(), signal);
      const exchange = await this.send(path, credential, headers, options);
      const { status, headers: answered } = exchange;
      if (status >= 200 && status < 300) {
        credentials.accepted();
        return exchange;
      }
      const body = await this.readWhole(exchange, MOST_ERROR_BYTES, this.timeoutOf(options)).catch(() => '');
      const error = new ApiError(status, tryParseJson(body.toString()), answered['retry-after']?.toString());
      if (status === 401 && !hasRenewed && credentials.refused(credential)) hasRenewed = true;
      else if (status !== 429 || throttled.attempts >= throttleRetries) throw error;
      else await sleep(this.clock, error.retryAfterMs + throttled.next(), signal);
    }
  }

  private async send(
    path: string,
    credential: Credential,
    headers: OutgoingHttpHeaders,
    options: SendOptions,
  ): Promise<Exchange> {
    const { accept = 'application/json, */*' } = options;
    options.signal?.throwIfAborted();
    // Concatenated, not resolved, to keep the server's path prefix.
    const url = new URL(this.target.server + (path.startsWith('/') ? path : `/${path}`));
    const isSecure = url.protocol === 'https:';
    const settings: Settings = {
      ...credential.options,
      secureContext: isSecure ? this.secureContextOf(credential) : undefined,
      method: options.body === undefined ? 'GET' : 'POST',
      agent: options.isHeartbeat ? this.agents.heartbeat : this.agents.pool,
      headers: { ...credential.headers, ...headers, Accept: accept, 'User-Agent': 'driftmap' },
    };
    if (this.target.proxy) {
      // In a tunnel, Node would check the certificate of a server known by its IP address against the proxy's name.
      settings.checkServerIdentity = (_, cert) =>
        checkServerIdentity(settings.servername ?? bareHost(url.hostname), cert);
    }
    // Lists keep connections of their own, so that a watch's event never waits behind a page.
    const mayShare = options.isWatch && isSecure && !this.target.proxy && !this.target.env.DISABLE_HTTP2;
    const shared = mayShare ? await this.sendOverHttp2(url, settings, options) : undefined;
    if (shared) return shared;
    const request = (isSecure ? https : http).request(url, settings);
    // TCP keepalives preserve a quiet watch's NAT entry, and detect a dead peer.
    request.setSocketKeepAlive(true, 15_000);
    const destroy = (): void => void request.destroy();
    try {
      const { answer: response, life } = await this.awaitAnswer(options, (signal) => {
        signal.addEventListener('abort', destroy);
        return new Promise<IncomingMessage>((resolve, reject) => {
          request.on('response', resolve).on('error', reject).end(options.body);
        });
      });
      const keepConnection = (): void => life.signal.removeEventListener('abort', destroy);
      return { status: response.statusCode ?? 0, headers: response.headers, body: response, life, keepConnection };
    } catch (error) {
      // The server closed a keep-alive connection just as it was reused, so retry.
      if (request.reusedSocket && codeOf(error) === 'ECONNRESET') return this.send(path, credential, headers, options);
      throw error;
    }
  }

  private async sendOverHttp2(url: URL, settings: Settings, options: SendOptions): Promise<Exchange | undefined> {
    const { auth, headers, secureContext, servername, rejectUnauthorized } = settings;
    const basic = auth && { Authorization: `Basic ${Buffer.from(auth).toString('base64')}` };
    const trust = { secureContext, servername, rejectUnauthorized };
    const { answer, life } = await this.awaitAnswer(options, (signal) =>
      this.watches.get(url, trust, { ...basic, ...headers }, signal),
    );
    if (answer === undefined) life.cancel();
    return answer && { ...answer, life };
  }

  /** Waits for an answer to begin, within the request's timeout. `send` gets the signal of the exchange's `life`. */
  private async awaitAnswer<T>(
    options: RequestOptions,
    send: (signal: AbortSignal) => Promise<T>,
  ): Promise<{ answer: T; life: TaskGroup }> {
    const [life, timeoutMs] = [new TaskGroup(options.signal), this.timeoutOf(options)];
    const cancelTimeout = this.clock.after(timeoutMs, () => life.fail(silence(timeoutMs)));
    try {
      const answer = await untilAborted(send(life.signal), life.signal);
      if (answer !== undefined) this.lastHeardAt = this.clock.now();
      return { answer, life };
    } catch (error) {
      const wasAborted = life.signal.aborted;
      life.cancel();
      throw wasAborted ? error : TransportError.from(error);
    } finally {
      cancelTimeout();
    }
  }

  /** `--request-timeout` wins, but a heartbeat's short deadline is how a dead connection is found. */
  private timeoutOf({ timeoutMs = TIMEOUT_MS, isHeartbeat }: RequestOptions): number {
    const asked = this.target.timeoutMs ?? timeoutMs;
    return isHeartbeat ? Math.min(asked, timeoutMs) : asked;
  }

  private secureContextOf(credential: Credential): SecureContext {
    const context = this.secureContexts.get(credential) ?? secureContextFor(credential.options, this.target.env);
    this.secureContexts.set(credential, context);
    return context;
  }

  private async *chunks({ body, life, keepConnection }: Exchange, idleMs?: number): AsyncGenerator<Buffer> {
    const startDeadline = (): (() => void) | undefined =>
      idleMs === undefined ? undefined : this.clock.after(idleMs, () => life.fail(silence(idleMs)));
    let cancelDeadline = startDeadline();
    try {
      for await (const chunk of body) {
        cancelDeadline?.();
        this.lastHeardAt = this.clock.now();
        yield chunk;
        cancelDeadline = startDeadline();
      }
      life.signal.throwIfAborted();
      keepConnection?.();
    } catch (error) {
      throw life.signal.aborted ? life.signal.reason : TransportError.from(error);
    } finally {
      cancelDeadline?.();
      life.cancel();
    }
  }

  private readWhole(exchange: Exchange, mostBytes: number, idleMs: number): Promise<Buffer> {
    return readBody(this.chunks(exchange, idleMs), exchange.headers['content-encoding'] === 'gzip', mostBytes);
  }
}

/** An answer whose body is yet to be read. Ending its `life` closes the connection, unless that was kept. */
type Exchange = Answer & { life: TaskGroup; keepConnection?: () => void };

type Settings = Omit<https.RequestOptions, 'headers'> & { headers: OutgoingHttpHeaders; secureContext?: SecureContext };

type Agents = Record<'pool' | 'heartbeat', http.Agent>;

function createAgents(target: Target, clock: Clock): Agents {
  return { pool: createAgent(target, clock), heartbeat: createAgent(target, clock) };
}

function silence(milliseconds: number): TransportError {
  return new TransportError('ETIMEDOUT', `nothing came for ${formatDuration(milliseconds)}`);
}
