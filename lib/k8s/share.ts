import { isRecord, own } from './json';

/**
 * Makes a fresh value point at the parts of `like` that equal its own, so that they are in memory once. It gives `like`
 * itself when the two are equal. Neither may be changed afterwards.
 */
export function share<T>(value: T, like: unknown): T {
  if (value === like) return like as T;
  if (Array.isArray(value)) return (Array.isArray(like) ? shareItems(value, like) : value) as T;
  if (!isRecord(value) || !isRecord(like)) return value;
  const record: Record<string, unknown> = value;
  let isEqual = true;
  for (const key in record) {
    const other = own(like, key);
    record[key] = share(record[key], other);
    isEqual &&= Object.is(record[key], other);
  }
  if (isEqual) for (const key in like) isEqual &&= like[key] === undefined || Object.hasOwn(record, key);
  return isEqual ? (like as T) : value;
}

/** The copy also sheds the spare room of an array that grew. */
function shareItems(items: unknown[], like: unknown[]): unknown[] {
  const shared = items.map((item, index) => share(item, like[index]));
  return shared.length === like.length && shared.every((item, index) => Object.is(item, like[index])) ? like : shared;
}
