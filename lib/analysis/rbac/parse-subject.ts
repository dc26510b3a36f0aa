import { isObjectId, isOfKind, objectId, type ObjectId } from '@/lib/k8s/identity';
import { GROUP, SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import type { Problem } from '@/lib/k8s/source-event';
import { isSubject, subjectOfUser } from '@/lib/k8s/subjects';

/** The identity that `sa/shop/web`, `user/ada`, `group/ops`, a ServiceAccount's user name or a whole id names. */
export function parseSubject(text: string, namespaces: readonly string[]): ObjectId | Problem {
  if (isObjectId(text) && isSubject(text)) return text;
  if (isOfKind(subjectOfUser(text), SERVICE_ACCOUNT)) return subjectOfUser(text);
  const [, word = '', name = ''] = /^([^/]+)\/(.+)$/s.exec(text) ?? [];
  if (/^users?$/i.test(word)) return subjectOfUser(name);
  if (/^groups?$/i.test(word)) return objectId(GROUP, null, name);
  const [, namespace, account] = /^(?:([^/]+)\/)?([^/]+)$/.exec(name) ?? [];
  if (!/^(sa|serviceaccounts?)$/i.test(word) || account === undefined) {
    return { message: `"${text}" does not name an identity.`, fix: 'Give sa/NAMESPACE/NAME, user/NAME or group/NAME.' };
  }
  const home = namespace ?? (namespaces.length === 1 ? namespaces[0] : undefined);
  if (home !== undefined) return objectId(SERVICE_ACCOUNT, home, account);
  return { message: `${text} does not say its namespace.`, fix: `Give sa/NAMESPACE/${account}.` };
}
