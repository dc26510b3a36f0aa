import fc from 'fast-check';
import { expect, it } from 'vitest';
import { place } from './placement';

it('spreads the clusters evenly, with no more moves than that takes', () => {
  const holders = fc.array(fc.integer({ min: -1, max: 4 }), { maxLength: 25 });
  const property = fc.property(fc.integer({ min: 1, max: 5 }), holders, (count, held) => {
    const offers = held.map((_, index) => `cluster-${index}`);
    const replicas = Array.from({ length: count }, (_, id) => ({
      offers,
      holds: offers.filter((_, at) => held[at] === id),
    }));
    const plan = place(replicas);
    const next = replicas.map((replica) => ({ offers, holds: offers.filter((name) => plan.get(name) === replica) }));
    const loads = next.map(({ holds }) => holds.length);
    expect(plan.size).toBe(offers.length);
    expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1);
    for (const [id, replica] of replicas.entries()) {
      const kept = replica.holds.filter((name) => plan.get(name) === replica);
      expect(kept).toHaveLength(Math.min(replica.holds.length, loads[id]!));
    }
    for (const [name, replica] of place(next)) expect(replica.holds).toContain(name);
  });
  fc.assert(property, { seed: 19, numRuns: 200 });
});

it('gives a cluster only to a replica that offers it', () => {
  const [old, updated] = [
    { offers: ['a'], holds: [] },
    { offers: ['a', 'b', 'c'], holds: ['a'] },
  ];
  expect(Object.fromEntries(place([old, updated]))).toEqual({ a: old, b: updated, c: updated });
});
