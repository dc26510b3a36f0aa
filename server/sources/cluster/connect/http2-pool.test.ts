import { once, type EventEmitter } from 'node:events';
import { constants, createSecureServer, type SecureServerOptions, type ServerHttp2Stream } from 'node:http2';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { ManualClock } from '../testing/manual-clock';
import { certificateFor, listen, openWith, serve, trusting } from '../testing/servers';
import { Http2Pool } from './http2-pool';

const pair = await certificateFor('127.0.0.1');

/** A server that accepts each stream, sends its path, and leaves it open. */
async function watchServer(options: SecureServerOptions = {}, user: object = {}, env = {}) {
  const streams: ServerHttp2Stream[] = [];
  const headersSeen: object[] = [];
  const server = createSecureServer({ ...pair, ...options }).on('stream', (stream: ServerHttp2Stream, headers) => {
    streams.push(stream.on('error', () => undefined));
    headersSeen.push(headers);
    stream.respond();
    stream.write(headers[':path']);
  });
  const { port, sockets } = await listen(server);
  const { client } = await openWith(
    { cluster: { server: `https://127.0.0.1:${port}`, ...trusting(pair) }, user },
    { env },
  );
  const watch = (path: string, signal?: AbortSignal) => client.stream(path, { isWatch: true, signal });
  return { server, port, sockets, streams, headersSeen, client, watch };
}

it('carries watches on as few connections as the limit on streams allows', async () => {
  const { sockets, streams, watch } = await watchServer({ settings: { maxConcurrentStreams: 4 } });
  const paths = Array.from({ length: 10 }, (_, n) => `/kind${n}?watch=true`);
  const bodies = await Promise.all(paths.map((path) => watch(path)));
  expect(sockets.size).toBe(3);
  for (const stream of streams) stream.end();
  expect(await Promise.all(bodies.map((body) => text(body)))).toEqual(paths);
  await watch('/again');
  expect(sockets.size).toBe(3);
});

it.each([
  [
    { token: 'abc', as: 'ann' },
    { authorization: 'Bearer abc', 'impersonate-user': 'ann' },
  ],
  [{ username: 'ann', password: 'pw' }, { authorization: `Basic ${btoa('ann:pw')}` }],
])('sends the credential of %j', async (user, expected) => {
  const { headersSeen, watch } = await watchServer({}, user);
  await watch('/pods');
  expect(headersSeen).toMatchObject([expected]);
});

it('sends nothing to a server that it does not trust', async () => {
  const { headersSeen, watch } = await watchServer(await certificateFor('127.0.0.1'), { token: 'abc' });
  await expect(watch('/pods')).rejects.toMatchObject({ code: expect.stringMatching(/CERT|SIGN/) });
  expect(headersSeen).toEqual([]);
});

it('ends one watch alone, and tells a reset or a lost connection from a complete answer', async () => {
  const { sockets, streams, watch } = await watchServer();
  const stop = new AbortController();
  const [aborted, reset, lost] = [await watch('/a', stop.signal), await watch('/b'), await watch('/c')];
  stop.abort(new Error('no longer wanted'));
  await expect(text(aborted)).rejects.toThrow('no longer wanted');
  await expect.poll(() => streams.map(({ closed }) => closed)).toEqual([true, false, false]);
  streams[1]!.destroy(new Error('reset'));
  await expect(text(reset)).rejects.toMatchObject({ code: 'ECONNRESET' });
  for (const socket of sockets) socket.destroy();
  await expect(text(lost)).rejects.toMatchObject({ code: 'ECONNRESET' });
  await watch('/d');
  expect(streams).toHaveLength(4);
});

it('lets watches finish on a connection that the server sends away, and opens another', async () => {
  const { sockets, streams, watch } = await watchServer();
  const old = await watch('/old');
  const { session } = streams[0]!;
  session!.goaway(constants.NGHTTP2_NO_ERROR);
  await new Promise((resolve) => session!.ping(resolve));
  await watch('/new');
  expect(streams[1]!.session).not.toBe(session);
  streams[0]!.end();
  expect(await text(old)).toBe('/old');
  await expect.poll(() => sockets.size).toBe(1);
});

it('uses HTTP/1.1 with a server that has no other, and with DISABLE_HTTP2', async () => {
  const { url } = await serve(undefined, pair);
  const { client } = await openWith({ cluster: { server: url, ...trusting(pair) } });
  expect(await text(await client.stream('/pods', { isWatch: true }))).toBe('{}');

  const { server, watch } = await watchServer({ allowHTTP1: true }, {}, { DISABLE_HTTP2: '1' });
  server.on('request', (request, response) => response.end(request.httpVersion));
  expect(await text(await watch('/pods'))).toBe('1.1');
});

it('keeps a quiet connection that answers pings, and fails its watches once it does not', async () => {
  const { server, port } = await watchServer();
  const link = { isDown: false };
  const relay = await listen(
    createServer((near) => {
      const far = connect(port, '127.0.0.1').on('error', () => undefined);
      near.on('error', () => undefined).pipe(far);
      far.on('data', (chunk) => link.isDown || near.write(chunk));
    }),
  );
  const clock = new ManualClock();
  const pool = new Http2Pool(clock);
  const get = (path: string) =>
    pool.get(new URL(`https://127.0.0.1:${relay.port}${path}`), { ca: pair.cert }, {}, new AbortController().signal);
  const session = once(server, 'session');
  const watched = text((await get('/pods'))!.body);
  const [peer] = (await session) as [EventEmitter];
  for (let round = 0; round < 3; round++) {
    const pinged = once(peer, 'ping');
    clock.advance(5000);
    clock.advance(5000);
    await pinged;
    // Its answer travels behind the ping's.
    await get('/next');
  }
  link.isDown = true;
  const failed = expect(watched).rejects.toMatchObject({ code: 'ETIMEDOUT' });
  for (let round = 0; round < 4; round++) clock.advance(5000);
  await failed;
});
