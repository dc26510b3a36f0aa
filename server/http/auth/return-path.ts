import type { ServerResponse } from 'node:http';

/** Bounded, since any unauthenticated client can make Driftmap store a return path by starting a sign-in. */
const LONGEST = 2048;
const HERE = 'http://driftmap.invalid';

/** The page to go back to after signing in: always a path on this origin, and `/` for anything else. */
export function returnPathOf(asked: string | null): string {
  if (!asked?.startsWith('/') || !URL.canParse(asked, HERE)) return '/';
  const url = new URL(asked, HERE);
  // Next adds this when it fetches a page in the background.
  if (url.searchParams.has('_rsc')) url.searchParams.delete('_rsc');
  const path = url.pathname + url.search;
  // "/.//host" parses as this origin, but its normalized path "//host" would redirect to another site.
  return url.origin === HERE && !/^\/(\/|auth\/)/.test(path) && path.length <= LONGEST ? path : '/';
}

export function withReturn(url: string, returnPath: string): string {
  return returnPath === '/' ? url : `${url}?return=${encodeURIComponent(returnPath)}`;
}

export function redirect(response: ServerResponse, location: string): void {
  response.writeHead(303, { Location: location, 'Cache-Control': 'no-store' }).end();
}
