import { fullNameOf } from '@/lib/views/map/card-face';
import type { Card, MapView } from '@/lib/views/map/map-view';
import { MOST_NAME_WIDTH, NAME_SIZE, textWidth } from './card-size';

const KEPT_START = 10;

/**
 * Shortens a long name in the middle, since generated names differ at their ends. If two cards would then read the
 * same, it removes the part that they have in common instead.
 */
export function shortName(card: Card, { cards }: Pick<MapView, 'cards'>): string {
  const name = fullNameOf(card);
  const short = withoutMiddle(name, MOST_NAME_WIDTH);
  if (short === name) return name;
  const [start = '', end = ''] = short.split('…');
  const alike = Object.values(cards)
    .map(fullNameOf)
    .filter((other) => other !== name && other.startsWith(start) && other.endsWith(end));
  if (alike.length === 0) return short;
  const shared = Math.max(...alike.map((other) => sharedLength(name, other)));
  const word = name.slice(0, shared).search(/[a-z\d]{0,6}$/i);
  const head = `${name.slice(0, KEPT_START)}…`;
  return head + withoutMiddle(name.slice(word), MOST_NAME_WIDTH - textWidth(head, NAME_SIZE));
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function withoutMiddle(text: string, room: number): string {
  if (textWidth(text, NAME_SIZE) <= room) return text;
  const characters = Array.from(text);
  const half = (room - textWidth('…', NAME_SIZE)) / 2;
  const fitting = (from: string[]): string[] => {
    let width = 0;
    return from.filter((character) => (width += textWidth(character, NAME_SIZE)) <= half);
  };
  return [...fitting(characters), '…', ...fitting(characters.toReversed()).reverse()].join('');
}
