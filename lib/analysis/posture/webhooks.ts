import type { Rule, ClusterView } from '@/lib/analysis/health/cluster-view';
import { incidents } from '@/lib/analysis/incidents/findings';
import { Field } from '@/lib/k8s/field';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { WEBHOOK_CONFIGURATIONS } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import { endpointListsOf } from '@/lib/kinds/networking/endpoints';
import { describeResources, serviceOf, webhooksOf } from '@/lib/kinds/security/admission';
import { rulesIn } from '@/lib/kinds/security/admission-scope';
import { selectorOf } from '@/lib/kinds/targets';
import { query } from '@/lib/query/query';

const DEFAULT_PORT = 443;

type Webhook = { configuration: Summary; field: Field; label: string; service?: ObjectId; failsOpen: boolean };

export const webhookFailsOpen: Rule = {
  id: 'webhook-fails-open',
  severity: 'info',
  level: 'posture',
  title: 'Admission webhooks that fail open',
  summary: 'When an admission webhook is down or slow, requests go on without it.',
  help: 'If it enforces a policy, set failurePolicy to Fail, and exempt the namespace that it runs in.',
  find: (db) =>
    activeWebhooks(db)
      .filter(({ failsOpen }) => failsOpen)
      .map(({ configuration, field, label, service }) => ({
        object: configuration.id,
        field: field.get('failurePolicy').path,
        live: 'Ignore',
        related: service === undefined ? undefined : [service],
        message: `${label} fails open: when it does not answer, requests for ${describeResources([field])} go on without it`,
      })),
  caveats: unseenWebhooks,
};

export const webhookWithoutBackend: Rule = {
  id: 'webhook-no-backend',
  severity: 'info',
  level: 'posture',
  title: 'Admission webhooks with no live backend',
  summary: 'Nothing is there to answer an admission webhook, so it checks no request or refuses them all.',
  help: 'Bring back the workload behind its Service, or delete the webhook if it was left behind.',
  find: (db) =>
    activeWebhooks(db).flatMap((webhook) => {
      const { configuration, field, label, service, failsOpen } = webhook;
      const lack = service === undefined ? undefined : lackOf(db, service, field);
      if (service === undefined || lack === undefined || isReported(db, webhook)) return [];
      const { namespace, name } = parseId(service);
      const effect = `requests for ${describeResources([field])} ${failsOpen ? 'go on without it' : 'are refused'}`;
      return {
        object: configuration.id,
        field: field.get('clientConfig', 'service').path,
        related: [service],
        message: `${label} has no live backend, so ${effect}: Service ${namespace ?? ''}/${name} ${lack}`,
      };
    }),
  caveats: unseenWebhooks,
};

function unseenWebhooks({ topology }: ClusterView): string[] {
  return WEBHOOK_CONFIGURATIONS.every((kind) => topology.covers(kind, null))
    ? []
    : ['Not every admission webhook can be seen.'];
}

/** A webhook without rules is never called. */
const activeWebhooks = query(({ topology }: ClusterView): Webhook[] => {
  return WEBHOOK_CONFIGURATIONS.flatMap((kind) => topology.list(kind, null)).flatMap((configuration) => {
    const object = new Field(topology.body(configuration.id));
    const defaultPolicy = object.get('apiVersion').string?.endsWith('/v1beta1') ? 'Ignore' : 'Fail';
    return webhooksOf(object)
      .filter((field) => rulesIn(field).length > 0)
      .map((field) => ({
        configuration,
        field,
        label: `Webhook ${field.get('name').string ?? 'without a name'} of ${configuration.name}`,
        service: serviceOf(field)[0]?.id,
        failsOpen: (field.get('failurePolicy').string ?? defaultPolicy) === 'Ignore',
      }));
  });
});

/** Why the webhook has no backend. Undefined unless that is proven. */
function lackOf(db: ClusterView, id: ObjectId, webhook: Field): string | undefined {
  const service = db.topology.get(id);
  if (service === undefined) return db.presence(id) === 'missing' ? 'does not exist' : undefined;
  if (new Field(db.topology.body(id)).get('spec', 'type').string === 'ExternalName') return undefined;
  const port = webhook.get('clientConfig', 'service', 'port').number ?? DEFAULT_PORT;
  if (!service.facts.ports?.some((each) => each.port === port)) return `has no port ${port}`;
  const { state } = db.health(id);
  if (!service.applied || state === 'converged' || state === 'unknown') return undefined;
  // A Service that still waits for its load balancer answers inside the cluster all the same.
  const selector = selectorOf(service);
  const backends = [...(selector ? db.topology.targets(selector) : []), ...endpointListsOf(service, db.context())];
  return backends.some(({ facts }) => facts.ready) ? undefined : 'has no ready endpoint';
}

/** Whether another finding covers this webhook: a missing Service or port, or an incident for what it blocks. */
function isReported(db: ClusterView, { configuration: { id }, field, failsOpen }: Webhook): boolean {
  if (db.findingsOf(id).some((each) => each.rule !== 'drift' && each.field?.startsWith(`${field.path}.`))) return true;
  const blocks = incidents(db).some(({ chain }) => chain.indexOf(id) > 0);
  return blocks && !failsOpen;
}
