import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { objects } from '@/lib/testing/cluster';
import { Clusters } from '@/server/engine/clusters';
import { Engine } from '@/server/engine/engine';
import { manualSource } from '@/server/engine/testing/manual-source';
import { fromFlags } from '@/server/http/auth/testing/guarded';
import { inThread } from '@/server/http/testing/in-thread';
import { SourceError } from '@/server/sources/source-error';
import { createBackend } from './backend';
import { listen, type HttpServer } from './http-server';

it.each([
  [[], 'tenant-b is broken'],
  [['--auth', 'token'], 'Driftmap failed to answer. Its log has the cause.'],
])('words an unforeseen failure under the flags %j as "%s"', async (flags, message) => {
  const isReady = () => {
    throw new Error('tenant-b is broken');
  };
  const options = { host: '127.0.0.1', port: 0, dev: false, isReady, handle: () => Promise.resolve() };
  const server = await listen({ ...options, ...(await fromFlags(flags)) });
  onTestFinished(() => server.close());
  expect(await (await fetch(`${server.url}/readyz`)).json()).toEqual({ error: { code: 'internal', message } });
});

describe('the guard in front of the pages', () => {
  let server: HttpServer;
  beforeAll(async () => {
    const handle = (_: unknown, response: { end(text: string): unknown }) => Promise.resolve(void response.end('page'));
    server = await listen({ host: '127.0.0.1', port: 0, dev: false, isReady: () => true, handle });
  });
  afterAll(() => server.close());

  const statusOf = (headers: Record<string, string>, method = 'GET') =>
    new Promise((resolve, reject) => {
      request(server.url, { method, headers }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end();
    });

  it.each(['localhost:4380', 'LOCALHOST', '127.0.0.1:9', '[::1]:4380'])('answers the Host %s', async (host) => {
    expect(await statusOf({ host })).toBe(200);
    expect(await statusOf({ host, origin: `http://${host}` })).toBe(200);
  });

  it.each(['example.com', 'localhost.example.com', '127.0.0.1.example.com', '0.0.0.0', 'localhost@example.com'])(
    'refuses the Host %s',
    async (host) => expect(await statusOf({ host })).toBe(403),
  );

  it.each(['https://example.com', 'null', 'http://localhost:3000'])('refuses the Origin %s', async (origin) => {
    expect(await statusOf({ host: 'localhost:4380', origin })).toBe(403);
  });

  it('refuses every method that could write', async () => {
    expect(await statusOf({}, 'POST')).toBe(405);
  });

  it('gives each response a nonce of its own', async () => {
    const nonce = async () => /nonce-\S+/.exec((await fetch(server.url)).headers.get('content-security-policy')!)![0];
    expect(await nonce()).not.toBe(await nonce());
  });
});

describe('routes', () => {
  const { source, emit } = manualSource();
  const clusters = new Clusters(inThread(new Engine(source)), ['broken'], () =>
    Promise.reject(new SourceError({ message: 'Its user is not defined.', fix: 'Add it.' })),
  );
  const ask = (route: string, query: string) =>
    createBackend(clusters).respond(route, new Request(`http://localhost/?${query}`));
  beforeAll(() => {
    const pod = (namespace: string) =>
      `{ apiVersion: v1, kind: Pod, metadata: { name: p, namespace: ${namespace} }, spec: { nodeName: n1 } }`;
    for (const object of objects([pod('a'), pod('b')].join('\n---\n'))) emit({ type: 'upsert', object });
    emit({ type: 'connection', connection: { status: 'connected' } });
  });
  afterAll(() => clusters.close());

  it('gives a namespace with its direct neighbours outside', async () => {
    const { nodes, edges } = await (await ask('graph', 'namespace=a')).json();
    expect(nodes).toContainEqual(
      expect.objectContaining({ id: 'core/Node/_/n1', namespace: null, presence: 'unseen' }),
    );
    expect(nodes).not.toContainEqual(expect.objectContaining({ namespace: 'b' }));
    expect(edges).toContainEqual({
      from: 'core/Pod/a/p',
      to: 'core/Node/_/n1',
      type: 'runs-on',
      field: 'spec.nodeName',
      optional: true,
    });
  });

  it.each([
    ['object', '', 400, 'bad-query', 'required'],
    ['object', 'id=web', 400, 'bad-query', 'apps/Deployment/shop/web'],
    ['object', 'id=core/Pod/a/gone', 404, 'unknown-object', 'core/Pod/a/gone'],
    ['stream', 'lens=x-ray', 400, 'bad-query', 'The parameter "lens" must be one of relationships, ownership, '],
    ['stream', 'limit=5', 400, 'bad-query', 'The parameter "limit" must be at least 10.'],
    ['stream', 'limit=many', 400, 'bad-query', 'The parameter "limit" must be a whole number.'],
    ['stream', 'focus=core/Pod/a/p&focus=core/Pod/b/p', 400, 'bad-query', 'only once'],
    ['graph', 'cluster=other', 404, 'unknown-cluster', 'Known: manual'],
    ['graph', 'at=2001-01-01T01:00:00+01:00', 404, 'outside-history', '2001-01-01T00:00'],
    ['graph', 'cluster=broken', 503, 'cluster-unavailable', 'Its user is not defined. Add it.'],
    ['graph', 'at=yesterday', 400, 'bad-query', 'RFC 3339'],
    ['graph', 'at=2001-01-01T00:00:00Z', 404, 'outside-history', '2001'],
  ] as const)('answers %s?%s with %i', async (route, query, status, code, words) => {
    const response = await ask(route, query);
    expect(response.status).toBe(status);
    expect(await response.json()).toEqual({ error: { code, message: expect.stringContaining(words) } });
  });

  it('streams with the headers that keep proxies from buffering', async () => {
    const { headers, body } = await ask('stream', '');
    expect(headers.get('cache-control')).toContain('no-transform');
    expect(headers.get('x-accel-buffering')).toBe('no');
    const reader = body!.getReader();
    expect(new TextDecoder().decode((await reader.read()).value)).toMatch(/^event: snapshot\ndata: \{/);
    await reader.cancel();
    expect((await clusters.open('manual')).isWatched).toBe(false);
  });
});
