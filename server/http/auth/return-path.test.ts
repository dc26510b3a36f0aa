import fc from 'fast-check';
import { expect, it } from 'vitest';
import { returnPathOf } from './return-path';

it.each([
  ['/map?focus=apps/Deployment/shop/web', '/map?focus=apps/Deployment/shop/web'],
  ['/drift?namespace=shop&_rsc=1', '/drift?namespace=shop'],
  ['https://example.com/map', '/'],
  ['//example.com', '/'],
  ['/\\example.com', '/'],
  ['/.//example.com', '/'],
  ['/auth/start', '/'],
  [`/${'a'.repeat(5000)}`, '/'],
])('returns from %#', (asked, path) => expect(returnPathOf(asked)).toBe(path));

it('never leaves the origin, and always fits in a header', () => {
  const piece = fc.constantFrom('/', '\\', '.', '..', '\t', '\r\n', '%2f', '%2e', '@', ':', '?', '#', 'é', 'a.com');
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const path = returnPathOf(`/${pieces.join('')}`);
      expect(new URL(path, 'https://own').origin).toBe('https://own');
      expect(path).toMatch(/^[!-~]+$/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
