import { writeFile } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { freePort } from '@/lab/control-plane/ports';
import { EVERYTHING } from '@/lib/k8s/scope';
import { runCli } from '@/server/cli/testing/run-cli';
import { Engine } from '@/server/engine/engine';
import { SYSTEM_CLOCK } from '@/server/platform/timing';
import { folderWith } from '@/server/sources/files/testing/folder';
import { FakeApi, POD, refuse } from './testing/fake-api';
import { ManualClock } from './testing/manual-clock';
import { certificateFor, type Entries, kubeconfigOf, listen, openWith, serve, trusting } from './testing/servers';

const pair = await certificateFor('127.0.0.1');
const stranger = await certificateFor('stranger.invalid');
const expired = await certificateFor('127.0.0.1', { notBeforeDate: new Date(0), notAfterDate: new Date(1e12) });

const closedPort = async () => `127.0.0.1:${await freePort()}`;
const answering = async (answer: RequestListener) => ({ cluster: { server: (await serve(answer)).url } });
const withStatus = (code: number) => () => answering((_, response) => response.writeHead(code).end());
const overTls = (served: object, trusted: typeof pair, user?: object) => async () => ({
  cluster: { server: (await serve(undefined, served)).url, ...trusting(trusted) },
  user,
});

async function engineFor(entries: Entries, clock = SYSTEM_CLOCK) {
  const { source, kubeconfig } = await openWith(entries, { clock });
  const engine = new Engine(source).start();
  onTestFinished(() => engine.stop());
  return { engine, kubeconfig };
}

describe('a cluster that cannot be read', () => {
  it.each<[string, () => Promise<Entries>, RegExp]>([
    [
      'a closed port',
      async () => ({ cluster: { server: `https://${await closedPort()}` } }),
      /refused.*Start the cluster/,
    ],
    [
      'a closed proxy',
      async () => ({
        cluster: { server: `https://${await closedPort()}`, 'proxy-url': `http://me:hunter2@${await closedPort()}` },
      }),
      /the proxy 127.*refused.*"proxy-url"/,
    ],
    [
      'a closed SOCKS proxy',
      async () => ({
        cluster: { server: `https://${await closedPort()}`, 'proxy-url': `socks5://me:hunter2@${await closedPort()}` },
      }),
      /the proxy 127.*"proxy-url"/,
    ],
    ['another authority', overTls(pair, stranger), /not signed by.*fetch its kubeconfig again/],
    [
      'no authority at all',
      async () => ({ cluster: { server: (await serve(undefined, pair)).url } }),
      /this system trusts.*SSL_CERT_FILE/,
    ],
    ['a certificate for another name', overTls(stranger, stranger), /another name.*"tls-server-name"/],
    ['an expired certificate', overTls(expired, expired), /not valid today.*clock/],
    ['an authority that is no certificate', overTls(pair, { cert: 'oops', key: '' }), /"certificate-authority"/],
    ['a wanted client certificate', overTls({ ...pair, requestCert: true }, pair), /client certificate.*Sign in/],
    [
      'the key of another certificate',
      overTls(pair, pair, { 'client-certificate-data': btoa(pair.cert), 'client-key-data': btoa(stranger.key) }),
      /cannot be used.*certificate and key/,
    ],
    [
      'HTTPS to a plain port',
      async () => ({ cluster: { server: (await serve()).url.replace('http', 'https') } }),
      /handshake.*http:\/\//,
    ],
    ['plain HTTP to a TLS port', withStatus(400), /refuses plain HTTP.*https:/],
    ['401', withStatus(401), /does not accept the credentials.*Sign in/],
    ['403', withStatus(403), /refuses to say.*has credentials/],
    ['404', withStatus(404), /not answer as a Kubernetes API server.*"server"/],
    ['503', withStatus(503), /not able to answer.*control plane/],
    ['a web page', () => answering((_, response) => response.end('<p>hunter2')), /not valid JSON.*"server"/],
    ['some other JSON API', () => answering((_, response) => response.end('{}')), /no core API.*"server"/],
    ['a cut connection', () => answering((_, response) => response.destroy()), /connection was cut.*network/],
  ])('for %s gives the cause and the fix', async (_, entries, expected) => {
    const problem = await (await engineFor(await entries())).engine.firstSync();
    expect(`${problem?.message} ${problem?.fix}`).toMatch(expected);
    expect(JSON.stringify(problem)).not.toContain('hunter2');
  });

  it.each(['server', 'proxy-url'])('for a %s that accepts and says nothing times out, and hangs up', async (silent) => {
    const { port, sockets } = await listen(createServer((socket) => socket.resume()));
    const clock = new ManualClock();
    const cluster = { server: `https://${await closedPort()}`, [silent]: `http://127.0.0.1:${port}` };
    const { engine } = await engineFor({ cluster }, clock);
    await vi.waitUntil(() => sockets.size === 2, { timeout: 30_000 });
    clock.advance(10_000);
    expect((await engine.firstSync())?.message).toMatch(/timed out: .*10s/);
    await engine.stop();
    clock.advance(20_000);
    await expect.poll(() => sockets.size, { timeout: 30_000 }).toBe(0);
  });

  it('is read once the kubeconfig has been mended', async () => {
    const api = new FakeApi(SYSTEM_CLOCK, [POD]);
    api.fault(
      ({ response }) => response.req.headers.authorization !== 'Bearer fresh',
      (call) => refuse(call, 401),
    );
    const { cluster } = await answering(api.handle);
    const { engine, kubeconfig } = await engineFor({ cluster, user: { token: 'old' } });
    expect((await engine.firstSync())?.message).toContain('HTTP 401');
    await writeFile(kubeconfig, kubeconfigOf({ cluster, user: { token: 'fresh' } }));
    await expect.poll(() => engine.read(EVERYTHING).topology.covers('core/Pod', null), { timeout: 50_000 }).toBe(true);
  });
});

describe('driftmap graph', () => {
  const graphOf = async (config: string) =>
    runCli(['graph', '--kubeconfig', join(await folderWith({ config }), 'config')]);

  it('prints what it could read, warns of the rest, and ends though watches are open', async () => {
    const api = new FakeApi(SYSTEM_CLOCK, [POD, { group: '', kind: 'Secret' }]);
    api.put('pods', 'web');
    api.fault(
      ({ plural }) => plural === 'secrets',
      (call) => refuse(call, 403),
    );
    const { code, stdout, stderr } = await graphOf(kubeconfigOf(await answering(api.handle)));
    expect([code, stderr]).toEqual([0, 'warning: not seen (forbidden): Secret\n']);
    expect(stdout).toContain('"core/Pod/default/web"');
  });

  it.each([
    ['a broken kubeconfig', () => 'clusters: [', /^error: The kubeconfig .* is broken at line 1.*\n {2}Correct/],
    [
      'an unreachable cluster',
      async () => kubeconfigOf({ cluster: { server: `https://${await closedPort()}` } }),
      /^error: The connection to .* was refused.\n {2}Start/,
    ],
  ])('exits with 2 for %s, and never shows the demo', async (_, config, expected) => {
    expect(await graphOf(await config())).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(expected) });
  });
});
