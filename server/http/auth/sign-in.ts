import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Account } from '@/lib/api/account';
import type { Visit } from './identity';

export type Exchange = { request: IncomingMessage; response: ServerResponse; query: URLSearchParams };
export type SignInRoute = (exchange: Exchange) => Promise<void> | void;

/** One way to tell who is asking. */
export type SignIn = {
  mode: Account['mode'];
  /** What answers without an identity, by method and path: "GET /auth/sign-in". */
  routes: ReadonlyMap<string, SignInRoute>;
  /** Undefined when signing in would help. Throws an HttpError when it would not. */
  identify(exchange: Exchange): Promise<Visit | undefined> | Visit | undefined;
};

/** What is not a page: its caller can use a status, and not a redirect. */
const FOR_PROGRAMS = /^\/(api|_next|metrics|mcp)([/?]|$)/;

export function isForPage({ url = '/', method }: IncomingMessage): boolean {
  return !FOR_PROGRAMS.test(url) && (method === 'GET' || method === 'HEAD');
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
}

/** For a credential that comes with each request: a stream ends after a while, and so has to show it again. */
export function endingAfter(maxAgeMs: number, response: ServerResponse): AbortSignal {
  const life = new AbortController();
  const timer = setTimeout(() => life.abort(), maxAgeMs).unref();
  response.once('close', () => clearTimeout(timer));
  return life.signal;
}
