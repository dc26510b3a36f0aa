import { once } from 'node:events';
import http, { type IncomingMessage, type RequestListener } from 'node:http';
import https, { type ServerOptions } from 'node:https';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import { generate } from 'selfsigned';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { folderWith } from '@/server/sources/files/testing/folder';
import { type ClusterOptions, openCluster } from '../cluster-source';
import { ManualClock } from './manual-clock';

export type Entries = { cluster: object; user?: object; context?: object };

/** Listens on a free loopback port until the test ends. */
export async function listen(server: Server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: (server.address() as AddressInfo).port, sockets };
}

/** A server that notes its requests, and by default answers `{}`. */
export async function serve(answer: RequestListener = (_, response) => response.end('{}'), tls?: ServerOptions) {
  const requests: IncomingMessage[] = [];
  const server = tls ? https.createServer(tls) : http.createServer();
  server.on('request', (request: IncomingMessage) => requests.push(request)).on('request', answer);
  const { port } = await listen(server);
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, port, requests };
}

/** An HTTP proxy that tunnels every CONNECT to one loopback port, whatever name was asked for. */
export async function proxyTo(port: number, tls?: ServerOptions) {
  const requests: IncomingMessage[] = [];
  const server: Server = tls ? https.createServer(tls) : http.createServer();
  server.on('connect', (request: IncomingMessage, client: Socket) => {
    requests.push(request);
    const upstream = connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    client.pipe(upstream).pipe(client);
    client.on('error', () => undefined).on('close', () => upstream.destroy());
    upstream.on('error', () => client.destroy());
  });
  return { host: `127.0.0.1:${(await listen(server)).port}`, requests };
}

type Signing = { notBeforeDate?: Date; notAfterDate?: Date; ca?: { cert: string; key: string } };

/** A pair that is its own authority, unless `ca` signs it. */
export async function certificateFor(name: string, signing: Signing = {}) {
  const altNames = [name === '127.0.0.1' ? { type: 7 as const, ip: name } : { type: 2 as const, value: name }];
  const pair = await generate([{ name: 'commonName', value: name }], {
    ...signing,
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames },
    ],
  });
  return { cert: pair.cert, key: pair.private };
}

/** A server's pair from an intermediate CA, which a root has signed. */
export async function chainFor(name: string) {
  const root = await certificateFor('root.invalid');
  const intermediate = await certificateFor('intermediate.invalid', { ca: root });
  return { root, intermediate, leaf: await certificateFor(name, { ca: intermediate }) };
}

export function clientNameOf({ socket }: IncomingMessage) {
  return socket instanceof TLSSocket ? socket.getPeerCertificate().subject.CN : undefined;
}

export function trusting({ cert }: { cert: string }) {
  return { 'certificate-authority-data': btoa(cert) };
}

export function kubeconfigOf({ cluster, user = {}, context }: Entries, name = 'test') {
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, ...context } }],
  });
}

/** Opens a source from a kubeconfig on disk, with other files beside it, and nothing from this process's environment. */
export async function openWith(
  entries: Entries,
  { files, ...options }: Partial<ClusterOptions> & { files?: Record<string, string | Buffer> } = {},
) {
  const folder = await folderWith({ ...files, config: kubeconfigOf(entries) });
  const kubeconfig = join(folder, 'config');
  const clock = options.clock instanceof ManualClock ? options.clock : new ManualClock();
  const source = (await openCluster({ kubeconfig, namespaces: [], env: {}, clock, ...options }))!;
  onTestFinished(() => source.api.close());
  return { source, client: source.api, clock, folder, kubeconfig };
}
