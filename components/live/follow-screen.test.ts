import { QueryClient } from '@tanstack/react-query';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { followScreen, KEYS, type Link } from './follow-screen';

/** A server whose streams say only what a test makes them say, in a time that the test moves. */
function openTab() {
  const client = new QueryClient();
  const streams: ReadableStreamDefaultController<Uint8Array>[] = [];
  vi.stubGlobal('fetch', (_: string, { signal }: { signal: AbortSignal }) => {
    const body = new ReadableStream<Uint8Array>({
      start(controller) {
        streams.push(controller);
        signal.addEventListener('abort', () => controller.error(signal.reason));
      },
    });
    return Promise.resolve(new Response(body));
  });
  return {
    streams,
    link: () => client.getQueryData<Link>(KEYS.link),
    follow() {
      const stopping = new AbortController();
      onTestFinished(() => stopping.abort());
      void followScreen(client, { url: '/stream', view: 'frame' }, stopping.signal);
      return () => stopping.abort();
    },
    async say(...events: string[]) {
      const text = events.map((event) => `event: ${event}\ndata: {"now":0}\n\n`).join('');
      streams.at(-1)!.enqueue(new TextEncoder().encode(text));
      await pass(0);
    },
  };
}

async function liveTab() {
  const tab = openTab();
  const leave = tab.follow();
  await tab.say('snapshot', 'coverage');
  expect(tab.link()).toEqual({ status: 'open' });
  return { ...tab, leave, heardAt: Date.now() };
}

const pass = (milliseconds: number) => vi.advanceTimersByTimeAsync(milliseconds);

/** Both clocks move on, and no timer fires meanwhile. */
function freeze(milliseconds: number) {
  const now = performance.now.bind(performance);
  vi.spyOn(performance, 'now').mockImplementation(() => now() + milliseconds);
  vi.setSystemTime(Date.now() + milliseconds);
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

it('a stream with heartbeats stays open, and a silent one is lost within 30 s', async () => {
  const tab = await liveTab();
  for (let beat = 0; beat < 6; beat++) {
    await pass(10_000);
    await tab.say('coverage');
  }
  expect([tab.link(), tab.streams.length]).toEqual([{ status: 'open' }, 1]);
  const since = Date.now();
  await pass(26_000);
  expect([tab.link(), tab.streams.length]).toEqual([{ status: 'lost', since }, 2]);
});

it.each([
  ['the wall clock', () => vi.setSystemTime(Date.now() + 8000)],
  ['both clocks', () => freeze(8000)],
])('after a sleep that moves %s, the link is lost until a new status has come', async (_, sleep) => {
  const tab = await liveTab();
  await pass(6000);
  sleep();
  await pass(1000);
  await tab.say('snapshot');
  expect(tab.link()).toEqual({ status: 'lost', since: tab.heardAt });
  await tab.say('coverage');
  expect([tab.link(), tab.streams.length]).toEqual([{ status: 'open' }, 2]);
});

it('a heartbeat that waited in a buffer during a sleep is not believed', async () => {
  const tab = await liveTab();
  vi.setSystemTime(Date.now() + 40_000);
  await tab.say('coverage');
  expect(tab.link()).toEqual({ status: 'lost', since: tab.heardAt });
});

it('a snapshot that is slow to draw is no sleep', async () => {
  const tab = await liveTab();
  freeze(8000);
  await pass(2000);
  expect([tab.link(), tab.streams.length]).toEqual([{ status: 'open' }, 1]);
});

it('a tab that was hidden for long is stale a second after it is shown, unless the server answers', async () => {
  const tab = await liveTab();
  tab.leave();
  await pass(60_000);
  tab.follow();
  await pass(1000);
  expect(tab.link()).toEqual({ status: 'lost', since: tab.heardAt });
});

it('going from page to page does not hide that the server is silent', async () => {
  const tab = await liveTab();
  let { leave } = tab;
  for (let page = 0; page < 3; page++) {
    leave();
    leave = tab.follow();
    await pass(9000);
  }
  expect(tab.link()).toEqual({ status: 'lost', since: tab.heardAt });
});
