import type { Field } from '@/lib/k8s/field';
import type { KindKey } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import { genericHealth } from '@/lib/kinds/generic-health/generic';
import { healthWithoutStatus } from '@/lib/kinds/generic-health/status-promise';
import { dotted, readyLine } from './card-text';
import { healthByColumns } from './column-health';
import { conventionalKindAndName, conventionalNames, podSpecOf } from './conventions';
import { categoryOfGroup } from './custom-category';
import type { KindDefinition, Relationship } from './definition';
import { SPEC_TEMPLATE } from './workloads/template/template';

/** A custom controller may alter the pod template before using it, so these edges are marked as inferred. */
const podTemplateRelationships = SPEC_TEMPLATE.relationships.flatMap((relationship): Relationship[] => {
  if (!('declared' in relationship)) return [];
  const declared: typeof relationship.declared = (object, self) =>
    self.namespace !== null && podSpecOf(object)
      ? relationship.declared(object, self).map((target) => ({ ...target, inferred: true }))
      : [];
  return [{ ...relationship, declared }];
});

/** The definition of a kind that has no file of its own. `known` tells which group a bare kind name belongs to. */
export function customKind(key: KindKey, known: readonly KindDefinition[]): KindDefinition {
  const category = categoryOfGroup(key);
  return {
    key,
    ...(category === undefined ? { category: 'observability', uncategorized: true } : { category }),
    namespaced: true,
    relationships: [...conventionalNames, conventionalKindAndName(known), ...podTemplateRelationships],
    health: genericHealth,
    healthInContext: (subject, ctx) => healthWithoutStatus(subject, ctx) ?? healthByColumns(subject, ctx),
    describe,
    facts: (object) => {
      if (podSpecOf(object) === undefined) return {};
      const isScaledToZero = object.get('spec', 'replicas').number === 0;
      return { ...SPEC_TEMPLATE.facts(object), customWorkload: true, ...(isScaledToZero && { wantsNoPods: true }) };
    },
    details: ({ id, facts }, ctx) => (facts.customWorkload ? SPEC_TEMPLATE.sections(ctx.body(id)) : []),
  };
}

/**
 * Shows only fields that mean the same in most CRDs, since any other may hold a password. The fallback is the API
 * version, which at least distinguishes Knative's Service from the core one.
 */
function describe(object: Field): string | undefined {
  const spec = object.get('spec');
  const wanted = spec.get('replicas').number;
  const ready = object.get('status', 'readyReplicas').number;
  const line = dotted(
    wanted !== undefined && (ready === undefined ? counted(wanted, 'replica') : readyLine(ready, wanted)),
    object.get('status', 'phase').string,
    spec.get('schedule').string,
    spec.get('version').string,
  );
  return line ?? object.get('apiVersion').string;
}
