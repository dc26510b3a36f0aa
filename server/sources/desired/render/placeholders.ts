// An unknown value passes through kustomize, Helm and substitution as a placeholder word, and is marked unknown
// afterwards.
import { Field } from '@/lib/k8s/field';
import { isRecord, own, tryParseJson, type Json, type JsonObject } from '@/lib/k8s/json';
import { replaceDigests } from '@/lib/k8s/redaction';
import {
  holdsUnknown,
  UNKNOWN_CAUSES,
  unknownCause,
  unknownValue,
  type Fingerprint,
  type UnknownCause,
} from '@/lib/k8s/unknown-value';
import { valueAt } from './written';

type SecretKey = { secret: string; key: string };

/** Letters and digits only, so that it is valid in a name and means nothing to YAML. */
const PLACEHOLDER = /zzunknown(\d)([0-9a-f]*)zz/g;
const CIPHERTEXT = 'ENC[AES256_GCM,';

export function placeholder(cause: UnknownCause, from?: SecretKey): string {
  return `zzunknown${UNKNOWN_CAUSES.indexOf(cause)}${from ? Buffer.from(JSON.stringify(from)).toString('hex') : ''}zz`;
}

export function causeIn(text: string): UnknownCause | undefined {
  if (text.includes(CIPHERTEXT)) return 'ciphertext';
  const [match] = text.includes('zzunknown') ? text.matchAll(PLACEHOLDER) : [];
  return match && UNKNOWN_CAUSES[Number(match[1])];
}

export function isPlaceholder(text: string): boolean {
  return text !== '' && text.replace(PLACEHOLDER, '').trim() === '';
}

/** Settings come from redacted objects, in which a digest stands for a credential. */
export function withPlaceholders<T extends Json | undefined>(settings: T): T {
  if (settings === undefined) return settings;
  return JSON.parse(
    replaceDigests(JSON.stringify(settings), (digest) => placeholder(unknownCause(digest) ?? 'masked')),
  ) as T;
}

/** The same settings with different placeholders, so that a second render reveals the fields derived from them. */
export function withOtherPlaceholders<T extends Json>(settings: T): T {
  return JSON.parse(JSON.stringify(settings).replace(PLACEHOLDER, 'other$&')) as T;
}

export function readable(message: string): string {
  return message.replace(PLACEHOLDER, '(unknown)');
}

/** The same object, redacted, with the Secrets' real variables in it. Only fingerprints of it are kept. */
export type Revealed = { value: Json | undefined; fingerprintOf: (value: Json) => Fingerprint };

/** Marks in a redacted object each value that held a placeholder or ciphertext before redaction. */
export function withUnknownValues(redacted: JsonObject, raw: JsonObject, revealed?: Revealed): JsonObject {
  const marked = (safe: Json | undefined, written: Json | undefined, real: Json | undefined): Json | undefined => {
    const unknown = (cause: UnknownCause, template?: (string | SecretKey)[]): string => {
      if (cause !== 'from-secret' || !revealed || real === undefined) return unknownValue(cause, template);
      return holdsUnknown(real)
        ? unknownValue(unknownCause(real) ?? cause)
        : unknownValue(cause, revealed.fingerprintOf(real));
    };
    if (typeof written === 'string') {
      const cause = causeIn(written);
      if (cause === undefined) return safe;
      // The text around a variable is kept only if redaction found no credential in it.
      return unknown(cause, cause === 'from-secret' && safe === written ? templateIn(written) : undefined);
    }
    if (Array.isArray(safe) && Array.isArray(written))
      return safe.map((item, index) => marked(item, written[index], valueAt(real, [index])) ?? null);
    if (!isRecord(safe) || !isRecord(written)) return safe;
    const [cause] = Object.keys(written).flatMap((key) => causeIn(key) ?? []);
    if (cause) return unknown(cause);
    return Object.fromEntries(
      Object.entries(safe).map(([key, item]) => [key, marked(item, own(written, key), valueAt(real, [key]))]),
    );
  };
  return marked(redacted, raw, revealed?.value) as JsonObject;
}

function templateIn(text: string): (string | SecretKey)[] | undefined {
  const template: (string | SecretKey)[] = [];
  let start = 0;
  for (const { 0: word, 2: detail = '', index } of text.matchAll(PLACEHOLDER)) {
    const from = secretKeyIn(detail);
    if (from === undefined) return undefined;
    template.push(text.slice(start, index), from);
    start = index + word.length;
  }
  return [...template, text.slice(start)].filter((part) => part !== '');
}

function secretKeyIn(hex: string): SecretKey | undefined {
  const { secret, key } = new Field(tryParseJson(Buffer.from(hex, 'hex').toString())).stringMap;
  return secret === undefined || key === undefined ? undefined : { secret, key };
}
