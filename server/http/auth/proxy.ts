import type { IncomingMessage } from 'node:http';
import { BlockList, isIP, isIPv6 } from 'node:net';
import { HttpError } from '@/lib/api/http-error';
import { decodeText } from '@/server/platform/text/decode-text';
import { identityOf } from './identity';
import { endingAfter, type SignIn } from './sign-in';

export type AddressRange = { address: string; bits: number };

/** "10.0.0.0/8", "fd00::/8", or one address. */
export function addressRangeOf(text: string): AddressRange | undefined {
  const [, address = '', given] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const most = isIPv6(address) ? 128 : 32;
  const bits = Number(given ?? most);
  return isIP(address) !== 0 && bits <= most ? { address, bits } : undefined;
}

/** Trusts the forwarded user and groups only from a peer in `ranges`. X-Forwarded-For is never read. */
export function proxySignIn(ranges: readonly AddressRange[], maxAgeMs: number): SignIn {
  // A BlockList matches an IPv4-mapped peer (::ffff:10.0.0.1, on a dual-stack socket) against IPv4 ranges.
  const trusted = new BlockList();
  for (const { address, bits } of ranges) trusted.addSubnet(address, bits, familyOf(address));
  return {
    mode: 'proxy',
    routes: new Map(),
    identify({ request, response }) {
      const peer = request.socket.remoteAddress ?? '';
      if (!trusted.check(peer, familyOf(peer))) {
        const message = `Driftmap is reached through its sign-in proxy, and ${peer} is not a --trusted-proxy.`;
        throw new HttpError(401, 'untrusted-proxy', message);
      }
      const user = soleHeader(request, 'X-Forwarded-User');
      if (user === '') throw new HttpError(401, 'no-user', 'The proxy named no user in X-Forwarded-User.');
      const groups = soleHeader(request, 'X-Forwarded-Groups')
        .split(',')
        .map((group) => group.trim());
      return { identity: identityOf(user, groups.filter(Boolean)), ended: endingAfter(maxAgeMs, response) };
    },
  };
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIPv6(address) ? 'ipv6' : 'ipv4';
}

/** A repeated header means that the proxy appended to the client's value, so neither value can be trusted. */
function soleHeader({ headersDistinct }: IncomingMessage, name: string): string {
  const [value = '', ...more] = headersDistinct[name.toLowerCase()] ?? [];
  if (more.length > 0) {
    throw new HttpError(401, 'repeated-header', `${name} came more than once. The proxy must replace it, not add one.`);
  }
  // Node reads header bytes as Latin-1, and proxies send UTF-8.
  return decodeText(Buffer.from(value, 'latin1'));
}
