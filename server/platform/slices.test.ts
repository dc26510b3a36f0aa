import { expect, it } from 'vitest';
import { inSlices, inTurns } from './slices';

function spin(milliseconds: number) {
  for (const end = performance.now() + milliseconds; performance.now() < end;);
}

it('lets judging catch up while lists go on making work for it', async () => {
  const stopping = new AbortController();
  let [listed, unjudged] = [0, 50];
  const list = () =>
    inSlices(Array.from({ length: 1000 }), stopping.signal, () => {
      spin(0.5);
      listed++;
      unjudged++;
    });
  const lists = Promise.allSettled(Array.from({ length: 6 }, list));
  await inTurns((mustStop) => {
    for (; unjudged > 0 && !mustStop(); unjudged--) spin(0.5);
    return unjudged === 0;
  });
  stopping.abort();
  await lists;
  expect(listed).toBeLessThan(6000);
});
