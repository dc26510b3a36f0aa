import { MultiMap } from './collections';
import { labelPairs, requiredPairs, type Labels, type Selector } from './selector';

const ANY = '*';

/** Finds the selectors that may match some labels, without trying them all. */
export class SelectorIndex<T> {
  private readonly byPair = new MultiMap<string, T>();

  static of<T>(items: Iterable<T>, selectorOf: (item: T) => Selector): SelectorIndex<T> {
    const index = new SelectorIndex<T>();
    for (const item of items) index.add(selectorOf(item), item);
    return index;
  }

  get isEmpty(): boolean {
    return this.byPair.size === 0;
  }

  /** Indexes a selector under its rarest label. Helm selectors share a chart-wide label, which would narrow nothing. */
  add(selector: Selector, item: T): void {
    const count = (pair: string): number => this.byPair.get(pair).size;
    this.byPair.add(
      keysOf(selector).reduce((rarest, pair) => (count(pair) < count(rarest) ? pair : rarest)),
      item,
    );
  }

  delete(selector: Selector, item: T): void {
    for (const pair of keysOf(selector)) this.byPair.delete(pair, item);
  }

  /** The items whose selectors may match, unordered. The caller must still test each. */
  candidates(labels: Labels): T[] {
    const found: T[] = [];
    for (const pair of [ANY, ...labelPairs(labels)]) for (const item of this.byPair.get(pair)) found.push(item);
    return found;
  }
}

function keysOf(selector: Selector): string[] {
  const pairs = requiredPairs(selector);
  return pairs.length > 0 ? pairs : [ANY];
}
