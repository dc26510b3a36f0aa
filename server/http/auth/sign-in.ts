import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Account } from '@/lib/api/account';
import type { Visit } from './identity';

export type Exchange = { request: IncomingMessage; response: ServerResponse; query: URLSearchParams };
export type SignInRoute = (exchange: Exchange) => Promise<void> | void;

/** One authentication mode: token, OIDC or proxy. */
export type SignIn = {
  mode: Account['mode'];
  /** The routes that need no identity, by method and path: "GET /auth/sign-in". */
  routes: ReadonlyMap<string, SignInRoute>;
  /** Undefined if the client should sign in. Throws an HttpError if signing in would not help. */
  identify(exchange: Exchange): Promise<Visit | undefined> | Visit | undefined;
};

/** Paths that are not pages. Their callers get a 401 instead of a redirect to the sign-in. */
const FOR_PROGRAMS = /^\/(api|_next|metrics|mcp)([/?]|$)/;

export function isForPage({ url = '/', method }: IncomingMessage): boolean {
  return !FOR_PROGRAMS.test(url) && (method === 'GET' || method === 'HEAD');
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
}

/**
 * For a bearer token or a proxy's headers: ends a stream after `maxAgeMs`, so that the client must authenticate again.
 */
export function endingAfter(maxAgeMs: number, response: ServerResponse): AbortSignal {
  const life = new AbortController();
  const timer = setTimeout(() => life.abort(), maxAgeMs).unref();
  response.once('close', () => clearTimeout(timer));
  return life.signal;
}
