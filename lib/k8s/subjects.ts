import { objectId, parseId, type ObjectId } from './identity';
import { GROUP, SERVICE_ACCOUNT, USER } from './kind-keys';

export const SERVICE_ACCOUNT_USER = /^system:serviceaccount:([^:/]+):([^:]+)$/;
const SERVICE_ACCOUNTS = 'system:serviceaccounts';

const group = (name: string): ObjectId => objectId(GROUP, null, name);

/** The API server lets this group do anything without asking RBAC. */
export const MASTERS = group('system:masters');

/** The subject behind a user name, as a binding or an audit log spells it: a ServiceAccount or a User. */
export function subjectOfUser(name: string): ObjectId {
  const [, namespace, account] = SERVICE_ACCOUNT_USER.exec(name) ?? [];
  return account === undefined ? objectId(USER, null, name) : objectId(SERVICE_ACCOUNT, namespace, account);
}

/** A ClusterRoleBinding in a file may name a ServiceAccount without a namespace. That identifies no subject. */
export function isSubject(id: ObjectId): boolean {
  const { kindKey, namespace } = parseId(id);
  return kindKey === SERVICE_ACCOUNT ? namespace !== null : kindKey === USER || kindKey === GROUP;
}

/** The groups that authentication adds by itself. A User's other groups are known only to its identity provider. */
export function implicitGroups(subject: ObjectId): ObjectId[] {
  const { kindKey, namespace, name } = parseId(subject);
  const authenticated = group('system:authenticated');
  const unauthenticated = group('system:unauthenticated');
  if (kindKey === SERVICE_ACCOUNT)
    return [group(`${SERVICE_ACCOUNTS}:${namespace ?? ''}`), group(SERVICE_ACCOUNTS), authenticated];
  if (kindKey === USER) return [name === 'system:anonymous' ? unauthenticated : authenticated];
  if (subject === authenticated || subject === unauthenticated) return [];
  return name.startsWith(`${SERVICE_ACCOUNTS}:`) ? [group(SERVICE_ACCOUNTS), authenticated] : [authenticated];
}
