// A declared value that cannot be known, such as SOPS ciphertext. It is written as a digest under a reserved key id,
// so that masking leaves it alone, no page shows it, and no restore command writes it.
import type { Json } from './json';
import { formatDigest, isDigest } from './redaction';

/** The position of a cause is stored in history and recordings, so add new ones at the end. */
export const UNKNOWN_CAUSES = ['from-secret', 'generated', 'masked', 'unresolved', 'ciphertext'] as const;
export type UnknownCause = (typeof UNKNOWN_CAUSES)[number];

/** Text with a Secret's values in it: literal parts, and the Secret and key of each variable. */
export type SecretTemplate = (string | { secret: string; key: string })[];

/** Keyed digests of a field's value, one for each spelling, and the Secrets whose variables may have gone into it. */
export type Fingerprint = { secrets: string[]; digests: string[]; isStructure?: true };

/** A real key id has eight digits. */
const RESERVED = '00000000';
const PREFIX = formatDigest(RESERVED, '').slice(0, -1);
const NO_CLUE = 'f';

export function isReservedKeyId(keyId: string): boolean {
  return keyId.length > RESERVED.length && keyId.startsWith(RESERVED);
}

export function unknownValue(cause: UnknownCause, clue?: SecretTemplate | Fingerprint): string {
  const detail = clue ? toHex(JSON.stringify(clue)) : NO_CLUE;
  return formatDigest(`${RESERVED}${UNKNOWN_CAUSES.indexOf(cause)}`, detail);
}

export function unknownCause(value: Json | undefined): UnknownCause | undefined {
  if (typeof value !== 'string' || !value.startsWith(PREFIX) || !isDigest(value)) return undefined;
  return UNKNOWN_CAUSES[Number(value.charAt(PREFIX.length))];
}

export function holdsUnknown(value: Json | undefined): boolean {
  if (typeof value !== 'object' || value === null) return unknownCause(value) !== undefined;
  return Object.values(value).some(holdsUnknown);
}

/** Decodes the template or fingerprint that lets a value from a Secret be compared. */
export function clueIn(value: Json | undefined): SecretTemplate | Fingerprint | undefined {
  if (typeof value !== 'string' || unknownCause(value) !== 'from-secret') return undefined;
  const detail = value.slice(value.lastIndexOf(':') + 1);
  return detail === NO_CLUE ? undefined : (JSON.parse(fromHex(detail)) as SecretTemplate | Fingerprint);
}

function toHex(text: string): string {
  return text.replace(/[^]/g, (unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
}

function fromHex(hex: string): string {
  return hex.replace(/.{4}/g, (digits) => String.fromCharCode(parseInt(digits, 16)));
}
