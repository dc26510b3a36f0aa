import type { Field } from '@/lib/k8s/field';
import { kindKey } from '@/lib/k8s/identity';
import { API_SERVICE, CRD, DAEMON_SET, DEPLOYMENT, POD, SERVICE, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { dotted, row, section } from '@/lib/kinds/card-text';
import { awaitingController, conditionIs, conditionOf, conditionHealth } from '@/lib/kinds/conditions';
import type { KindDefinition } from '@/lib/kinds/definition';
import type { Facts } from '@/lib/kinds/facts';
import { promisesStatus } from '@/lib/kinds/generic-health/status-promise';
import type { Health } from '@/lib/kinds/health';
import { checkBackendPort } from '@/lib/kinds/networking/backend-ports';
import { printerColumnsOf } from '@/lib/kinds/printer-columns';
import { referenced } from '@/lib/kinds/targets';

/** An APIService is usually applied together with its server, which needs time to pull an image and start. */
const START_UP_MS = 120_000;

function healthOfDefinition(object: Field): Health {
  const terminating = conditionIs(object, 'Terminating', 'True');
  if (terminating) return conditionHealth('terminating', terminating, 'False');
  const rejected = conditionIs(object, 'NamesAccepted', 'False');
  if (rejected) return conditionHealth('degraded', rejected);
  const established = conditionOf(object, 'Established');
  if (established === undefined) return awaitingController(object);
  if (established.status !== 'True') return conditionHealth('progressing', established);
  // A non-structural schema disables some features, but the kind is still served.
  const detail = conditionIs(object, 'NonStructuralSchema', 'True')?.message;
  return { ...conditionHealth('converged', established), detail };
}

function versionsOf(object: Field): Field[] {
  return object.get('spec', 'versions').items('name');
}

function definitionFacts(object: Field): Facts {
  const containersIn = (version: Field): Field =>
    version.get(
      'schema',
      'openAPIV3Schema',
      ...['spec', 'template', 'spec', 'containers'].flatMap((key) => ['properties', key]),
    );
  const names = object.get('spec', 'names');
  return {
    defines: {
      kind: kindKey(object.get('spec', 'group').string ?? '', names.get('kind').string ?? ''),
      names: [names.get('plural').string ?? [], names.get('shortNames').strings].flat(),
    },
    categories: names.get('categories').strings,
    printerColumns: printerColumnsOf(object),
    definesWorkload: versionsOf(object).some((version) => containersIn(version).exists) || undefined,
    promisesStatus: promisesStatus(object) || undefined,
  };
}

export const customResourceDefinition: KindDefinition = {
  key: CRD,
  category: 'observability',
  namespaced: false,
  shortNames: ['crd', 'crds'],
  isHub: () => true,
  relationships: [
    {
      type: 'defines',
      to: [],
      declaredBy: '`spec.group` and `spec.names.kind`',
      declared: (object) => {
        const [group, kind] = [object.get('spec', 'group'), object.get('spec', 'names', 'kind')];
        if (group.string === undefined || kind.string === undefined) return [];
        return [{ kind: kindKey(group.string, kind.string), namespace: null, selector: [], field: kind.path }];
      },
    },
    {
      type: 'operated-by',
      to: [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, POD],
      declaredBy: 'Who writes the objects of its kind, Leases and RBAC (inferred)',
      computed: 'operators',
    },
    {
      type: 'uses',
      to: [SERVICE],
      declaredBy: '`spec.conversion.webhook`',
      declared: (object) => {
        const conversion = object.get('spec', 'conversion');
        const clients = [conversion.get('webhook', 'clientConfig'), conversion.get('webhookClientConfig')];
        // With one version there is nothing to convert, and the webhook is never called.
        const idle = versionsOf(object).length < 2 && { optional: true as const };
        return clients.flatMap((client) =>
          referenced(client.get('service'), SERVICE, null, { note: 'conversion webhook', ...idle }),
        );
      },
    },
  ],
  health: healthOfDefinition,
  describe: (object) => {
    const served = versionsOf(object).filter((version) => version.get('served').isTrue);
    return dotted(
      object.get('spec', 'names', 'kind').string,
      served.map((version) => version.get('name').string).join(', '),
    );
  },
  facts: definitionFacts,
  details: (subject, ctx) =>
    section(
      'Versions',
      versionsOf(ctx.body(subject.id)).flatMap((version) =>
        row(
          version.get('name').string ?? '?',
          dotted(
            version.get('served').isTrue ? 'served' : 'not served',
            version.get('storage').isTrue && 'stored',
            version.get('deprecated').isTrue && 'deprecated',
          ),
        ),
      ),
    ),
};

export const apiService: KindDefinition = {
  key: API_SERVICE,
  category: 'observability',
  namespaced: false,
  isHub: () => true,
  relationships: [
    {
      type: 'uses',
      to: [SERVICE],
      declaredBy: '`spec.service`',
      declared: (object) => referenced(object.get('spec', 'service'), SERVICE, null, { note: 'serves the API' }),
    },
  ],
  health: (object) => {
    const available = conditionOf(object, 'Available');
    if (available === undefined) return awaitingController(object);
    return conditionHealth(
      ({ True: 'converged', False: 'degraded', Unknown: 'unknown' } as const)[available.status],
      available,
    );
  },
  healthInContext: ({ health, createdAt }, ctx) =>
    health.state === 'degraded' && createdAt !== undefined && !ctx.reached(createdAt + START_UP_MS)
      ? { ...health, state: 'progressing' }
      : undefined,
  check: (subject, ctx) =>
    subject.references.flatMap((reference) =>
      'id' in reference
        ? checkBackendPort(subject, reference.id, ctx.body(subject.id).get('spec', 'service', 'port'), ctx)
        : [],
    ),
  describe: (object) => {
    const name = object.get('spec', 'service', 'name').string;
    return name === undefined ? 'Served by the API server' : `Served by ${name}`;
  },
};
