/** Up to this many, a plain sort is quicker than dividing further. */
const FEW = 500;
/** The golden section, which gives a good pivot in sorted, reversed and repeating lists alike. */
const PIVOT_AT = 0.382;

/** `items.toSorted(compare).slice(start, end)`, without sorting what falls outside the slice. */
export function sortedSlice<T>(items: readonly T[], compare: (a: T, b: T) => number, start: number, end: number): T[] {
  if (end <= 0 || start >= items.length) return [];
  const pivot = items[Math.floor(items.length * PIVOT_AT)];
  if (items.length <= FEW || pivot === undefined) return items.toSorted(compare).slice(Math.max(0, start), end);
  const [before, equal, after]: [T[], T[], T[]] = [[], [], []];
  for (const item of items) {
    const order = compare(item, pivot);
    (order < 0 ? before : order > 0 ? after : equal).push(item);
  }
  const passed = before.length + equal.length;
  return [
    ...sortedSlice(before, compare, start, end),
    ...equal.slice(Math.max(0, start - before.length), Math.max(0, end - before.length)),
    ...sortedSlice(after, compare, start - passed, end - passed),
  ];
}
