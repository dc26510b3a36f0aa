import type { Field } from '@/lib/k8s/field';
import { kindKey, kindKeyOf, objectId, splitKindKey, type Identity, type KindKey } from '@/lib/k8s/identity';
import { compileJsonPath } from '@/lib/k8s/json-path';
import type { NamedTarget, Relationship } from '@/lib/kinds/definition';
import type { ReferenceRow } from './table';
import { traefikCandidates } from './traefik-names';

export type Surroundings = {
  group: string;
  /** The other groups that serve the same kinds. */
  twins: readonly string[];
  /** Undefined for a kind that Driftmap does not know. */
  isNamespaced: (kind: KindKey) => boolean | undefined;
};

/** A value that was masked as a credential, or that holds a variable such as `${APP}`, names nothing that can be found. */
const NOT_LITERAL = /[(){}$]/;

function reader(path: string | undefined): (object: Field) => Field[] {
  return path === undefined ? () => [] : compileJsonPath(path);
}

function nameIn(reference: Field): Field {
  return reference.string === undefined ? reference.get('name') : reference;
}

/** The relationship that a row describes. */
export function relationshipOf(row: ReferenceRow, { group, twins, isNamespaced }: Surroundings): Relationship {
  const kinds = row.to.map((kind) => (kind.includes('/') ? kind : kindKey(group, kind)));
  const [read, orElse, onlyIf] = [reader(row.path), reader(row.orElse), reader(row.onlyIf)];
  const unless = (row.unless ?? []).map(reader);
  const readNamespace = reader(row.namespace);
  const { note, optional, ifPresent } = row;
  const extra: Partial<NamedTarget> = { note, optional: optional ?? ifPresent, ifPresent };

  const targetsOf = (reference: Field, object: Field, self: Identity): NamedTarget[] => {
    const { string: name, path: field } = nameIn(reference);
    const key = kindOf(reference, kinds, row);
    if (name === undefined || NOT_LITERAL.test(name) || key === undefined) return [];
    const { kind, group: targetGroup } = splitKindKey(key);
    if (row.providerQualified && name.includes('@')) {
      return traefikCandidates(name, row.to.includes('TraefikService') ? 'TraefikService' : kind).map((id) => ({
        id,
        field,
        inferred: true,
        ifPresent: true,
      }));
    }
    const home = reference.get('namespace').string ?? readNamespace(object)[0]?.string ?? self.namespace;
    const namespaced = isNamespaced(key) ?? home !== null;
    // If a cluster-scoped object gives no namespace for a namespaced target, its controller chooses one, so it is
    // unknown here.
    if (namespaced && home === null) return [];
    const namespace = namespaced ? home : null;
    const entry = reference.get('key').string;
    const target: NamedTarget = {
      id: objectId(key, namespace, name),
      field,
      ...extra,
      ...(entry !== undefined && !NOT_LITERAL.test(entry) && { key: entry }),
      // A backend with no weight takes no traffic.
      ...((reference.get('optional').isTrue || reference.get('weight').number === 0) && { optional: true }),
    };
    const [twin] = targetGroup === group ? twins : [];
    if (twin === undefined) return [target];
    const alternative = objectId(kindKey(twin, kind), namespace, name);
    return [
      { ...target, alternative },
      { id: alternative, field, inferred: true, ifPresent: true },
    ];
  };

  return {
    type: row.type ?? 'uses',
    to: row.otherKinds ? [] : kinds,
    declaredBy: `\`${row.path}\`${row.orElse ? `, else \`${row.orElse}\`` : ''}`,
    declared: (object, self) => {
      if (unless.some((each) => each(object).length > 0) || (row.onlyIf && onlyIf(object).length === 0)) return [];
      const stated = read(object).filter(({ value }) => value !== '');
      return (stated.length > 0 ? stated : orElse(object)).flatMap((each) => targetsOf(each, object, self));
    },
  };
}

function kindOf(reference: Field, kinds: readonly KindKey[], { otherKinds }: ReferenceRow): KindKey | undefined {
  const stated = reference.get('kind').string;
  if (stated === undefined) return otherKinds === 'required' ? undefined : kinds[0];
  const [apiVersion, group] = [reference.get('apiVersion').string, reference.get('group').string];
  if (otherKinds && apiVersion !== undefined) return kindKeyOf(apiVersion, stated);
  if (otherKinds && group !== undefined) return kindKey(group, stated);
  return kinds.find((key) => splitKindKey(key).kind === stated);
}

/** Removes a naming-convention guess for any field that the table's rows already describe. */
export function withoutGuessesAt(rows: readonly ReferenceRow[]): (relationship: Relationship) => Relationship {
  const readers = rows.map(({ path }) => compileJsonPath(path));
  return (relationship) => {
    if (rows.length === 0 || !('declared' in relationship)) return relationship;
    return {
      ...relationship,
      declared: (object, self) => {
        const guesses = relationship.declared(object, self);
        if (guesses.length === 0) return guesses;
        const stated = new Set(readers.flatMap((read) => read(object)).map((each) => nameIn(each).path));
        return guesses.filter(({ field }) => !stated.has(field));
      },
    };
  };
}
