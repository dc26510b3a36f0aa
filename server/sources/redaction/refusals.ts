// A release's values may come from Secrets. When the API server refuses one, its message quotes the value, and Helm,
// Flux and Argo CD copy that message into their records, statuses and Events.
import { isEventId, readEvent } from '@/lib/k8s/events';
import { kindKeyOf, parseId, type KubeObject } from '@/lib/k8s/identity';
import { deepEqual, isRecord, type Json } from '@/lib/k8s/json';
import { RELEASE_KINDS } from '@/lib/k8s/kind-keys';
import { REDACTED } from '@/lib/k8s/redaction';

/** A message may have been cut inside the quotes, or quoted once more. */
const QUOTED_VALUE = /\b((?:Invalid|Unsupported|Duplicate) value: )(\\?")(?:(?!\2)(?:\\.|[^\\]))*(?:\2|$)/gs;
/** A Go value or a whole patch, whose end cannot be told. */
const PRINTED_VALUE = /\b(Invalid value: |error when applying patch:\s*|for: )(?:map\[|[\w.&[\]]*\{).*/s;

/** Keeps the field and the reason: `data.mode: Invalid value: "(redacted)": must be …`. */
export function withoutRefusedValues(message: string): string {
  return message.replace(QUOTED_VALUE, `$1$2${REDACTED}$2`).replace(PRINTED_VALUE, '$1…');
}

/**
 * Masks the rejected values that a release, or an Event about one, quotes. Returns the same object if there are none.
 */
export function withoutRefusals(object: KubeObject): KubeObject {
  const kind = kindKeyOf(object.apiVersion, object.kind);
  const isEvent = isEventId(`${kind}/`);
  if (!RELEASE_KINDS.includes(isEvent ? parseId(readEvent(object).object).kindKey : kind)) return object;
  const safe = inMessages(object) as KubeObject;
  return deepEqual(safe, object) ? object : safe;
}

function inMessages(value: Json, key = ''): Json {
  if (typeof value === 'string') return /^(message|note)$/.test(key) ? withoutRefusedValues(value) : value;
  if (Array.isArray(value)) return value.map((item) => inMessages(item));
  if (!isRecord(value) || key === 'spec' || key === 'metadata') return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, item && inMessages(item, name)]));
}
