import type { Field } from '@/lib/k8s/field';

/** A rule's resource as kubectl writes it: `pods`, `deployments.apps/scale`. */
export function resourceLabel(group: string, resource: string): string {
  const [name, ...subresource] = resource.split('/');
  return [group === '' ? name : `${name ?? ''}.${group}`, ...subresource].join('/');
}

/** The resources that an RBAC or admission rule lists. */
export function resourcesIn(rule: Field): string[] {
  return rule
    .get('apiGroups')
    .strings.flatMap((group) => rule.get('resources').strings.map((resource) => resourceLabel(group, resource)));
}
