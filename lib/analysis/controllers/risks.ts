import type { Permission } from '@/lib/analysis/rbac/permissions';
import { ruleAllows, ruleAllowsSomeName, WRITE_VERBS, type ResourceAction } from '@/lib/k8s/rbac-rule';
import type { ControllerReach } from './types';

const RBAC = 'rbac.authorization.k8s.io';

type Risk = { risk: string; isIn: (permission: Permission) => boolean };

function actions(verbs: string[], group: string, resources: string[]): ResourceAction[] {
  return verbs.flatMap((verb) => resources.map((resource) => ({ verb, group, resource })));
}

function anywhere(risk: string, among: ResourceAction[]): Risk {
  return { risk, isIn: ({ rule }) => among.some((action) => ruleAllowsSomeName(rule, action)) };
}

function everywhere(risk: string, among: ResourceAction[]): Risk {
  return {
    risk,
    isIn: ({ rule, namespace }) => namespace === null && among.some((action) => ruleAllows(rule, action)),
  };
}

const RISKS: Risk[] = [
  {
    risk: 'write resources that a wildcard stands for',
    isIn: ({ rule }) =>
      [...rule.apiGroups, ...rule.resources].includes('*') && rule.verbs.some((verb) => isWriting(verb)),
  },
  anywhere('escalate roles', actions(['escalate'], RBAC, ['roles', 'clusterroles'])),
  anywhere('bind roles that it does not hold', actions(['bind'], RBAC, ['roles', 'clusterroles'])),
  anywhere('impersonate others', actions(['impersonate'], '', ['users', 'groups', 'serviceaccounts'])),
  everywhere('read Secrets in every namespace', actions(['get', 'list', 'watch'], '', ['secrets'])),
  everywhere('create pods in every namespace', actions(['create'], '', ['pods'])),
  {
    risk: 'use any verb on some resources',
    isIn: ({ rule }) => rule.verbs.includes('*') && rule.resources.length > 0 && !rule.resources.includes('*'),
  },
];

export function isWriting(verb: string): boolean {
  return verb === '*' || WRITE_VERBS.includes(verb);
}

/** The wildcard and escalating rights among these, each with the first binding that gives it. */
export function risksIn(permissions: readonly Permission[]): ControllerReach['risks'] {
  const total = permissions.find(
    ({ rule, namespace }) =>
      namespace === null &&
      rule.resourceNames.length === 0 &&
      [rule.verbs, rule.apiGroups, rule.resources].every((list) => list.includes('*')),
  );
  if (total) return [{ risk: 'do anything to any resource', binding: total.binding }];
  return RISKS.flatMap(({ risk, isIn }) => {
    const binding = permissions.find(isIn)?.binding;
    return binding === undefined ? [] : [{ risk, binding }];
  });
}
