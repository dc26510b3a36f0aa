import { setImmediate } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { Redactor } from '@/server/sources/redaction/redactor';
import { pathStep } from './live-cluster';
import { logStream } from './log-stream';

it('reads no faster than the viewer, and stops when the viewer leaves', async () => {
  let kilobytesRead = 0;
  async function* endless() {
    for (; kilobytesRead < 10_000; kilobytesRead++) yield await Promise.resolve(Buffer.from(`${'x'.repeat(1023)}\n`));
  }
  const stop = vi.fn();
  const stream = logStream(endless(), new Redactor().logMasker(), stop);
  await setImmediate();
  expect(kilobytesRead).toBeGreaterThan(0);
  expect(kilobytesRead).toBeLessThan(70);
  await stream.cancel();
  expect(stop).toHaveBeenCalledOnce();
});

it('joins a character that is split between chunks, and tells a break from an end', async () => {
  async function* cut() {
    for (const byte of Buffer.from('é\n')) yield await Promise.resolve(Buffer.of(byte));
    throw new Error('the connection was cut');
  }
  const text = await new Response(logStream(cut(), new Redactor().logMasker(), () => undefined)).text();
  expect(text).toContain('event: lines\ndata: [{"text":"é"}]');
  expect(text).toMatch(/event: broken\ndata: {"message":"the connection was cut"}\n\n$/);
});

it.each(['..', '.', 'a/b', 'a?b', 'a#b', 'a%2Fb', 'a\n', '', null])('keeps %j out of an API path', (name) => {
  expect(() => pathStep(name)).toThrow('is not a name');
});
