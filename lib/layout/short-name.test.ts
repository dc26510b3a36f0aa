import { expect, it } from 'vitest';
import type { Card } from '@/lib/views/map/map-view';
import { MOST_NAME_WIDTH, NAME_SIZE, textWidth } from './card-size';
import { shortName } from './short-name';

function shortNames(names: string[]): string[] {
  const cards = names.map((name) => ({ name }) as Card);
  return cards.map((card) => shortName(card, { cards: Object.fromEntries(cards.map((each) => [each.name, each])) }));
}

it.each([
  ['end', 'payments-reconciliation-worker-europe-west-*'],
  ['middle', 'payments-reconciliation-*-worker-europe-west-primary'],
  ['start', '*-payments-reconciliation-worker-europe-west'],
])('tells long names apart that differ at the %s', (_, pattern) => {
  const words = ['blue', 'green', 'green2'];
  const names = shortNames(words.map((word) => pattern.replace('*', word)));
  expect(new Set(names).size).toBe(3);
  for (const [index, name] of names.entries()) {
    expect(name).toContain(words[index]);
    expect(textWidth(name, NAME_SIZE)).toBeLessThanOrEqual(MOST_NAME_WIDTH);
  }
});

it('leaves a name that fits', () => {
  expect(shortNames(['web', 'web-2'])).toEqual(['web', 'web-2']);
});
