// Backup tools strip each object's status. That says nothing of the cluster, so nothing in a backup is stalled.
import type { Field } from '@/lib/k8s/field';
import { CLUSTER_SCOPE, objectId } from '@/lib/k8s/identity';
import * as kinds from '@/lib/k8s/kind-keys';
import { UNOBSERVED } from './conditions';
import type { RuleContext, Summary } from './definition';
import type { Health } from './health';

export const STRIPPED: Health = { state: 'unknown', reason: 'Its status was left out' };

const WORKLOADS = [kinds.DEPLOYMENT, kinds.STATEFUL_SET, kinds.DAEMON_SET];
/** The API server gives each of these a status, if only an empty one. */
const ALWAYS_WITH_STATUS = new Set([
  ...[...WORKLOADS, kinds.REPLICA_SET, kinds.JOB, kinds.CRON_JOB, kinds.POD, kinds.HPA, 'policy/PodDisruptionBudget'],
  ...[kinds.CLAIM, kinds.VOLUME, kinds.NAMESPACE, kinds.NODE, kinds.RESOURCE_QUOTA, kinds.CRD, kinds.API_SERVICE],
  ...[kinds.SERVICE, 'networking.k8s.io/Ingress'],
]);

/** Overrides the health of an object whose status was stripped, which would otherwise wait for its controller. */
export function withoutStatus(object: Field, kind: string, health: Health): Health {
  const isStripped = !object.get('status').exists && object.get('metadata', 'creationTimestamp').exists;
  const isAwaited = health.state === 'progressing' || health.state === 'unknown';
  return isStripped && isAwaited && ALWAYS_WITH_STATUS.has(kind) ? STRIPPED : health;
}

/**
 * A custom resource may really have no status. It is from a backup if its Namespace or a workload there was stripped
 * too.
 */
export function isFromBackup({ namespace }: Summary, health: Health, ctx: RuleContext): boolean {
  if (health.reason !== UNOBSERVED) return false;
  const home = ctx.get(objectId(kinds.NAMESPACE, null, namespace ?? CLUSTER_SCOPE));
  const neighbours = [...(home ? [home] : []), ...WORKLOADS.flatMap((kind) => ctx.list(kind, namespace).slice(0, 1))];
  return neighbours.some((each) => each.health.reason === STRIPPED.reason);
}
