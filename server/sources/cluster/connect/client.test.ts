import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { folderWith } from '@/server/sources/files/testing/folder';
import { certificateFor, chainFor, clientNameOf, listen, openWith, proxyTo, serve, trusting } from '../testing/servers';

const pair = await certificateFor('127.0.0.1');
const namedPair = await certificateFor('cluster.invalid');

async function requestAs(user: object, files = {}) {
  const { url, requests } = await serve(undefined, { ...pair, requestCert: true, rejectUnauthorized: false });
  const { client } = await openWith({ cluster: { server: url, ...trusting(pair) }, user }, { files });
  await client.json('/api');
  return requests[0]!;
}

describe('the address', () => {
  it('may be plain HTTP and end in a path', async () => {
    const { url, requests } = await serve();
    const { client } = await openWith({ cluster: { server: `${url}/k8s/clusters/c-1/` } });
    expect(await client.json('/api/v1/pods?limit=1')).toEqual({});
    expect(requests).toMatchObject([{ method: 'GET', url: '/k8s/clusters/c-1/api/v1/pods?limit=1' }]);
  });

  it.each([
    ['tls-server-name', { ...trusting(namedPair), 'tls-server-name': 'cluster.invalid' }],
    ['insecure-skip-tls-verify', { 'insecure-skip-tls-verify': true }],
  ])("may differ from the certificate's name with %s", async (_, settings) => {
    const { url } = await serve(undefined, namedPair);
    const { client } = await openWith({ cluster: { server: url, ...settings } });
    expect(await client.json('/api')).toEqual({});
  });

  it('is never left for a redirect', async () => {
    const elsewhere = await serve();
    const { url } = await serve((_, response) => response.writeHead(302, { Location: elsewhere.url }).end());
    const { client } = await openWith({ cluster: { server: url } });
    await expect(client.json('/api')).rejects.toThrow('HTTP 302');
    expect(elsewhere.requests).toEqual([]);
  });
});

describe("the server's certificate", async () => {
  const { root, intermediate, leaf } = await chainFor('127.0.0.1');
  const sibling = await certificateFor('sibling.invalid', { ca: root });
  const damaged = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
  const whole = { key: leaf.key, cert: `${leaf.cert}\n${intermediate.cert}` };
  const ask = async (served: typeof leaf, cluster: object, env = {}) => {
    const { url } = await serve(undefined, served);
    return (await openWith({ cluster: { server: url, ...cluster } }, { env })).client.json('/api');
  };

  it.each([
    ['the root', whole, root],
    ['an intermediate CA that the server sends too', whole, intermediate],
    ['an intermediate CA that the server leaves out', leaf, intermediate],
    ['that certificate itself', leaf, leaf],
    ['a bundle with a damaged entry first', whole, { cert: damaged + root.cert }],
  ])('is trusted through %s', async (_, served, trusted) => {
    expect(await ask(served, trusting(trusted))).toEqual({});
  });

  it('is not trusted through another intermediate CA of the same root, or for another name', async () => {
    await expect(ask(whole, trusting(sibling))).rejects.toThrow('issuer certificate');
    await expect(ask(whole, { ...trusting(intermediate), 'tls-server-name': 'a.invalid' })).rejects.toThrow('altnames');
  });

  it("is trusted through the system's roots, only when the kubeconfig has no authority", async () => {
    const folder = await folderWith({ 'any-name': root.cert, notes: 'no certificate' });
    const file = join(folder, 'any-name');
    for (const env of [{ SSL_CERT_FILE: file }, { SSL_CERT_DIR: `/absent:${folder}` }, { NODE_EXTRA_CA_CERTS: file }]) {
      expect(await ask(whole, {}, env)).toEqual({});
      await expect(ask(whole, trusting(sibling), env)).rejects.toThrow('issuer certificate');
    }
    await expect(ask(whole, {})).rejects.toThrow('issuer certificate');
  });

  it("of an HTTPS proxy is trusted through the kubeconfig's authority, or the system's roots", async () => {
    const { port } = await serve(undefined, namedPair);
    const proxy = await proxyTo(port, whole);
    const through = async (cert: string, env = {}) => {
      const cluster = {
        server: 'https://cluster.invalid',
        'proxy-url': `https://${proxy.host}`,
        ...trusting({ cert }),
      };
      return (await openWith({ cluster }, { env })).client.json('/api');
    };
    const SSL_CERT_DIR = await folderWith({ root: root.cert });
    expect(await through(`${namedPair.cert}\n${intermediate.cert}`)).toEqual({});
    expect(await through(namedPair.cert, { SSL_CERT_DIR })).toEqual({});
    await expect(through(namedPair.cert)).rejects.toThrow('issuer certificate');
  });
});

describe('credentials', () => {
  it('may be a token or a password', async () => {
    expect((await requestAs({ token: 'abc' })).headers.authorization).toBe('Bearer abc');
    expect((await requestAs({ username: 'a', password: 'b' })).headers.authorization).toBe(`Basic ${btoa('a:b')}`);
  });

  it("may be an OIDC provider's token", async () => {
    const token = ['{}', '{"exp":32503680000}', 'signed']
      .map((part) => Buffer.from(part).toString('base64url'))
      .join('.');
    const request = await requestAs({ 'auth-provider': { name: 'oidc', config: { 'id-token': token } } });
    expect(request.headers.authorization).toBe(`Bearer ${token}`);
  });

  it('may be a client certificate in files', async () => {
    const request = await requestAs({ 'client-certificate': 'cert', 'client-key': 'key' }, namedPair);
    expect(clientNameOf(request)).toBe('cluster.invalid');
  });

  it('in a tokenFile are read again after a minute, or at once after a 401', async () => {
    let revoked = '';
    const { url, requests } = await serve(({ headers }, response) => {
      response.writeHead(headers.authorization === revoked ? 401 : 200).end('{}');
    });
    const { client, clock, folder } = await openWith(
      { cluster: { server: url }, user: { tokenFile: 'token' } },
      { files: { token: 'one\r\n' } },
    );
    await client.json('/api');
    await writeFile(join(folder, 'token'), 'two');
    clock.advance(60_000);
    await client.json('/api');
    await writeFile(join(folder, 'token'), 'three');
    revoked = 'Bearer two';
    await client.json('/api');
    expect(requests.map(({ headers }) => headers.authorization?.slice(7))).toEqual(['one', 'two', 'two', 'three']);
  });

  it('impersonate a user with groups, a uid and extras', async () => {
    const { headersDistinct } = await requestAs({
      as: 'ann',
      'as-uid': '42',
      'as-groups': ['ops', 'dev, test'],
      'as-user-extra': { 'example.com/scope': ['view'] },
    });
    expect(headersDistinct).toMatchObject({
      'impersonate-user': ['ann'],
      'impersonate-uid': ['42'],
      'impersonate-group': ['ops', 'dev, test'],
      'impersonate-extra-example.com%2fscope': ['view'],
    });
  });
});

describe('a proxy', () => {
  it('is taken from HTTPS_PROXY, and gets its own password but not the token', async () => {
    const { port, requests } = await serve(undefined, namedPair);
    const proxy = await proxyTo(port);
    const { client } = await openWith(
      { cluster: { server: 'https://cluster.invalid:6443', ...trusting(namedPair) }, user: { token: 'abc' } },
      { env: { HTTPS_PROXY: `http://me:secret@${proxy.host}` } },
    );
    await client.json('/api');
    expect(proxy.requests).toMatchObject([
      { url: 'cluster.invalid:6443', headers: { 'proxy-authorization': `Basic ${btoa('me:secret')}` } },
    ]);
    expect(proxy.requests[0]?.headers.authorization).toBeUndefined();
    expect(requests[0]?.headers.authorization).toBe('Bearer abc');
  });

  it("is taken from proxy-url, and the server's certificate is still checked", async () => {
    const { url, port } = await serve(undefined, pair);
    const proxy = await proxyTo(port);
    const cluster = { server: url, 'proxy-url': `http://${proxy.host}` };
    expect(await (await openWith({ cluster: { ...cluster, ...trusting(pair) } })).client.json('/api')).toEqual({});
    expect(proxy.requests).toHaveLength(1);
    await expect((await openWith({ cluster })).client.json('/api')).rejects.toThrow('self-signed');
  });

  it('may speak SOCKS5, and then resolves the name itself', async () => {
    const { port } = await serve(undefined, namedPair);
    let asked = '';
    const tunnel = async (socket: Socket) => {
      await once(socket, 'data');
      socket.write(Buffer.from([5, 0]));
      asked = String(await once(socket, 'data'));
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      socket.pipe(connect(port, '127.0.0.1').on('error', () => socket.destroy())).pipe(socket);
    };
    const proxy = await listen(createServer((socket) => void tunnel(socket.on('error', () => undefined))));
    const cluster = { server: 'https://cluster.invalid', 'proxy-url': `socks5://127.0.0.1:${proxy.port}` };
    const { client } = await openWith({ cluster: { ...cluster, ...trusting(namedPair) } });
    expect(await client.json('/api')).toEqual({});
    expect(asked).toContain('cluster.invalid');
  });
});

describe('an answer', () => {
  it('is unpacked, up to a limit', async () => {
    const text = 'x'.repeat(2 << 20);
    const { url } = await serve((_, response) => response.setHeader('Content-Encoding', 'gzip').end(gzipSync(text)));
    const { client } = await openWith({ cluster: { server: url } });
    expect(await client.bytes('/api')).toHaveLength(text.length);
    await expect(client.bytes('/api', { mostBytes: 1 << 20 })).rejects.toThrow('larger than 1 MiB');
  });

  it('is streamed until the caller aborts, which ends the connection', async () => {
    const { url, requests } = await serve((_, response) => response.write('first'));
    const { client } = await openWith({ cluster: { server: url } });
    const stopping = new AbortController();
    const chunks = (await client.stream('/log', { signal: stopping.signal }))[Symbol.asyncIterator]();
    expect(String((await chunks.next()).value)).toBe('first');
    stopping.abort(new Error('enough'));
    await expect(chunks.next()).rejects.toThrow('enough');
    await expect.poll(() => requests[0]?.socket.destroyed, { timeout: 30_000 }).toBe(true);
  });
});
