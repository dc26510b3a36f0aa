// Puts placeholders where an object spells the name of its namespace or release, or a content hash.
import { Field } from '@/lib/k8s/field';
import { isOfKind, parseId } from '@/lib/k8s/identity';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { NAMESPACE, SERVICE } from '@/lib/k8s/kind-keys';
import { OWN_NAMESPACE, type KeyedSide } from './pairing';
import type { SnapshotObject } from './snapshot';

const INSTANCE = 'app.kubernetes.io/instance';
const NAMESPACE_KEY = /namespaces?$|^kubernetes\.io\/metadata\.name$/i;
const HOST_KEY = /^(hosts?|hostnames?|dnsNames|commonName)$/;
const REFERENCE_KEY = /^name$|(secret|configMap)Name$/i;
/** What stands before a namespace in a service account's user name, a SPIFFE id, a flag or a setting. */
const BEFORE_NAMESPACE = /(system:serviceaccounts?:|\/ns\/|namespace["']?\s?[=:]\s?["']?|--namespace )$/i;
/** A DNS label has at most 63 characters, and an object's name 253. */
const NEARBY = 256;

/** `restore` replaces the placeholders in a part of `body` with the real names. */
export type NeutralObject = { body: JsonObject; restore(value: Json): Json };

export class NeutralNames {
  /** Matches both namespaces on both sides, since shared manifests may hard-code one of them. */
  private readonly pattern?: RegExp;
  private readonly services = new Set<string>();
  private readonly names = new Set<string>();

  constructor(sides: readonly KeyedSide[]) {
    const namespaces = new Set(sides.flatMap(({ snapshot }) => snapshot.info.namespace ?? []));
    if (namespaces.size < 2) return;
    // A namespace name has no regular expression metacharacters, so it needs no escaping.
    this.pattern = new RegExp(`(?<![\\w-])(?:${[...namespaces].join('|')})(?![\\w-])`, 'g');
    for (const id of sides.flatMap(({ snapshot }) => [...snapshot.objects.map((each) => each.id), ...snapshot.owned])) {
      this.names.add(parseId(id).name);
      if (isOfKind(id, SERVICE)) this.services.add(parseId(id).name);
    }
  }

  of({ id, body }: SnapshotObject, side: KeyedSide): NeutralObject {
    const { namespace } = parseId(id);
    const instance = new Field(body).get('metadata', 'labels', INSTANCE).string;
    const originals = new Map<string, string>();
    const neutral = (text: string, key: string): string => {
      if (key === INSTANCE && text === instance) return '<instance>';
      const unhashed = REFERENCE_KEY.test(key) ? side.withoutHash(text, namespace) : text;
      return this.withoutNamespace(unhashed, isOfKind(id, NAMESPACE) && key === 'name' ? 'namespace' : key);
    };
    const { managedFields, ...metadata } = body.metadata;
    const replaced = mapStrings({ ...body, metadata }, '', (text, key) => {
      const result = neutral(text, key);
      if (result !== text) originals.set(result, text);
      return result;
    }) as JsonObject & { metadata: JsonObject };
    return {
      body: { ...replaced, metadata: { ...replaced.metadata, managedFields } },
      restore: (value) => mapStrings(value, '', (text) => originals.get(text) ?? text),
    };
  }

  /** Only in references: `ENVIRONMENT=staging` and the image `web:staging` are real differences. */
  private withoutNamespace(text: string, key: string): string {
    if (this.pattern === undefined || key === 'image') return text;
    return text.replace(this.pattern, (name, at: number) => {
      const before = text.slice(Math.max(0, at - NEARBY), at);
      const after = text.slice(at + name.length, at + name.length + NEARBY);
      const isReference =
        NAMESPACE_KEY.test(key) ||
        (HOST_KEY.test(key) && (before.endsWith('.') || after.startsWith('.'))) ||
        BEFORE_NAMESPACE.test(before) ||
        this.isInClusterDns(before, after) ||
        (!/[/.]$/.test(before) && this.names.has(/^\/([\w.-]+)(?![\w.:/-])/.exec(after)?.[1] ?? ''));
      return isReference ? OWN_NAMESPACE : name;
    });
  }

  /** `db.shop.svc`, or `db.shop` where db is a Service. */
  private isInClusterDns(before: string, after: string): boolean {
    if (/^\.(svc|pod)\b/.test(after)) return true;
    return !/^\.\w/.test(after) && this.services.has(/([a-z\d-]+)\.$/.exec(before)?.[1] ?? '');
  }
}

/** Passes each string with its key. List items use the list's key, and a `{name, value}` pair's value uses the name. */
function mapStrings(value: Json, key: string, change: (text: string, key: string) => string): Json {
  if (typeof value === 'string') return change(value, key);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, key, change));
  if (!isRecord(value)) return value;
  const keyFor = (name: string): string => {
    const label = name === 'value' ? value.name : name === 'values' ? value.key : name;
    return typeof label === 'string' ? label : name;
  };
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name, inner && mapStrings(inner, keyFor(name), change)]),
  );
}
