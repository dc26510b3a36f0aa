import type { Field } from '@/lib/k8s/field';
import { CRD } from '@/lib/k8s/kind-keys';
import { labelSelector } from '@/lib/k8s/selector';
import { dotted, row } from '@/lib/kinds/card-text';
import type { DetailSection, NamedTarget, RuleContext } from '@/lib/kinds/definition';
import { describeSelection, namespacesMatching } from '@/lib/kinds/selectors';
import { resourcesIn } from './resource-rules';

// A "scope" is whatever holds rules and selectors: a webhook, a policy's matchConstraints, a binding's matchResources.

export function rulesIn(scope: Field): Field[] {
  return [...scope.itemsAt('rules'), ...scope.itemsAt('resourceRules')];
}

/** Built-in kinds have no object to end an edge at, so only CRDs, and Namespaces chosen by a selector, get one. */
export function intercepted(scope: Field, ctx: RuleContext): NamedTarget[] {
  const selector = scope.get('namespaceSelector');
  const namespaces = labelSelector(selector).length > 0 ? namespacesMatching(labelSelector(selector), ctx) : [];
  return [
    ...namespaces.map(({ id }) => ({ id, field: selector.path })),
    ...rulesIn(scope).flatMap((rule) => definitionsIn(rule, ctx)),
  ];
}

function definitionsIn(rule: Field, ctx: RuleContext): NamedTarget[] {
  const groups = rule.get('apiGroups').strings;
  const resources = rule.get('resources').strings.map((resource) => resource.split('/')[0]);
  const isListed = (name: string): boolean => {
    const [plural, ...group] = name.split('.');
    return groups.includes(group.join('.')) && (resources.includes(plural) || resources.includes('*'));
  };
  const edge = { field: rule.path, note: rule.get('operations').strings.join(', ') };
  return ctx.list(CRD, null).flatMap(({ id, name }) => (isListed(name) ? [{ id, ...edge }] : []));
}

export function scopeRows(scope: Field): DetailSection['rows'] {
  const selection = (label: string, key: string): DetailSection['rows'] =>
    labelSelector(scope.get(key)).length > 0 ? row(`Only ${label}`, describeSelection(label, scope.get(key))) : [];
  const ruleRow = (rule: Field, prefix?: string): DetailSection['rows'] =>
    row(dotted(prefix, rule.get('operations').strings.join(', ')) ?? '', resourcesIn(rule).join(', '));
  return [
    ...rulesIn(scope).flatMap((rule) => ruleRow(rule)),
    ...scope.itemsAt('excludeResourceRules').flatMap((rule) => ruleRow(rule, 'Except')),
    ...selection('namespaces', 'namespaceSelector'),
    ...selection('objects', 'objectSelector'),
    ...scope.itemsAt('matchConditions').flatMap((condition) => row('Only if', condition.get('expression').string)),
  ];
}
