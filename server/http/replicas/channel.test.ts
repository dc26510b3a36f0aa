import { expect, it, onTestFinished } from 'vitest';
import { Channel, NotSent, type Answerer } from './channel';

const NEVER = new AbortController().signal;
const MESSAGE = { cluster: 'prod', call: { name: 'graph', query: '', viewer: { user: 'ann', groups: ['on-call'] } } };

async function connected(answer: Answerer) {
  const [server, client] = [new Channel(), new Channel()];
  const listening = await server.listen('127.0.0.1', 0, (key) => key === client.publicKey, answer);
  onTestFinished(() => listening.close());
  return {
    client,
    peer: { host: '127.0.0.1', port: Number(new URL(listening.url).port), publicKey: server.publicKey },
  };
}

it('carries a call with its viewer, and only between the holders of two listed keys', async () => {
  let answered = 0;
  const { client, peer } = await connected((message) =>
    Promise.resolve(Response.json(message, { status: 200 + ++answered })),
  );
  const stranger = new Channel();
  const pretender = Object.assign(new Channel(), { publicKey: client.publicKey });
  await expect(stranger.ask(peer, MESSAGE, NEVER, NEVER)).rejects.toThrow(NotSent);
  await expect(pretender.ask(peer, MESSAGE, NEVER, NEVER)).rejects.toThrow(NotSent);
  await expect(client.ask({ ...peer, publicKey: stranger.publicKey }, MESSAGE, NEVER, NEVER)).rejects.toThrow(NotSent);
  const response = await client.ask(peer, MESSAGE, NEVER, NEVER);
  expect([response.status, await response.json()]).toEqual([201, MESSAGE]);
});

it.each(['the client leaves', 'the peer is gone'])('ends a stream at both ends when %s', async (cause) => {
  let served: AbortSignal | undefined;
  const { client, peer } = await connected((_, signal) => {
    served = signal;
    return Promise.resolve(
      new Response(new ReadableStream({ start: (controller) => controller.enqueue(Buffer.from('first')) })),
    );
  });
  const gone = new AbortController();
  const reader = (await client.ask(peer, MESSAGE, NEVER, gone.signal)).body!.getReader();
  expect(String((await reader.read()).value)).toBe('first');
  if (cause === 'the client leaves') await reader.cancel();
  else {
    gone.abort();
    await expect(reader.read()).rejects.toMatchObject({ name: 'AbortError' });
  }
  await expect.poll(() => served?.aborted).toBe(true);
});
