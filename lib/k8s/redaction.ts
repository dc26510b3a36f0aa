// A digest stands in for a Secret's value, or for a credential anywhere in a text. It is stored, and never served.
import type { Json } from './json';

const DIGEST_PREFIX = 'driftmap-digest:';
/** What is served in place of a digest. */
export const REDACTED = '(redacted)';

/** Two digests are comparable only when made under the same key. */
export function formatDigest(keyId: string, digest: string): string {
  return `${DIGEST_PREFIX}${keyId}:${digest}`;
}

const DIGEST = formatDigest('([0-9a-f]+)', '[0-9a-f]+');
const WHOLE_DIGEST = new RegExp(`^${DIGEST}$`);
const DIGESTS = new RegExp(DIGEST, 'g');

export function isDigest(value: Json | undefined): value is string {
  return typeof value === 'string' && WHOLE_DIGEST.test(value);
}

export function keyIdOf(digest: string): string | undefined {
  return WHOLE_DIGEST.exec(digest)?.[1];
}

export function replaceDigests(text: string, replace: (digest: string, keyId: string) => string): string {
  return text.replace(DIGESTS, replace);
}

/** The digest of the empty value. It reveals nothing, and in a manifest it marks a key that is filled in later. */
export const EMPTY_DIGEST = '0';

export function isEmptyDigest(value: Json | undefined): boolean {
  return isDigest(value) && value.endsWith(`:${EMPTY_DIGEST}`);
}

export function holdsDigest(value: Json | undefined): boolean {
  if (typeof value === 'string') return value.includes(DIGEST_PREFIX);
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, item]) => holdsDigest(key) || holdsDigest(item));
}

/** Whether the values differ only in digests made with different keys, so that the credentials may still be equal. */
export function areIncomparable(a: Json | undefined, b: Json | undefined): boolean {
  if (!holdsDigest(a) || !holdsDigest(b)) return false;
  const [left, right] = [JSON.stringify(a), JSON.stringify(b)];
  const keysOf = (text: string): string => text.replace(DIGESTS, '$1');
  return maskDigestsIn(left) === maskDigestsIn(right) && keysOf(left) !== keysOf(right);
}

/** Digests are never served: with the key, one would confirm a guessed value. */
export function maskDigests<T extends Json>(value: T): T {
  return holdsDigest(value) ? (JSON.parse(maskDigestsIn(JSON.stringify(value))) as T) : value;
}

export function maskDigestsIn(text: string): string {
  return text.replace(DIGESTS, REDACTED);
}
