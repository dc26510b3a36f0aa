import { afterEach, expect, it, vi } from 'vitest';
import type { OperationCall } from '@/server/engine/clusters';
import { FanOut } from './fan-out';

afterEach(() => vi.useRealTimers());

it("waits once for a slow cluster, and gives its late answer to that viewer's next request alone", async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  let calls = 0;
  const fanOut = new FanOut(async (_, { viewer }) => {
    calls++;
    await new Promise((resolve) => setTimeout(resolve, 2000));
    return Response.json(viewer);
  });
  const ask = async (user: string, waitedMs: number) => {
    const call: OperationCall = { name: 'search', query: '', viewer: { user, groups: [] } };
    const asking = fanOut.one('slow', call);
    await vi.advanceTimersByTimeAsync(waitedMs);
    return asking;
  };
  expect(await ask('alice', 500)).toEqual({ status: 'pending' });
  expect([await ask('alice', 50), calls]).toEqual([{ status: 'pending' }, 1]);
  await vi.advanceTimersByTimeAsync(2000);
  expect(await ask('bob', 500)).toEqual({ status: 'pending' });
  expect(await ask('alice', 50)).toEqual({ answer: { user: 'alice', groups: [] } });
});
