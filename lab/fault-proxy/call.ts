import type { Http2ServerRequest } from 'node:http2';

const COLLECTION = /^\/(?:api|apis\/([^/]+))\/[^/]+(?:\/namespaces\/[^/]+)?\/([^/]+)$/;

/** One request that reached the proxy. */
export type Call = {
  /** `get` is all that is not a collection: discovery, schemas, one object, a log. */
  verb: 'list' | 'watch' | 'get';
  /** As kubectl writes it: `pods`, `deployments.apps`. Empty for a `get`. */
  resource: string;
  path: string;
  query: URLSearchParams;
  token?: string;
  /** What the client was told, once it was. */
  status?: number;
};

export type Fault =
  /** Answers with a Kubernetes Status, and never asks the API server. */
  | { type: 'refuse'; status: number; retryAfterSeconds?: number }
  /** Passes the request on only after something else has happened. */
  | { type: 'hold'; until: () => Promise<unknown> }
  | Break;

/** What can also happen to an answer that is under way. */
export type Break =
  /** Keeps the connection open, and sends nothing more. */
  | { type: 'silence' }
  | { type: 'cut' }
  /** Sends half of the next piece of the body, and then cuts the connection. */
  | { type: 'cut-mid-object' };

export function callOf({ url, headers }: Http2ServerRequest): Call {
  const { pathname: path, searchParams: query } = new URL(url, 'https://127.0.0.1');
  const [, group, plural] = COLLECTION.exec(path) ?? [];
  return {
    verb: plural === undefined ? 'get' : query.has('watch') ? 'watch' : 'list',
    resource: [plural, group].filter(Boolean).join('.'),
    path,
    query,
    token: headers.authorization?.replace(/^Bearer /, ''),
  };
}

/** The short watch with which Driftmap replays what it missed. */
export function isCatchUp({ verb, query }: Call): boolean {
  return verb === 'watch' && query.get('timeoutSeconds') === '1';
}
