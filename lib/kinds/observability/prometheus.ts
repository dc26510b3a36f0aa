import type { Field } from '@/lib/k8s/field';
import type { KindKey } from '@/lib/k8s/identity';
import { CONFIG_MAP, POD, SECRET, SERVICE } from '@/lib/k8s/kind-keys';
import { labelSelector } from '@/lib/k8s/selector';
import { counted, listed } from '@/lib/k8s/text';
import { dotted, row, section } from '@/lib/kinds/card-text';
import { awaitingController, conditionOf, conditionHealth, countGap, staleStatus } from '@/lib/kinds/conditions';
import { conventionalNames } from '@/lib/kinds/conventions';
import type {
  KindDefinition,
  NamedTarget,
  RuleContext,
  Relationship,
  SelectedTarget,
  Summary,
} from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { INGRESS } from '@/lib/kinds/networking/keys';
import { selectAcross } from '@/lib/kinds/selectors';
import { named, referenced } from '@/lib/kinds/targets';

const GROUP = 'monitoring.coreos.com';
const NOT_AVAILABLE = 'Not every pod is available';

/** A server picks each kind of configuration with `spec.<prefix>Selector` and `spec.<prefix>NamespaceSelector`. */
const PICKED_KINDS = [
  ['serviceMonitor', `${GROUP}/ServiceMonitor`],
  ['podMonitor', `${GROUP}/PodMonitor`],
  ['probe', `${GROUP}/Probe`],
  ['scrapeConfig', `${GROUP}/ScrapeConfig`],
  ['rule', `${GROUP}/PrometheusRule`],
  ['alertmanagerConfig', `${GROUP}/AlertmanagerConfig`],
] as const;

/** A monitor's namespace selector is a list of names or `any`, not a label selector. */
function monitored(holder: Field, kind: KindKey, home: string | null): SelectedTarget[] {
  const field = holder.get('selector');
  if (!field.exists) return [];
  const names = holder.get('namespaceSelector', 'matchNames').strings;
  const namespaces = holder.get('namespaceSelector', 'any').isTrue ? [null] : names.length > 0 ? names : [home];
  return namespaces.map((namespace) => ({ kind, namespace, selector: labelSelector(field), field: field.path }));
}

function monitor(kind: string, shortName: string, target: KindKey, path: string[], endpoints?: string): KindDefinition {
  const endpointsOf = (object: Field): Field[] => (endpoints === undefined ? [] : object.itemsAt('spec', endpoints));
  const portOf = (endpoint: Field): string =>
    String(
      ['port', 'portNumber', 'targetPort'].map((key) => endpoint.get(key).intOrString).find(Boolean) ?? 'every port',
    );
  return {
    key: `${GROUP}/${kind}`,
    category: 'observability',
    namespaced: true,
    shortNames: [shortName],
    role: 'policy',
    relationships: [
      {
        type: 'monitors',
        to: [target],
        declaredBy: `\`${path.join('.')}.selector\` and \`namespaceSelector\``,
        declared: (object, { namespace }) => monitored(object.get(...path), target, namespace),
      },
      ...conventionalNames,
    ],
    describe: (object) => listed(endpointsOf(object).map(portOf)) || object.get('spec', 'prober', 'url').string,
    details: (subject, ctx) =>
      section(
        'Scrapes',
        endpointsOf(ctx.body(subject.id)).flatMap((endpoint) => {
          const interval = endpoint.get('interval').string;
          return row(
            portOf(endpoint),
            dotted(endpoint.get('path').string ?? '/metrics', interval && `every ${interval}`),
          );
        }),
      ),
  };
}

function picked(server: Summary, ctx: RuleContext): NamedTarget[] {
  const spec = ctx.body(server.id).get('spec');
  return PICKED_KINDS.flatMap(([prefix, kind]) => {
    const [objects, namespaces] = [spec.get(`${prefix}Selector`), spec.get(`${prefix}NamespaceSelector`)];
    // An absent selector picks nothing, and an empty one everything.
    const found = objects.exists ? selectAcross(kind, { objects, namespaces }, server.namespace, ctx) : [];
    return found.map(({ id }) => ({ id, field: objects.path }));
  });
}

const SERVER_RELATIONSHIPS: readonly Relationship[] = [
  {
    type: 'uses',
    to: PICKED_KINDS.map(([, kind]) => kind),
    declaredBy: '`spec.serviceMonitorSelector` and its like, with their namespace selectors',
    computed: picked,
  },
  {
    type: 'uses',
    to: [SERVICE],
    declaredBy: '`spec.alerting.alertmanagers`',
    declared: (object, { namespace }) =>
      object
        .itemsAt('spec', 'alerting', 'alertmanagers')
        .flatMap((each) => referenced(each, SERVICE, namespace, { note: 'alerts' })),
  },
  {
    type: 'mounts',
    to: [SECRET, CONFIG_MAP],
    declaredBy: '`spec.secrets` and `spec.configMaps`',
    declared: (object, { namespace }) => [
      ...object.itemsAt('spec', 'secrets').flatMap((name) => named(name, SECRET, namespace)),
      ...object.itemsAt('spec', 'configMaps').flatMap((name) => named(name, CONFIG_MAP, namespace)),
    ],
  },
  ...conventionalNames,
];

function wantedPods(object: Field): number {
  return (object.get('spec', 'replicas').number ?? 1) * (object.get('spec', 'shards').number ?? 1);
}

function healthOfServer(object: Field): Health {
  if (object.get('spec', 'paused').isTrue) return { state: 'suspended', reason: 'Paused' };
  const [available, reconciled] = [conditionOf(object, 'Available'), conditionOf(object, 'Reconciled')];
  const stale = [available, reconciled].find((condition) => condition?.stale);
  const trailing = stale && staleStatus(object, stale.field.get('observedGeneration'));
  if (trailing) return trailing;
  if (reconciled?.status === 'False') return conditionHealth('degraded', reconciled);
  const wanted = wantedPods(object);
  if (wanted === 0) return { state: 'converged' };
  const gaps = ['availableReplicas', 'updatedReplicas'].flatMap((key) =>
    countGap('spec.replicas', wanted, object.get('status', key)),
  );
  if (available === undefined) {
    if (!object.get('status', 'availableReplicas').exists) return awaitingController(object);
    return gaps.length === 0 ? { state: 'converged' } : { state: 'progressing', reason: NOT_AVAILABLE, gaps };
  }
  if (available.status === 'True') return conditionHealth('converged', available);
  // The operator sets Available to "Degraded" while only some pods are ready, and to False when none is.
  const { reason = NOT_AVAILABLE, message, since } = available;
  return { state: available.status === 'False' ? 'degraded' : 'progressing', reason, detail: message, since, gaps };
}

/** A server that is starting has no ready pods either. Its StatefulSets' health distinguishes that from a failure. */
function healthInContextOfServer({ health, id }: Summary, ctx: RuleContext): Health | undefined {
  if (health.state !== 'degraded' || conditionOf(ctx.body(id), 'Reconciled')?.status === 'False') return undefined;
  const states = ctx.descendants().map((each) => each.health.state);
  return states.includes('progressing') && !states.includes('degraded')
    ? { ...health, state: 'progressing' }
    : undefined;
}

function server(kind: string, shortName: string): KindDefinition {
  return {
    key: `${GROUP}/${kind}`,
    category: 'observability',
    namespaced: true,
    shortNames: [shortName],
    role: 'workload',
    relationships: SERVER_RELATIONSHIPS,
    health: healthOfServer,
    healthInContext: healthInContextOfServer,
    describe: (object) =>
      dotted(
        `${object.get('status', 'availableReplicas').number ?? 0}/${wantedPods(object)} available`,
        object.get('spec', 'version').string,
      ),
  };
}

function configuration(kind: string, shortName: string, describe: (object: Field) => string): KindDefinition {
  const key = `${GROUP}/${kind}`;
  return {
    key,
    category: 'observability',
    namespaced: true,
    shortNames: [shortName],
    relationships: conventionalNames,
    describe,
  };
}

function describeDiscovery(object: Field): string {
  const methods = object.get('spec').keys.flatMap((key) => /^(static|\w+(?=SD))(?:SD)?Configs$/.exec(key)?.[1] ?? []);
  return `Targets: ${listed(methods) || 'none'}`;
}

function describeRules(object: Field): string {
  const groups = object.itemsAt('spec', 'groups');
  return counted(groups.flatMap((group) => group.itemsAt('rules')).length, 'rule');
}

export const PROMETHEUS_KINDS: readonly KindDefinition[] = [
  server('Prometheus', 'prom'),
  server('PrometheusAgent', 'promagent'),
  server('Alertmanager', 'am'),
  server('ThanosRuler', 'ruler'),
  monitor('ServiceMonitor', 'smon', SERVICE, ['spec'], 'endpoints'),
  monitor('PodMonitor', 'pmon', POD, ['spec'], 'podMetricsEndpoints'),
  monitor('Probe', 'prb', INGRESS, ['spec', 'targets', 'ingress']),
  configuration('ScrapeConfig', 'scfg', describeDiscovery),
  configuration('AlertmanagerConfig', 'amcfg', (object) =>
    counted(object.itemsAt('spec', 'receivers').length, 'receiver'),
  ),
  configuration('PrometheusRule', 'promrule', describeRules),
];
