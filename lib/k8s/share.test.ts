import fc from 'fast-check';
import { expect, it } from 'vitest';
import { share } from './share';

it('never changes what a value or its likeness says', () => {
  const small = fc
    .jsonValue({ maxDepth: 3, stringUnit: fc.constantFrom('a', '__proto__') })
    .map((value) => JSON.stringify(value));
  fc.assert(
    fc.property(small, small, (a, b) => {
      const like: unknown = JSON.parse(b);
      expect(share(JSON.parse(a), like)).toEqual(JSON.parse(a));
      expect(JSON.stringify(like)).toBe(b);
      expect(share(JSON.parse(b), like)).toBe(like);
    }),
    { seed: 6, numRuns: 500 },
  );
});

it('points at the equal parts of a value that differs', () => {
  const like = { name: 'a', labels: { app: 'web' }, references: [{ id: 'x' }, { id: 'y' }] };
  const shared = share({ name: 'b', labels: { app: 'web' }, references: [{ id: 'x' }, { id: 'z' }] }, like);
  expect(shared.labels).toBe(like.labels);
  expect(shared.references[0]).toBe(like.references[0]);
  expect(shared).toEqual({ name: 'b', labels: { app: 'web' }, references: [{ id: 'x' }, { id: 'z' }] });
});
