import { z } from 'zod';

type Address = { bits: number; value: bigint };

const [IPV4, IPV6] = [z.ipv4(), z.ipv6()];

function parse(text: string): Address | undefined {
  const joined = (parts: number[], width: bigint): bigint =>
    parts.reduce((sum, part) => (sum << width) + BigInt(part), 0n);
  if (IPV4.safeParse(text).success) return { bits: 32, value: joined(text.split('.').map(Number), 8n) };
  if (!IPV6.safeParse(text).success) return undefined;
  // A URL spells every IPv6 address in hexadecimal groups, also one that ends in a dotted quad.
  const halves = new URL(`http://[${text}]`).hostname.slice(1, -1).split('::');
  const [head = [], tail = []] = halves.map((half) =>
    half === '' ? [] : half.split(':').map((group) => parseInt(group, 16)),
  );
  const zeros = new Array<number>(8 - head.length - tail.length).fill(0);
  return { bits: 128, value: joined([...head, ...zeros, ...tail], 16n) };
}

export function isAddress(text: string): boolean {
  return parse(text) !== undefined;
}

/** False for an address of the other family, and for a range that is malformed. */
export function isWithin(ip: string, cidr: string): boolean {
  const [, start = '', length] = /^(.+)\/(\d{1,3})$/.exec(cidr) ?? [];
  const [address, network] = [parse(ip), parse(start)];
  if (!address || address.bits !== network?.bits || Number(length) > address.bits) return false;
  const shift = BigInt(address.bits - Number(length));
  return address.value >> shift === network.value >> shift;
}
