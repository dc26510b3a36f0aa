import { expect, test } from 'vitest';
import { isInView, openingViewport, showingMost } from './viewport';

const PANE = { width: 790, height: 560 };
const WIDE = { x: 0, y: 0, width: 2000, height: 400 };
const cardAt = (x: number) => ({ x, y: 100, width: 200, height: 70 });

test('a map too wide to read whole opens at its start, if what matters shows from there', () => {
  const viewport = openingViewport(WIDE, PANE, cardAt(600));
  expect([0, 600, 1800].map((x) => isInView(cardAt(x), PANE, viewport))).toEqual([true, true, false]);
});

test('it opens further along when what matters is there', () => {
  const viewport = openingViewport(WIDE, PANE, cardAt(1500));
  expect([0, 1500].map((x) => isInView(cardAt(x), PANE, viewport))).toEqual([false, true]);
});

test('a card that the edge cuts is out of view', () => {
  expect([590, 600, -5].map((x) => isInView(cardAt(x), PANE, { x: 0, y: 0, zoom: 1 }))).toEqual([true, false, false]);
});

test('a map that grows moves only when that brings cards into view', () => {
  const [current, fitted] = [
    { x: 0, y: 0, zoom: 1 },
    { x: 0, y: 0, zoom: 0.8 },
  ];
  expect(showingMost([cardAt(0), cardAt(500)], PANE, [current, fitted])).toBe(current);
  expect(showingMost([cardAt(0), cardAt(700)], PANE, [current, fitted])).toBe(fitted);
});
