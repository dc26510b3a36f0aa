import { expect, it } from 'vitest';
import { responseCalls } from './response-calls';

const CALL = { name: 'stream', query: '', viewer: 'unlimited' } as const;

function endless() {
  const seen = { pulls: 0, isCancelled: false, signal: undefined as AbortSignal | undefined };
  const calls = responseCalls((_, signal) => {
    seen.signal = signal;
    const body = new ReadableStream<Uint8Array>(
      {
        pull: (controller) => controller.enqueue(Uint8Array.of(++seen.pulls)),
        cancel: () => void (seen.isCancelled = true),
      },
      { highWaterMark: 0 },
    );
    return Promise.resolve(new Response(body));
  });
  return { seen, calls };
}

it('reads a stream no faster than it is asked to, and cancels it', async () => {
  const { seen, calls } = endless();
  await calls.respond(1, CALL);
  expect([await calls.read(1), await calls.read(1)]).toEqual([Uint8Array.of(1), Uint8Array.of(2)]);
  await calls.cancel(1);
  expect([seen.pulls, seen.isCancelled, seen.signal?.aborted]).toEqual([2, true, true]);
});

it('cancels a stream whose client left before it began', async () => {
  const { seen, calls } = endless();
  await Promise.all([calls.respond(1, CALL), calls.cancel(1)]);
  expect([seen.pulls, seen.isCancelled]).toEqual([0, true]);
});
