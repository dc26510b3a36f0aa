import fc from 'fast-check';
import { expect, it } from 'vitest';
import { BodyStore, type Body, type Compressor } from './body-store';

const PLAIN: Compressor = { compress: encodeURIComponent, decompress: decodeURIComponent };

it('gives back every text, released or not, and holds at most twice what is still in use', () => {
  const step = fc.record({
    slot: fc.nat(40),
    text: fc.string({ unit: 'grapheme', minLength: 1 }),
    times: fc.nat(2000),
  });
  fc.assert(
    fc.property(fc.array(step, { minLength: 100, maxLength: 300 }), (steps) => {
      const store = new BodyStore(PLAIN, 60_000);
      const texts = new Map<Body, string>();
      const slots = new Map<number, Body>();
      for (const { slot, text, times } of steps) {
        const [old, body] = [slots.get(slot), store.add(text.repeat(times))];
        texts.set(body, text.repeat(times));
        slots.set(slot, body);
        if (old) store.release(old);
      }
      expect([...texts].every(([body, text]) => store.read(body) === text)).toBe(true);
      const live = [...slots.values()];
      const blocks = [...new Set(live.flatMap(({ block }) => block ?? []))];
      expect(blocks.length).toBeGreaterThan(0);
      const held = blocks.reduce((sum, { characters }) => sum + characters, 0);
      expect(held).toBeLessThanOrEqual(2 * live.reduce((sum, { length }) => sum + length, 0));
    }),
    { seed: 6, numRuns: 10 },
  );
});
