import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { HttpError } from '@/lib/api/http-error';
import { bareHost, isLoopback } from '@/server/platform/hosts';

/** Set when there is a sign-in, which allows hosts other than loopback. */
export type Exposure = { publicUrl?: URL };

/**
 * Any web page can make the browser call Driftmap, by its address or by DNS rebinding. The Origin check stops the
 * first, and the Host check the second. Any port is allowed, so that port forwarding works.
 */
export function refusalOf({ host = '', origin }: IncomingHttpHeaders, exposure?: Exposure): HttpError | undefined {
  const name = host.toLowerCase().replace(/:\d+$/, '');
  const isPublic = name === exposure?.publicUrl?.hostname;
  // DNS rebinding needs a host name, so an IP address is safe.
  if (!isLoopback(name) && !isPublic && !(exposure && isIP(bareHost(name)))) {
    const message = exposure
      ? `Driftmap does not answer to the name ${name}. The one that it answers to is set with --public-url.`
      : 'Driftmap answers only to localhost and loopback addresses.';
    return new HttpError(403, 'foreign-host', message);
  }
  // The http:// form of an HTTPS address is another origin, which anyone on the network can spoof.
  const isOnlyTls = isPublic && exposure.publicUrl?.protocol === 'https:';
  const schemes = isOnlyTls ? [] : exposure ? ['http', 'https'] : ['http'];
  const own = [exposure?.publicUrl?.origin, ...schemes.map((scheme) => `${scheme}://${host.toLowerCase()}`)];
  if (origin !== undefined && !own.includes(origin.toLowerCase())) {
    return new HttpError(403, 'foreign-origin', 'Driftmap does not answer pages of another origin.');
  }
  return undefined;
}
