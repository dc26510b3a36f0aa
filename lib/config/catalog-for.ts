import { healthByRules } from '@/lib/analysis/health/user-rules';
import type { Field } from '@/lib/k8s/field';
import type { KindKey } from '@/lib/k8s/identity';
import { isRecord } from '@/lib/k8s/json';
import { equalitySelector, labelSelector } from '@/lib/k8s/selector';
import { KindCatalog, KNOWN_KINDS, unlistedKind } from '@/lib/kinds/catalog';
import type { KindDefinition, Relationship, Target } from '@/lib/kinds/definition';
import { named } from '@/lib/kinds/targets';
import { fieldsAt } from './path';
import type { Config, KindSettings, ReferenceSettings } from './schema';

/** The known kinds, with what the configuration adds to them and the kinds that it introduces. */
export function catalogFor({ kinds, stalledAfter: general }: Config): KindCatalog {
  const definitions = new Map(KNOWN_KINDS.map((definition) => [definition.key, definition]));
  const isNamespaced = (key: KindKey): boolean => kinds[key]?.namespaced ?? definitions.get(key)?.namespaced ?? true;
  for (const [key, settings] of Object.entries(kinds)) {
    definitions.set(key, configured(definitions.get(key) ?? unlistedKind(key, KNOWN_KINDS), settings, isNamespaced));
  }
  const timed = (definition: KindDefinition): KindDefinition => ({
    ...definition,
    stalledAfter: { kind: kinds[definition.key]?.stalledAfter, general },
  });
  const known = [...definitions.values()].map(timed);
  return new KindCatalog(known, (key) => timed(unlistedKind(key, known)));
}

function configured(
  base: KindDefinition,
  settings: KindSettings,
  isNamespaced: (key: KindKey) => boolean,
): KindDefinition {
  const stated = settings.references.map((reference) => relationshipFor(reference, isNamespaced(reference.to)));
  const paths = settings.references.flatMap(({ field }) => (field ? [field] : []));
  return {
    ...base,
    ...(settings.category && { category: settings.category, uncategorized: undefined }),
    ...(settings.rules.length > 0 && {
      health: (object) => healthByRules(settings.rules, object) ?? base.health?.(object) ?? { state: 'static' },
    }),
    namespaced: isNamespaced(base.key),
    relationships: [...(base.relationships ?? []).map((each) => withoutGuessesAt(paths, each)), ...stated],
  };
}

/** A field holds either the name itself or `{name, namespace}`. */
function nameIn(field: Field): Field {
  return field.keys.length > 0 ? field.get('name') : field;
}

function relationshipFor(
  { field, selector, to, type, optional }: ReferenceSettings,
  namespaced: boolean,
): Relationship {
  const byName = (value: Field, home: string | null): Target[] => {
    const namespace = value.get('namespace').string ?? home;
    // If a cluster-scoped object gives no namespace, its controller picks one, so the target is unknown.
    if (namespaced && namespace === null) return [];
    return named(nameIn(value), to, namespaced ? namespace : null, optional ? { optional } : {});
  };
  const byLabels = (value: Field, home: string | null): Target[] => {
    const isLabelSelector = value.keys.some((key) => key === 'matchLabels' || key === 'matchExpressions');
    const requirements = isLabelSelector ? labelSelector(value) : equalitySelector(value.stringMap);
    if (!isRecord(value.value)) return [];
    return [{ kind: to, namespace: namespaced ? home : null, selector: requirements, field: value.path }];
  };
  return {
    type,
    to: [to],
    declaredBy: `\`${(field ?? selector ?? []).join('.')}\``,
    declared: (object, { namespace }) =>
      fieldsAt(object, field ?? selector ?? []).flatMap((value) => (field ? byName : byLabels)(value, namespace)),
  };
}

/** A configured reference replaces the one that naming conventions would guess for the same field. */
function withoutGuessesAt(paths: string[][], relationship: Relationship): Relationship {
  if (paths.length === 0 || !('declared' in relationship)) return relationship;
  return {
    ...relationship,
    declared: (object, self) => {
      const stated = paths.flatMap((path) => fieldsAt(object, path)).map((field) => nameIn(field).path);
      return relationship.declared(object, self).filter(({ inferred, field }) => !inferred || !stated.includes(field));
    },
  };
}
