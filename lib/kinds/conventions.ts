// Guesses references from field names, for kinds that have no definition of their own.
import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { kindKey, kindKeyOf, splitKindKey, type Identity, type KindKey } from '@/lib/k8s/identity';
import { CLAIM, CONFIG_MAP, SECRET, SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import type { KindDefinition, NamedTarget, Relationship } from './definition';
import { named } from './targets';

type Member = { key: string; field: Field };

/** These hold other objects' manifests, schemas or free text, whose fields refer to nothing here. */
const OPAQUE = new Set([
  'metadata',
  'status',
  'labels',
  'annotations',
  'values',
  'manifest',
  'manifests',
  'openAPIV3Schema',
]);
const MAX_DEPTH = 12;
/** Anything else is a template or a pattern, not a name. */
const NAME = /^[a-z0-9]([a-z0-9.:-]*[a-z0-9])?$/;
/** `clientSecret: {name, key}` is a reference, but `clientSecret: text` may be the secret itself. */
const MAY_HOLD_A_VALUE = /(?<!existing|pull)secret$/i;

export function podSpecOf(object: Field): Field | undefined {
  const spec = object.get('spec', 'template', 'spec');
  return spec.itemsAt('containers').length > 0 ? spec : undefined;
}

const walked = new WeakMap<Field, Member[]>();

/** Every member of the object, with a list's items under the list's key. A pod template has exact rules of its own. */
function membersOf(object: Field): Member[] {
  const skipped = podSpecOf(object)?.value;
  const walk = (field: Field, depth: number): Member[] =>
    field.keys.flatMap((key) => {
      const child = field.get(key);
      if (OPAQUE.has(key) || child.value === skipped || depth > MAX_DEPTH) return [];
      const values = Array.isArray(child.value) ? child.items() : [child];
      return values.flatMap((value) => [{ key, field: value }, ...walk(value, depth + 1)]);
    });
  const members = walked.get(object) ?? walk(object, 0);
  walked.set(object, members);
  return members;
}

/** A field holds either the name itself or `{name, namespace}`. */
function guess(field: Field, kind: KindKey, home: string | null): NamedTarget[] {
  const name = field.string === undefined ? field.get('name') : field;
  const namespace = field.get('namespace').string ?? home;
  const statedKind = field.get('kind').string ?? splitKindKey(kind).kind;
  if (namespace === null || !NAME.test(name.string ?? '') || statedKind !== splitKindKey(kind).kind) return [];
  const key = field.get('key').string;
  return named(name, kind, namespace, { inferred: true, ...(key !== undefined && { key }) });
}

function guesses(
  object: Field,
  home: string | null,
  conventions: readonly (readonly [RegExp, KindKey])[],
): NamedTarget[] {
  return membersOf(object).flatMap(({ key, field }) => {
    if (field.string !== undefined && MAY_HOLD_A_VALUE.test(key)) return [];
    return conventions.flatMap(([pattern, kind]) => (pattern.test(key) ? guess(field, kind, home) : []));
  });
}

const USED = [
  [/(secret(key)?(ref|name)s?|pullSecrets|secret)$/i, SECRET],
  [/configMap(key)?(ref|name)s?$|^configMap$/i, CONFIG_MAP],
  [/^claimName$/, CLAIM],
] as const;

export const conventionalNames: readonly Relationship[] = [
  {
    type: 'uses',
    to: [SECRET, CONFIG_MAP, CLAIM],
    declaredBy: 'a field named like `secretRef`, `secretName`, `configMapRef` or `claimName` (inferred)',
    declared: (object, { namespace }) => guesses(object, namespace, USED),
  },
  {
    type: 'runs-as',
    to: [SERVICE_ACCOUNT],
    declaredBy: 'a field named like `serviceAccountName` (inferred)',
    declared: (object, { namespace }) => guesses(object, namespace, [[/serviceAccount(Name|Ref)$/i, SERVICE_ACCOUNT]]),
  },
];

/** Many values look like `{kind, name}` without being references, so an edge is made only if the target exists. */
export function conventionalKindAndName(known: readonly KindDefinition[]): Relationship {
  const byKey = new Map(known.map((definition) => [definition.key, definition]));
  const candidatesFor = (field: Field, kind: string, self: Identity): KindKey[] => {
    const apiVersion = field.get('apiVersion').string;
    const group = field.get('apiGroup').string ?? field.get('group').string;
    if (apiVersion !== undefined) return [kindKeyOf(apiVersion, kind)];
    if (group !== undefined) return [kindKey(group, kind)];
    const builtIn = known.find(({ key }) => key.endsWith(`/${kind}`))?.key;
    return unique([kindKey(self.group, kind), ...(builtIn === undefined ? [] : [builtIn])]);
  };
  return {
    type: 'uses',
    to: [],
    declaredBy: '`{kind, name}`, with or without a group and namespace, if that object exists (inferred)',
    declared: (object, self) => {
      const alreadyRead = new Set(guesses(object, self.namespace, USED).map(({ field }) => field));
      return membersOf(object).flatMap(({ field }) => {
        const [kind, name] = [field.get('kind').string, field.get('name')];
        if (kind === undefined || name.string === undefined || alreadyRead.has(name.path)) return [];
        const place = field.get('namespace').string ?? self.namespace;
        return candidatesFor(field, kind, self).flatMap((key) => {
          const namespaced = byKey.get(key)?.namespaced;
          const places = namespaced === undefined ? unique([place, null]) : [namespaced ? place : null];
          return places.flatMap((namespace) => named(name, key, namespace, { inferred: true, ifPresent: true }));
        });
      });
    },
  };
}
