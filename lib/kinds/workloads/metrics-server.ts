import type { Field } from '@/lib/k8s/field';
import { isOfKind, objectId, type ObjectId } from '@/lib/k8s/identity';
import { API_SERVICE, DEPLOYMENT } from '@/lib/k8s/kind-keys';
import { matches } from '@/lib/k8s/selector';
import type { NamedTarget, RuleContext, Relationship, Summary } from '@/lib/kinds/definition';
import { selectorOf } from '@/lib/kinds/targets';

const RESOURCE_METRICS = objectId(API_SERVICE, null, 'v1beta1.metrics.k8s.io');
const CUSTOM_METRICS = ['v1beta1', 'v1beta2'].map((version) =>
  objectId(API_SERVICE, null, `${version}.custom.metrics.k8s.io`),
);

const APIS_BY_METRIC_TYPE = new Map([
  ['Resource', [RESOURCE_METRICS]],
  ['ContainerResource', [RESOURCE_METRICS]],
  ['Pods', CUSTOM_METRICS],
  ['Object', CUSTOM_METRICS],
  ['External', [objectId(API_SERVICE, null, 'v1beta1.external.metrics.k8s.io')]],
]);

/** An autoscaler that lists no metric goes by CPU, and so does a vertical one. */
function metricsApisOf(autoscaler: Field): NamedTarget[] {
  const metrics = autoscaler.itemsAt('spec', 'metrics');
  const needs = metrics.flatMap((metric) =>
    (APIS_BY_METRIC_TYPE.get(metric.get('type').string ?? '') ?? []).map((id) => ({
      id,
      field: metric.get('type').path,
    })),
  );
  const all = metrics.length > 0 ? needs : [{ id: RESOURCE_METRICS, field: 'spec' }];
  return all.map((need) => ({ ...need, inferred: true, ifPresent: true, note: 'metrics' }));
}

function serversOf(api: ObjectId, ctx: RuleContext): Summary[] {
  const services = ctx.get(api)?.references.flatMap((reference) => ctx.targets(reference)) ?? [];
  const behindService = services
    .flatMap((service) => selectorOf(service) ?? [])
    .flatMap(({ namespace, selector }) =>
      ctx
        .list(DEPLOYMENT, namespace)
        .filter(({ facts }) => facts.templateLabels && matches(selector, facts.templateLabels)),
    );
  if (behindService.length > 0 || api !== RESOURCE_METRICS) return behindService;
  const isMetricsServer = ({ facts }: Summary): boolean =>
    facts.images?.some((image) => image.includes('metrics-server')) ?? false;
  return ctx.list(DEPLOYMENT, 'kube-system').filter(isMetricsServer);
}

/** For autoscalers: the metrics API that they read, and the Metrics Server or adapter behind it. */
export const metricsSources: readonly Relationship[] = [
  { type: 'uses', to: [API_SERVICE], declaredBy: 'the type of each metric (inferred)', declared: metricsApisOf },
  {
    type: 'uses',
    to: [DEPLOYMENT],
    declaredBy: 'that API: the Metrics Server or adapter that serves it (inferred)',
    computed: ({ references }, ctx) =>
      references.flatMap((reference) =>
        'id' in reference && isOfKind(reference.id, API_SERVICE)
          ? serversOf(reference.id, ctx).map(({ id }) => ({
              id,
              field: reference.field,
              inferred: true,
              note: 'metrics',
            }))
          : [],
      ),
  },
];
