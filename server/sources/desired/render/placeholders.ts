// A value that is not known goes through kustomize, Helm and substitution as a word, and comes out as an unknown value.
import { Field } from '@/lib/k8s/field';
import { isRecord, own, tryParseJson, type Json, type JsonObject } from '@/lib/k8s/json';
import { replaceDigests } from '@/lib/k8s/redaction';
import { UNKNOWN_CAUSES, unknownCause, unknownValue, type UnknownCause } from '@/lib/k8s/unknown-value';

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

/** The same settings with other words for what is unknown. What a chart makes of those words then differs too. */
export function withOtherPlaceholders<T extends Json>(settings: T): T {
  return JSON.parse(JSON.stringify(settings).replace(PLACEHOLDER, 'other$&')) as T;
}

export function readable(message: string): string {
  return message.replace(PLACEHOLDER, '(unknown)');
}

/** Marks in a redacted object each value that held a placeholder or ciphertext before redaction. */
export function withUnknownValues(redacted: JsonObject, raw: JsonObject): JsonObject {
  return marked(redacted, raw) as JsonObject;
}

function marked(safe: Json | undefined, raw: Json | undefined): Json | undefined {
  if (typeof raw === 'string') {
    const cause = causeIn(raw);
    if (cause === undefined) return safe;
    // The text around a variable is kept only if redaction found no credential in it.
    return unknownValue(cause, cause === 'from-secret' && safe === raw ? templateIn(raw) : undefined);
  }
  if (Array.isArray(safe) && Array.isArray(raw)) return safe.map((item, index) => marked(item, raw[index]) ?? null);
  if (!isRecord(safe) || !isRecord(raw)) return safe;
  const [cause] = Object.keys(raw).flatMap((key) => causeIn(key) ?? []);
  if (cause) return unknownValue(cause);
  return Object.fromEntries(Object.entries(safe).map(([key, item]) => [key, marked(item, own(raw, key))]));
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
