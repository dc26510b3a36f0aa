import { SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import type { Scope } from '@/lib/k8s/scope';
import { SERVICE_ACCOUNT_USER } from '@/lib/k8s/subjects';
import { listed } from '@/lib/k8s/text';
import type { Attribution, AuditUser } from '@/lib/k8s/wire';

const MOST_NAMED = 3;
const UNSEEN_ACCOUNT = 'an unseen ServiceAccount';

/** A ServiceAccount's user name reveals an object and a namespace, so it is shown only to viewers who may list it. */
export function visibleWithin(scope: Scope, attribution: Attribution): Attribution {
  const told = (name: string): string => {
    const home = SERVICE_ACCOUNT_USER.exec(name)?.[1];
    return home === undefined || scope.allows(SERVICE_ACCOUNT, home) ? name : UNSEEN_ACCOUNT;
  };
  const users = attribution.users.map(({ name, as }) => ({
    name: told(name),
    ...(as !== undefined && { as: told(as) }),
  }));
  return { ...attribution, users };
}

/** "alice", "alice as bob", "ServiceAccount ci/deployer". */
function nameOf({ name, as }: AuditUser): string {
  return [name, as ?? []]
    .flat()
    .map((each) => each.replace(SERVICE_ACCOUNT_USER, 'ServiceAccount $1/$2'))
    .join(' as ');
}

/** "alice", or where the log leaves it open, "alice or bob". */
export function namesOf({ users, orEarlier }: Attribution): string {
  const names = users.map(nameOf);
  const shown = names.length > MOST_NAMED ? [...names.slice(0, 2), `one of ${names.length - 2} others`] : names;
  return [...shown, ...(orEarlier ? ['an earlier user'] : [])].join(' or ');
}

/** "alice via kubectl-edit", or as much of that as is known. */
export function writtenBy(managers: readonly string[], audit: Attribution | undefined): string {
  return [audit && namesOf(audit), listed(managers)].filter(Boolean).join(' via ');
}
