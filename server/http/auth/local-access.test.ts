import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { listen } from '@/server/http/http-server';
import { folderWith } from '@/server/sources/files/testing/folder';
import { connectionOwner } from './connection-owner';
import { LocalAccess } from './local-access';
import { Client } from './testing/guarded';

afterEach(() => vi.restoreAllMocks());

async function served(folder?: string) {
  const [host, dataDir] = ['127.0.0.1', folder ?? (await folderWith({}))];
  const localAccess = await LocalAccess.open(dataDir, host);
  const server = await listen({
    ...{ host, port: 0, dev: false, localAccess, isReady: () => true },
    handle: (_, response) => Promise.resolve(void response.end('the cluster')),
  });
  onTestFinished(() => server.close());
  const keyFile = join(dataDir, 'access.key');
  return { url: server.url, localAccess, dataDir, keyFile, key: readFileSync(keyFile, 'utf8') };
}

describe.runIf(process.platform === 'linux')('on Linux', () => {
  it('lets the same user in without a key', async () => {
    const { url, localAccess } = await served();
    expect([localAccess.printedLink(url), localAccess.openedLink(url)]).toEqual([url, url]);
    expect(await (await fetch(`${url}/api/v1/graph`)).text()).toBe('the cluster');
  });

  it('takes a closed socket, which the kernel lists as root’s, for nobody’s', async () => {
    const server = createServer({ allowHalfOpen: true });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const client = connect((server.address() as AddressInfo).port, '127.0.0.1');
    const [accepted] = (await once(server, 'connection')) as [Socket];
    onTestFinished(() => void (accepted.destroy(), server.close()));
    expect(await connectionOwner(accepted)).toBe(process.geteuid?.());
    client.destroy();
    await once(accepted.resume(), 'end');
    expect(await connectionOwner(accepted)).toBeUndefined();
  });

  // Only root can act as another user.
  it.runIf(process.getuid?.() === 0)('refuses another user all but the probes, unless they have the key', async () => {
    const { url, key } = await served();
    const asNobody = async (path: string, ...headers: string[]) => {
      const script = `exec 3<>/dev/tcp/127.0.0.1/${new URL(url).port}; printf %s "$0" >&3; cat <&3`;
      const request = [`GET ${path} HTTP/1.1`, 'Host: localhost', 'Connection: close', ...headers, '', ''].join('\r\n');
      return (await promisify(execFile)('bash', ['-c', script, request], { uid: 65534, gid: 65534, cwd: '/' })).stdout;
    };
    expect(await asNobody('/api/v1/recording')).toMatch(/^HTTP\/1.1 401 [^]*other-user[^]*access\.key/);
    expect(await asNobody('/map')).toMatch(/^HTTP\/1.1 401 [^]*<h1>[^]*--auth/);
    expect(await asNobody('/metrics')).toMatch(/^HTTP\/1.1 401 /);
    expect(await asNobody('/healthz')).toMatch(/^HTTP\/1.1 200 /);
    expect(await asNobody('/api/v1/recording', `Authorization: Bearer ${key}`)).toContain('the cluster');
  });
});

describe('where the owner of a connection cannot be told', () => {
  const elsewhere = (dataDir?: string) => {
    vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
    return served(dataDir);
  };

  it('exchanges the key in the link for a cookie, and takes it out of the address', async () => {
    const { url, key, localAccess } = await elsewhere();
    const browser = new Client(url);
    expect(await browser.send('/map?key=guess')).toMatchObject({
      status: 401,
      body: expect.stringContaining('printed'),
    });
    expect(localAccess.printedLink(url)).toBe(`${url}/?key=${key}`);
    const { status, headers } = await browser.send(`/map?namespace=shop&key=${key}`);
    expect([status, headers.location]).toEqual([303, '/map?namespace=shop']);
    expect(browser.cookie).not.toContain(key);
    expect((await browser.send('/api/v1/graph')).body).toBe('the cluster');
  });

  it('lets the link that is opened work once', async () => {
    const { url, localAccess } = await elsewhere();
    const link = localAccess.openedLink(url);
    expect((await new Client(url).send(link)).status).toBe(303);
    expect((await new Client(url).send(link)).status).toBe(401);
  });

  it('lets a program in with the key from the data folder, which outlasts a restart', async () => {
    const { dataDir, key, keyFile } = await elsewhere();
    const program = new Client((await elsewhere(dataDir)).url);
    const ask = async (authorization: string) =>
      (await program.send('/api/v1/graph', { headers: { authorization } })).status;
    expect([await ask(`Bearer ${key}`), await ask('Bearer guess'), await ask('')]).toEqual([200, 401, 401]);
    expect(statSync(keyFile).mode & 0o077).toBe(0);
  });
});
