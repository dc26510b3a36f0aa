import { expect, it } from 'vitest';
import { equalitySelector } from './selector';
import { SelectorIndex } from './selector-index';

const labels = (index: number) => ({ chart: 'shop', instance: `app-${index}` });

it('narrows by the label that selectors do not share, and forgets one wherever it was put', () => {
  const all = Array.from({ length: 100 }, (_, index) => index);
  const index = SelectorIndex.of(all, (each) => equalitySelector(labels(each)));
  for (const each of all) expect(index.candidates(labels(each))).toContain(each);
  expect(index.candidates(labels(50)).length).toBeLessThanOrEqual(2);
  for (const each of all) index.delete(equalitySelector(labels(each)), each);
  expect(index.isEmpty).toBe(true);
});
