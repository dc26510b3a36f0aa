import type { Field } from './field';

export const WRITE_VERBS = ['create', 'update', 'patch', 'delete', 'deletecollection'];

/** One entry of a role's `rules`. The core group is the empty string, as in the API. */
export type Rule = {
  verbs: readonly string[];
  apiGroups: readonly string[];
  resources: readonly string[];
  /** Empty means that the rule applies to all names. */
  resourceNames: readonly string[];
  nonResourceURLs: readonly string[];
};

/** Without a name, the action applies to the whole collection. The core group is the empty string. */
export type ResourceAction = { verb: string; group: string; resource: string; subresource?: string; name?: string };
/** The RBAC attributes of a request, without its namespace. A `path` is a non-resource URL, such as `/metrics`. */
export type Action = ResourceAction | { verb: string; path: string };

export function rulesIn(role: Field): Rule[] {
  return role.itemsAt('rules').map((rule) => ({
    verbs: rule.get('verbs').strings,
    apiGroups: rule.get('apiGroups').strings,
    resources: rule.get('resources').strings,
    resourceNames: rule.get('resourceNames').strings,
    nonResourceURLs: rule.get('nonResourceURLs').strings,
  }));
}

export function ruleAllows(rule: Rule, action: Action): boolean {
  if (!ruleAllowsSomeName(rule, action)) return false;
  return 'path' in action || rule.resourceNames.length === 0 || rule.resourceNames.includes(action.name ?? '');
}

/** Like `ruleAllows`, but ignores the rule's `resourceNames`. */
export function ruleAllowsSomeName(rule: Rule, action: Action): boolean {
  if (!admits(rule.verbs, action.verb)) return false;
  if ('path' in action) return rule.nonResourceURLs.some((pattern) => matchesPath(pattern, action.path));
  const { group, resource, subresource } = action;
  if (!admits(rule.apiGroups, group)) return false;
  if (!subresource) return admits(rule.resources, resource);
  // Only the resource may be a wildcard: `pods/*` matches no real subresource.
  return admits(rule.resources, `${resource}/${subresource}`) || rule.resources.includes(`*/${subresource}`);
}

function admits(values: readonly string[], value: string): boolean {
  return values.includes('*') || values.includes(value);
}

function matchesPath(pattern: string, path: string): boolean {
  return pattern.endsWith('*') ? path.startsWith(pattern.replace(/\*+$/, '')) : pattern === path;
}
