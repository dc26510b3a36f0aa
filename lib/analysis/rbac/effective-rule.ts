import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Rule } from '@/lib/k8s/rbac-rule';
import { query } from '@/lib/query/query';
import { resolveResource } from './resolve-resource';

/** These verbs are checked in the namespace where a cluster-scoped object is used. */
const USE_VERBS = ['bind', 'use', '*'];

/** What is left of a rule without the parts that the API server never honours. Undefined if nothing is. */
export function effectiveRule(db: ClusterView, rule: Rule, namespace: string | null): Rule | undefined {
  // `deletecollection` has no name to match `resourceNames`. `create` can have one, for a subresource or an apply.
  const verbs = rule.verbs.filter((verb) => verb !== 'deletecollection' || rule.resourceNames.length === 0);
  const isUsed = (resource: string): boolean =>
    /^(clusterroles|podsecuritypolicies|securitycontextconstraints)$/.test(resource) &&
    verbs.some((verb) => USE_VERBS.includes(verb));
  const resources = rule.resources.filter((each) => {
    const [resource = ''] = each.split('/');
    // A request for one Namespace counts as inside it.
    if (namespace === null || resource === 'namespaces' || isUsed(resource)) return true;
    return rule.apiGroups.some(
      (group) => !isClusterScoped(db, group === '*' ? resource : `${resource}.${group || 'core'}`),
    );
  });
  const isEmpty = verbs.length === 0 || resources.length + rule.nonResourceURLs.length === 0;
  if (verbs.length === rule.verbs.length && resources.length === rule.resources.length) return rule;
  return isEmpty ? undefined : { ...rule, verbs, resources };
}

const isClusterScoped = query((db: ClusterView, resource: string) => {
  const resolved = resolveResource(db, resource);
  return 'namespaced' in resolved && !resolved.namespaced;
});
