import { networkInterfaces } from 'node:os';
import { expect, it } from 'vitest';
import { Client, guarded } from './testing/guarded';

const ALICE = { 'x-forwarded-user': 'alice' };
const hasIPv6 = Object.values(networkInterfaces()).some((all) => all?.some(({ address }) => address === '::1'));

async function behind(ranges: string, more: string[] = [], host?: string) {
  return new Client(await guarded(['--auth', 'proxy', '--trusted-proxy', ranges, ...more], host));
}

it('takes the user and groups from a trusted proxy, less the groups of Kubernetes itself', async () => {
  const client = await behind('127.0.0.0/8', ['--trusted-proxy', 'fd00::/8']);
  const headers = {
    'x-forwarded-user': Buffer.from('zoë').toString('latin1'),
    'x-forwarded-groups': 'dev, on call,,dev, system:masters',
  };
  expect(await client.whoAmI(headers)).toEqual({ user: 'zoë', groups: ['dev', 'on call'] });
});

it('refuses a forged header, from an address that is not trusted', async () => {
  const client = await behind('10.0.0.0/8,127.0.0.2,::1');
  const headers = { ...ALICE, 'x-forwarded-for': '10.0.0.1', 'x-real-ip': '10.0.0.1', forwarded: 'for=10.0.0.1' };
  expect(await client.whoAmI(headers)).toBe('untrusted-proxy');
  const page = await client.send('/map', { headers });
  expect(page).toMatchObject({ status: 401, body: expect.stringContaining('127.0.0.1 is not a --trusted-proxy') });
  expect((await client.send('/healthz')).status).toBe(200);
});

it.skipIf(!hasIPv6)('judges an IPv4-mapped peer by its IPv4 address', async () => {
  const from = async (range: string) => (await behind(range, [], '::ffff:127.0.0.1')).whoAmI(ALICE);
  expect(await from('127.0.0.1/32')).toEqual({ user: 'alice', groups: [] });
  expect(await from('10.0.0.0/8')).toBe('untrusted-proxy');
});

it.each([
  [{}, 'no-user'],
  [{ 'x-forwarded-user': ' ', 'x-forwarded-groups': 'dev' }, 'no-user'],
  [{ 'x-forwarded-user': ['admin', 'alice'] }, 'repeated-header'],
  [{ ...ALICE, 'x-forwarded-groups': ['admins', 'dev'] }, 'repeated-header'],
  [{ 'x-forwarded-user': 'system:serviceaccount:kube-system:default' }, 'reserved-user'],
])('refuses %j', async (headers, code) => {
  expect(await (await behind('127.0.0.1')).whoAmI(headers)).toBe(code);
});

it('ends a stream after the longest sign-in, so that the proxy is asked again', async () => {
  const { status, ended } = await (await behind('127.0.0.1', ['--session-max-age', '1s'])).openStream(ALICE);
  expect([status, await ended]).toEqual([200, 'cut']);
});

it('is not believed in another mode', async () => {
  expect(await new Client(await guarded(['--auth', 'token'])).whoAmI(ALICE)).toBe('signed-out');
  expect(await new Client(await guarded([])).whoAmI(ALICE)).toBe('the server');
});
