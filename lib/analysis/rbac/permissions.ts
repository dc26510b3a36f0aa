import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { USER } from '@/lib/k8s/kind-keys';
import { ruleAllows, type Action, type Rule } from '@/lib/k8s/rbac-rule';
import { implicitGroups, MASTERS, subjectOfUser } from '@/lib/k8s/subjects';
import { grantOf, rulesOf, unseenBehind, type Grant, type Unseen } from './bindings';

/** One rule that an identity holds. `through` is set when the binding names one of the identity's implicit groups. */
export type Permission = Grant & { rule: Rule; through?: ObjectId };

export type Permissions = {
  subject: ObjectId;
  /** The identity's own permissions first, then those of its implicit groups. */
  permissions: Permission[];
  /** `system:masters` may do anything, whatever is bound to it. */
  bypassesRbac: boolean;
  unseen: Unseen;
};

/** All that RBAC gives a ServiceAccount, User or Group. It reads only the bindings that name it or its groups. */
export function permissionsOf(db: ClusterView, subjectId: ObjectId): Permissions {
  const { kindKey, name } = parseId(subjectId);
  const subject = kindKey === USER ? subjectOfUser(name) : subjectId;
  const grantsTo = (id: ObjectId): Grant[] => db.topology.referrers(id).flatMap((each) => grantOf(each) ?? []);
  const grants = [
    ...grantsTo(subject),
    ...implicitGroups(subject).flatMap((through) => grantsTo(through).map((grant) => ({ ...grant, through }))),
  ];
  const permissions = grants.flatMap((grant) =>
    rulesOf(db, grant.role).flatMap((rule) => {
      if (grant.namespace === null) return [{ ...grant, rule }];
      // A URL is in no namespace, so a RoleBinding cannot grant one.
      return rule.resources.length > 0 ? [{ ...grant, rule: { ...rule, nonResourceURLs: [] } }] : [];
    }),
  );
  return { subject, permissions, bypassesRbac: subject === MASTERS, unseen: unseenBehind(db, grants, [null]) };
}

/** Whether the permissions allow one request. A null namespace means all namespaces, or a cluster-scoped resource. */
export function allows({ permissions, bypassesRbac }: Permissions, action: Action, namespace: string | null): boolean {
  const holdsThere = (permission: Permission): boolean => [null, namespace].includes(permission.namespace);
  return bypassesRbac || permissions.some((each) => holdsThere(each) && ruleAllows(each.rule, action));
}
