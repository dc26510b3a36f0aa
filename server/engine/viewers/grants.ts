import { createHash } from 'node:crypto';
import { splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { SECRET } from '@/lib/k8s/kind-keys';
import { EVERYTHING, POD_LOG, type Incarnation, type Scope } from '@/lib/k8s/scope';
import { EVERY_KIND } from '@/lib/k8s/source-event';

/** A request can name any kind, so the cache of kinds is bounded. */
const MOST_KINDS = 5000;

/** Kinds, `GROUP/*` or `EVERY_KIND`. */
export type Granted = ReadonlySet<string>;
/** One viewer's permissions. `everywhere` is cluster-wide, and `within` holds the additional ones by namespace. */
export type Grants = {
  everywhere: Granted;
  within: ReadonlyMap<string, Granted>;
  /** A namespaced wildcard never covers these kinds, even if a manifest gives such an object a namespace. */
  clusterScoped: ReadonlySet<KindKey>;
};

/**
 * Wildcards do not cover these: logs need the `get` verb, and an authorization webhook ahead of RBAC may deny only
 * Secrets.
 */
export const ASKED_BY_NAME: readonly KindKey[] = [SECRET, POD_LOG];

export function wildcardOf(kind: KindKey): string {
  return `${splitKindKey(kind).group}/*`;
}

export function includes(granted: Granted, kind: KindKey): boolean {
  if (granted.has(kind)) return true;
  return !ASKED_BY_NAME.includes(kind) && (granted.has(EVERY_KIND) || granted.has(wildcardOf(kind)));
}

/** Undefined when nothing is allowed. Equal grants give equal keys, until a namespace is recreated. */
export function scopeOf(
  { everywhere, within, clusterScoped }: Grants,
  incarnationOf: (namespace: string) => Incarnation,
): Scope | undefined {
  if (everywhere.size + within.size === 0) return undefined;
  if ([EVERY_KIND, ...ASKED_BY_NAME].every((kind) => everywhere.has(kind))) return EVERYTHING;
  const namespaces = [...within.keys()].sort();
  const content = [everywhere, ...namespaces.map((name) => within.get(name) ?? [])].map((kinds) => [...kinds].sort());
  const incarnations = new Map(namespaces.map((name) => [name, incarnationOf(name)]));
  // `allows` is called for every graph lookup, so each kind's allowed namespaces are cached.
  const places = new Map<KindKey, true | ReadonlySet<string | null>>();
  const placesOf = (kind: KindKey): true | ReadonlySet<string | null> => {
    const namespaced = clusterScoped.has(kind) ? [] : [...within].filter(([, granted]) => includes(granted, kind));
    const found = includes(everywhere, kind) || new Set(namespaced.map(([name]) => name));
    if (places.size < MOST_KINDS) places.set(kind, found);
    return found;
  };
  return {
    key: createHash('sha256')
      .update(JSON.stringify([[...incarnations], content]))
      .digest('base64url'),
    namespaces,
    incarnations,
    allows(kind, namespace) {
      const found = places.get(kind) ?? placesOf(kind);
      return found === true || found.has(namespace);
    },
  };
}
