import type { Field } from '@/lib/k8s/field';
import { objectId } from '@/lib/k8s/identity';
import { RESOURCE_QUOTA, SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import { conditionGap, conditionIs } from '@/lib/kinds/conditions';
import type { RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health, Fault } from '@/lib/kinds/health';

/**
 * A new namespace rejects pods briefly, until controllers have created its default ServiceAccount and its quota status.
 */
const NAMESPACE_IS_NEW = /serviceaccount "default" not found|status unknown for quota/;

/** Why the API server refuses a Deployment's or ReplicaSet's pods. */
export function replicaFailure(object: Field): Health | undefined {
  const condition = conditionIs(object, 'ReplicaFailure', 'True');
  if (condition === undefined) return undefined;
  const gaps = [conditionGap(condition, 'False')];
  const { reason = 'FailedCreate', message = '', since } = condition;
  if (reason !== 'FailedCreate') return { state: 'degraded', reason, detail: message, gaps, since };
  const health = refusal(message, object.get('metadata', 'namespace').string ?? null);
  return health && { ...health, gaps, since };
}

/** Like `replicaFailure`, for the controllers that report it only in Events. */
export function creationFailure(workload: Summary, ctx: RuleContext): Health | undefined {
  if (!workload.facts.lacksPods) return undefined;
  const latest = ctx.events(workload).find(({ reason }) => reason === 'FailedCreate' || reason === 'SuccessfulCreate');
  if (latest?.reason !== 'FailedCreate' || latest.message.includes('already exists')) return undefined;
  return refusal(latest.message, workload.namespace);
}

function refusal(message: string, namespace: string | null): Health | undefined {
  if (NAMESPACE_IS_NEW.test(message)) return undefined;
  const refused = (why: string, fault: Fault): Health => ({
    state: 'degraded',
    reason: `FailedCreate: ${why}`,
    detail: message,
    fault,
  });
  const quota = /(?:exceeded|failed) quota: ([^\s,:]+)/.exec(message)?.[1];
  if (quota)
    return refused(`refused by quota ${quota}`, { code: 'quota', via: objectId(RESOURCE_QUOTA, namespace, quota) });
  const level = /violates PodSecurity "([^"]+)"/.exec(message)?.[1];
  if (level) return refused('refused by Pod Security', { code: 'pod-security', culprit: level });
  const deadWebhook = /failed calling (?:admission )?webhook "([^"]+)"/.exec(message)?.[1];
  if (deadWebhook) return refused('a webhook does not answer', { code: 'dead-webhook', culprit: deadWebhook });
  const account = /serviceaccount "([^"]+)" not found/.exec(message)?.[1];
  if (account)
    return refused(`no ServiceAccount ${account}`, {
      code: 'missing-config',
      via: objectId(SERVICE_ACCOUNT, namespace, account),
    });
  const culprit = /(?:admission webhook|ValidatingAdmissionPolicy) ["']([^"']+)["']/.exec(message)?.[1];
  return refused('refused at admission', { code: 'admission', culprit });
}
