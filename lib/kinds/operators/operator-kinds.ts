import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import type { KindKey } from '@/lib/k8s/identity';
import { compileJsonPath } from '@/lib/k8s/json-path';
import { listed } from '@/lib/k8s/text';
import { dotted } from '@/lib/kinds/card-text';
import { customKind } from '@/lib/kinds/custom-kind';
import type { KindDefinition } from '@/lib/kinds/definition';
import { healthByTable, supersededFailure, textOf } from './table-health';
import { relationshipOf, withoutGuessesAt } from './table-references';
import { OPERATOR_ROWS } from './tables';

/** The kinds in the operator tables. Each starts from the generic custom kind, which its row overrides. */
export function operatorKinds(known: readonly KindDefinition[]): KindDefinition[] {
  const scopes = new Map<KindKey, boolean>([
    ...known.map(({ key, namespaced }) => [key, namespaced] as const),
    ...OPERATOR_ROWS.map(({ key, row }) => [key, !row.clusterScoped] as const),
  ]);
  return OPERATOR_ROWS.map(({ key, group, table, row }): KindDefinition => {
    const generic = customKind(key, known);
    const { references = [], series } = row;
    const surroundings = {
      group,
      twins: table.groups.filter((other) => other !== group),
      isNamespaced: (kind: KindKey) => scopes.get(kind),
    };
    const card = (row.card ?? []).map(valuesAt);
    const hosts = row.hosts === undefined ? undefined : valuesAt(row.hosts);
    return {
      ...generic,
      category: row.category ?? table.category,
      uncategorized: undefined,
      namespaced: !row.clusterScoped,
      role: row.role,
      ...(row.clusterScoped && { isHub: () => true }),
      relationships: [
        ...references.map((reference) => relationshipOf(reference, surroundings)),
        ...(row.computed ? [row.computed] : []),
        ...(generic.relationships ?? []).map(withoutGuessesAt(references)),
      ],
      health: healthByTable(row),
      healthInContext: (subject, ctx) =>
        (series === undefined ? undefined : supersededFailure(subject, series, ctx)) ??
        generic.healthInContext?.(subject, ctx),
      describe: (object) => dotted(...card.map((read) => listed(read(object), 2))) ?? generic.describe?.(object),
      facts: (object) => ({ ...generic.facts?.(object), ...(hosts && { hosts: hosts(object) }) }),
    };
  });
}

function valuesAt(path: string): (object: Field) => string[] {
  const read = compileJsonPath(path);
  return (object) => unique(read(object).map(textOf).filter(Boolean));
}
