import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import type { Rule } from '@/lib/k8s/rbac-rule';
import { MASTERS } from '@/lib/k8s/subjects';
import type { Grant, Unseen } from './bindings';
import { incompleteness, OTHER_AUTHORIZERS } from './caveats';
import { effectiveRule } from './effective-rule';
import { isStockObject } from './kubernetes-own';
import { permissionsOf, type Permission } from './permissions';

/** A role is listed once, however many namespaces it is bound in. */
export type HeldRole = {
  role: ObjectId;
  /** The implicit group that the bindings name. */
  through?: ObjectId;
  /** Kubernetes grants this role to every such identity by default. */
  stock: boolean;
  via: Omit<Grant, 'role'>[];
  rules: Rule[];
};

export type IdentityReport = {
  subject: ObjectId;
  roles: HeldRole[];
  bypassesRbac: boolean;
  unseen: Unseen;
  warnings: string[];
  note: string;
};

/** "What can this identity do", for the page, the route and the command. */
export function identityReport(db: ClusterView, id: ObjectId): IdentityReport {
  const { subject, permissions, bypassesRbac, unseen } = permissionsOf(db, id);
  const alike = groupBy(permissions, ({ role, through, namespace }) => JSON.stringify([role, through, !namespace]));
  const roles = [...alike.values()].map((group) => heldRole(db, group));
  const warnings = [...doubtsAbout(db, subject), incompleteness(unseen)].filter((each) => each !== undefined);
  return { subject, roles, bypassesRbac, unseen, warnings, note: OTHER_AUTHORIZERS };
}

export function doubtsAbout(db: ClusterView, subject: ObjectId): string[] {
  const { kindKey, kind, namespace, name } = parseId(subject);
  if (db.presence(subject) === 'missing')
    return [`ServiceAccount ${namespace ?? ''}/${name} does not exist. Whoever creates it gets these rights.`];
  if (kindKey === SERVICE_ACCOUNT || subject === MASTERS) return [];
  return [`${kind === 'User' ? 'A user' : 'A member'} may be in more groups, which only the identity provider knows.`];
}

function heldRole(db: ClusterView, permissions: [Permission, ...Permission[]]): HeldRole {
  const [{ role, through, binding: first, namespace: place }] = permissions;
  const byBinding = groupBy(permissions, ({ binding }) => binding);
  return {
    role,
    through,
    stock: through !== undefined && [...byBinding.keys()].every((binding) => isStockObject(db, binding)),
    via: [...byBinding.values()].map(([{ binding, namespace }]) => ({ binding, namespace })),
    rules: unique(permissions.filter(({ binding }) => binding === first).map(({ rule }) => rule)).flatMap(
      (rule) => effectiveRule(db, rule, place) ?? [],
    ),
  };
}
