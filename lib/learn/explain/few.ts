import { counted } from '@/lib/k8s/text';
import type { Block } from '@/lib/learn/model';
import { bullets, type Piece } from '@/lib/learn/telling/words';

/** Long lists are truncated, since the map shows the rest. */
const MOST_LINES = 10;
const LINES_OF_A_LONG_LIST = 6;

/** The items of a list that get a line of text and are highlighted. */
export function few<T>(items: readonly T[]): T[] {
  return items.slice(0, items.length > MOST_LINES ? LINES_OF_A_LONG_LIST : MOST_LINES);
}

/** A line for each of the first few, and the count of the rest. */
export function firstFew<T>(items: readonly T[], line: (item: T) => Piece, noun: string): Block[] {
  const shown = few(items);
  const rest = items.length - shown.length;
  return bullets([...shown.map(line), rest > 0 && `and ${counted(rest, `more ${noun}`)}`]);
}
