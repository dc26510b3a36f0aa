import type { Identity } from '@/lib/api/account';
import { HttpError } from '@/lib/api/http-error';
import { CLUSTER_SCOPE } from '@/lib/k8s/identity';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import { counted, listed } from '@/lib/k8s/text';
import type { OpenCluster } from '@/server/engine/open-cluster';
import type { Admission } from '@/server/engine/viewers/rights';
import { statusOf } from '@/server/sources/cluster/connect/errors';
import type { RouteContext } from './route';

/** The scope that the cluster's RBAC gives a viewer. When in doubt, the request is refused with the reason. */
export async function admit(
  { engine, viewers }: OpenCluster,
  identity: Identity,
  left: AbortSignal,
): Promise<Admission> {
  const { name } = engine.source.info;
  if (viewers === undefined) throw new HttpError(503, 'rights-unknown', `${name} cannot be asked what you may see.`);
  const standing = await viewers.visit(identity, left);
  if ('scope' in standing) return standing;
  if (standing.refused === 'unanswered') {
    throw new HttpError(503, 'rights-unknown', `Nothing is shown, since ${whyUnanswered(name, standing.cause)}`);
  }
  if (!engine.isReady) {
    throw new HttpError(503, 'rights-pending', `${name} is still being read.`);
  }
  const groups =
    identity.groups.length > 0
      ? ` (in ${counted(identity.groups.length, 'group')}: ${listed(identity.groups, 10)})`
      : '';
  throw new HttpError(
    403,
    'nothing-allowed',
    `The user ${identity.user}${groups} may list nothing that Driftmap reads in ${name}. ` +
      'Ask an administrator to bind a role, such as view, in your namespace.',
  );
}

/** The demo holds no real data, so every signed-in viewer sees all of it. It is shared, so writes are refused. */
export function admitToDemo(operation: string): Scope {
  if (operation === 'accept')
    throw new HttpError(403, 'forbidden', 'All viewers share the demo, so nothing can be accepted in it.');
  if (operation !== 'save-baseline') return EVERYTHING;
  throw new HttpError(403, 'forbidden', 'All viewers share the demo, so no baseline can be saved in it.');
}

/**
 * Refuses a namespace outside the scope, since an empty page would look healthy. The refusal does not reveal whether it
 * exists.
 */
export function requireInView({ scope, db }: RouteContext, namespace: string | undefined): void {
  if (scope === EVERYTHING || namespace === undefined || namespace === CLUSTER_SCOPE) return;
  const lists = db.topology.coverage().filter(({ resource }) => resource?.namespaced);
  if (scope.namespaces?.includes(namespace) || lists.some(({ kind }) => scope.allows(kind, namespace))) return;
  const message = `You may list nothing in a namespace called ${namespace}. Choose another, or ask for a role in it.`;
  throw new HttpError(403, 'outside-view', message);
}

/** The full cause goes only to the log, since it may quote a credential plugin. */
function whyUnanswered(cluster: string, cause: unknown): string {
  return statusOf(cause) === 403
    ? `Driftmap may not ask ${cluster} what you may see. Its operator must grant it create on subjectaccessreviews.`
    : `${cluster} does not answer when asked what you may see. Driftmap keeps trying, and its log has the cause.`;
}
