import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import type { ErrorBody, ProbeAnswer } from '@/lib/api/answers';
import { bodyLimit, MCP_PATH } from '@/lib/api/body-limit';
import { routeOf } from '@/lib/api/operation';
import { HttpError, unforeseen } from '@/lib/api/http-error';
import { errorMessage } from '@/lib/k8s/text';
import { admit } from '@/server/http/auth/admit';
import type { LocalAccess } from '@/server/http/auth/local-access';
import type { SignIn } from '@/server/http/auth/sign-in';
import { log } from '@/server/platform/log';
import { refusalOf } from './allowed-hosts';
import { refuseUnparsed, RequestLimits } from './request-limits';
import { setSecurityHeaders } from './security-headers';
import { FLEET_OPERATIONS } from './fleet/operations';
import { ALL_OPERATIONS } from './operation-table';

/** The routes with a method other than GET, such as "POST /api/v1/baselines". */
const WRITES = [...ALL_OPERATIONS, ...FLEET_OPERATIONS]
  .filter(({ write }) => write)
  .map(routeOf)
  .map(({ method, path }) => `${method.toUpperCase()} ${path}`)
  .concat(`POST ${MCP_PATH}`);
const MOST_LISTENERS = 20;

export type RequestHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;
export type HttpOptions = {
  host: string;
  port: number;
  dev: boolean;
  isReady(): boolean | Promise<boolean>;
  handle: RequestHandler;
  signIn?: SignIn;
  /** Used when there is no `signIn`. With neither, as for the demo, anyone on this machine is let in. */
  localAccess?: LocalAccess;
  publicUrl?: URL;
  /** Sees every request, refused ones too. */
  observe?(request: IncomingMessage, response: ServerResponse): void;
};
export type HttpServer = { url: string; close(): Promise<void> };

/** Checks each request, and answers the probes and the sign-in routes. `handle` gets all other requests. */
export async function listen(options: HttpOptions): Promise<HttpServer> {
  const limits = new RequestLimits();
  const server = createServer((request, response) => {
    // Next, sign-in and metrics together add more than ten listeners, at which Node warns of a leak.
    response.setMaxListeners(MOST_LISTENERS);
    options.observe?.(request, response);
    answer(request, response, options, limits).catch((error: unknown) => {
      if (!(error instanceof HttpError)) log(`error: a request failed: ${errorMessage(error)}`);
      const { status, body } = error instanceof HttpError ? error : unforeseen(error, options.signIn !== undefined);
      if (response.headersSent) response.destroy();
      else sendJson(response, status, body);
    });
  });
  // Next handles upgrade requests itself, which would bypass these checks. Only hot reloading needs them.
  if (!options.dev) server.on('upgrade', (_, socket) => socket.destroy());
  server.on('clientError', refuseUnparsed);
  return listenOn(server, options.host, options.port);
}

/** Closing ends open connections too, since a stream would never end by itself. */
export async function listenOn(server: Server, host: string, port: number): Promise<HttpServer> {
  await once(server.listen(port, host), 'listening');
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

async function answer(
  request: IncomingMessage,
  response: ServerResponse,
  options: HttpOptions,
  limits: RequestLimits,
): Promise<void> {
  const { signIn, publicUrl, dev } = options;
  const { url = '', method } = request;
  setSecurityHeaders(request, response, dev);
  const path = pathOf(request);
  const isProbe = path === '/healthz' || path === '/readyz';
  // Probes skip the Host check, since a load balancer may use any host name.
  const refusal = signIn && isProbe ? undefined : refusalOf(request.headers, signIn && { publicUrl });
  if (refusal) throw refusal;
  const signInRoute = signIn?.routes.get(`${method === 'HEAD' ? 'GET' : method} ${path}`);
  if (method !== 'GET' && method !== 'HEAD') {
    if (signInRoute || WRITES.includes(`${method} ${path}`)) checkWrite(request);
    else if (!dev) {
      throw new HttpError(405, 'read-only', `Driftmap answers only GET and HEAD, and ${WRITES.join(', ')}.`);
    }
  }
  if (path === '/readyz' && !(await options.isReady()))
    throw new HttpError(503, 'not-ready', 'The first sync has not finished.');
  const exchange = { request, response, query: new URLSearchParams(url.slice(path.length)) };
  if (isProbe) sendJson(response, 200, { status: 'ok' });
  else if (signInRoute) await signInRoute(exchange);
  else if ((await options.localAccess?.admits(exchange)) !== false && !response.closed) {
    const visit = await admit(exchange, signIn);
    if (visit === undefined) return;
    limits.admit(request, response, visit.identity?.user);
    // Without a sign-in the browser is on this machine, where compressing costs more time than it saves.
    if (!signIn) delete request.headers['accept-encoding'];
    await options.handle(request, response);
  }
}

/**
 * CSRF protection. Any Origin was already checked. Without one, the JSON content type is proof, since a form cannot
 * send it and another site's script needs a CORS preflight.
 */
function checkWrite(request: IncomingMessage): void {
  const [{ headers }, limit] = [request, bodyLimit(pathOf(request))];
  if (headers.origin === undefined && !/^application\/json\s*(;|$)/i.test(headers['content-type'] ?? '')) {
    throw new HttpError(403, 'unproven-origin', 'A request without an Origin needs "Content-Type: application/json".');
  }
  if (headers['transfer-encoding'] !== undefined || Number(headers['content-length'] ?? 0) > limit) {
    throw new HttpError(413, 'too-large', `The body needs a Content-Length of at most ${limit} bytes.`);
  }
}

export function pathOf({ url = '' }: IncomingMessage): string {
  return url.split('?', 1).join();
}

function sendJson(response: ServerResponse, status: number, body: ProbeAnswer | ErrorBody): void {
  response
    .writeHead(status, { 'Content-Type': 'application/json', 'Cache-Control': 'no-store' })
    .end(JSON.stringify(body));
}
