import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { parseRecord } from '@/lib/k8s/nesting';
import { isDigest } from '@/lib/k8s/redaction';

export const VALUE_SECTIONS = ['data', 'stringData', 'binaryData'] as const;

// Only known fields are kept: in a file, a misspelt or wrongly indented "stringData" holds values too.
const PLAIN_FIELDS = ['apiVersion', 'kind', 'type', 'immutable'];
const PLAIN_METADATA = [
  ...['name', 'generateName', 'namespace', 'uid', 'resourceVersion', 'generation', 'selfLink'],
  ...['creationTimestamp', 'deletionTimestamp', 'deletionGracePeriodSeconds'],
];
const LIST_METADATA = ['ownerReferences', 'finalizers', 'managedFields'];

/** Any other key is a typo, such as `{password:hunter2}` without the space, which puts the value in the key. */
const VALID_KEY = /^[\w.-]+$/;
/** Tools keep whole encoded copies of a Secret in annotations; a note for people is shorter than this. */
const LONGEST_PLAIN_ANNOTATION = 120;
/** A shorter value ("1", "true") turns up in annotations by chance. */
const SHORTEST_TRACED_VALUE = 6;
/** These name other objects, and a name may well equal a value: a token Secret holds its namespace, "default". */
const NAMING_ANNOTATION =
  /^(kubernetes\.io\/service-account\.(name|uid)|meta\.helm\.sh\/release-name(space)?|cert-manager\.io\/(certificate|issuer)-(name|kind|group)|argocd\.argoproj\.io\/tracking-id)$/;

type Digest = (entry: string, value: Buffer | string) => string;

/** Idempotent, so a recording's digests pass through. Annotations that contain one of `outerValues` are masked too. */
export function redactSecret(secret: JsonObject, digest: Digest, outerValues: readonly string[] = []): JsonObject {
  const { annotations, labels, ...metadata } = isRecord(secret.metadata) ? secret.metadata : {};
  const applied = parseRecord(new Field(annotations).get(LAST_APPLIED).string);
  const values = [...outerValues, ...spellingsOf(secret), ...spellingsOf(applied ?? {})];
  const safeMetadata = { ...pick(metadata, PLAIN_METADATA, isScalar), ...pick(metadata, LIST_METADATA, Array.isArray) };
  if (isRecord(labels)) safeMetadata.labels = pick(labels, Object.keys(labels), isScalar);
  if (isRecord(annotations)) {
    safeMetadata.annotations = mapValues(annotations, (value, name) =>
      name === LAST_APPLIED && applied
        ? JSON.stringify(redactSecret(applied, digest, values))
        : redactAnnotation(name, value, values, digest),
    );
  }
  const safe: JsonObject = { ...pick(secret, PLAIN_FIELDS, isScalar), metadata: safeMetadata };
  for (const name of VALUE_SECTIONS) {
    const section = secret[name];
    if (!isRecord(section)) continue;
    safe[name] = Object.fromEntries(
      Object.entries(section).map(([key, value], index) => [
        VALID_KEY.test(key) ? key : `invalid-key-${index + 1}`,
        isDigest(value) ? value : digest(key, bytesOf(value, name)),
      ]),
    );
  }
  return safe;
}

function redactAnnotation(name: string, value: Json | undefined, values: readonly string[], digest: Digest): Json {
  const text = textOf(value);
  if (isDigest(value)) return text;
  if (typeof value === 'string' && NAMING_ANNOTATION.test(name)) return text;
  const mayHoldValue =
    name === LAST_APPLIED ||
    text.length > LONGEST_PLAIN_ANNOTATION ||
    /^\s*[{[]|\b(stringData|data):/.test(text) ||
    values.some((secret) => text.includes(secret));
  return mayHoldValue ? digest(name, text) : text;
}

/** Each value as written, decoded and encoded. */
export function spellingsOf(secret: JsonObject): string[] {
  return VALUE_SECTIONS.flatMap((name) => {
    const section = secret[name];
    return Object.values(isRecord(section) ? section : {}).flatMap((value) => {
      const bytes = bytesOf(value, name);
      if (isDigest(value)) return [];
      return [textOf(value), bytes.toString(), bytes.toString('base64')].map((text) => text.trim());
    });
  }).filter((text) => text.length >= SHORTEST_TRACED_VALUE);
}

/** So that `stringData` and the same `data` get the same digest. What is not base64 counts as it stands. */
function bytesOf(value: Json | undefined, section: (typeof VALUE_SECTIONS)[number]): Buffer {
  const text = textOf(value);
  return Buffer.from(text, section !== 'stringData' && /^[A-Za-z\d+/=\r\n]*$/.test(text) ? 'base64' : 'utf8');
}

function textOf(value: Json | undefined): string {
  return typeof value === 'string' ? value : value === null || value === undefined ? '' : JSON.stringify(value);
}

function isScalar(value: Json | undefined): boolean {
  return value === null || (value !== undefined && typeof value !== 'object');
}

function pick(record: JsonObject, keys: readonly string[], accept: (value: Json | undefined) => boolean): JsonObject {
  return Object.fromEntries(keys.flatMap((key) => (accept(record[key]) ? [[key, record[key]]] : [])));
}

function mapValues(record: JsonObject, map: (value: Json | undefined, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}
