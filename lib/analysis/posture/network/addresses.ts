import ipaddr from 'ipaddr.js';

/** The library also reads "10" and "0x7f.1" as addresses, which Kubernetes does not. */
export function isAddress(text: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(text) || (ipaddr.IPv6.isValid(text) && !text.includes('%'));
}

/** Who can be behind an address: something on the pod's own Node, on a private network, or on the internet. */
export function rangeOf(ip: string): 'local' | 'private' | 'public' {
  const range = isAddress(ip) ? ipaddr.parse(ip).range() : 'private';
  if (range === 'loopback' || range === 'linkLocal') return 'local';
  return ['private', 'uniqueLocal', 'carrierGradeNat'].includes(range) ? 'private' : 'public';
}

/** False for an address of the other family, and for a range that is malformed. */
export function isWithin(ip: string, cidr: string): boolean {
  if (!isAddress(ip) || !isAddress(cidr.replace(/\/\d+$/, '')) || !ipaddr.isValidCIDR(cidr)) return false;
  const [address, range] = [ipaddr.parse(ip), ipaddr.parseCIDR(cidr)];
  return address.kind() === range[0].kind() && address.match(range);
}
