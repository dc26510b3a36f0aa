import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { HttpError } from '@/lib/api/http-error';
import { bareHost, isLoopback } from '@/server/platform/hosts';

/** Given where there is a sign-in, and so more than loopback may be served. */
export type Exposure = { publicUrl?: URL };

/**
 * Any web page can make the browser call Driftmap, by its address or by pointing its own name there (DNS rebinding).
 * The first shows in Origin, the second in Host. The port is free, so that a forwarded one works.
 */
export function refusalOf({ host = '', origin }: IncomingHttpHeaders, exposure?: Exposure): HttpError | undefined {
  const name = host.toLowerCase().replace(/:\d+$/, '');
  const isPublic = name === exposure?.publicUrl?.hostname;
  // Rebinding needs a name, so an address is safe.
  if (!isLoopback(name) && !isPublic && !(exposure && isIP(bareHost(name)))) {
    const message = exposure
      ? `Driftmap does not answer to the name ${name}. The one that it answers to is set with --public-url.`
      : 'Driftmap answers only to localhost and loopback addresses.';
    return new HttpError(403, 'foreign-host', message);
  }
  // The plain-HTTP twin of an HTTPS address is another origin, and one that anybody on the network can speak for.
  const isOnlyTls = isPublic && exposure.publicUrl?.protocol === 'https:';
  const schemes = isOnlyTls ? [] : exposure ? ['http', 'https'] : ['http'];
  const own = [exposure?.publicUrl?.origin, ...schemes.map((scheme) => `${scheme}://${host.toLowerCase()}`)];
  if (origin !== undefined && !own.includes(origin.toLowerCase())) {
    return new HttpError(403, 'foreign-origin', 'Driftmap does not answer pages of another origin.');
  }
  return undefined;
}
