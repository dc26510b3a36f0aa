import { casesIn, fixture } from '@/lib/kinds/testing/fixture';
import { describeRelationships } from '@/lib/kinds/testing/relationship-cases';
import { OBSERVABILITY_KINDS } from '.';

const extensions = fixture(`
CustomResourceDefinition widgets.example.com:
  spec:
    group: example.com
    names: {kind: Widget}
    versions: [{name: v1}, {name: v2}]
    conversion: {webhook: {clientConfig: {service: {name: api, namespace: other}}}}
Deployment example-operator: {}
Deployment example-ui: {}
APIService v1.example.net: {spec: {service: {name: api, namespace: other}}}
FlowSchema batch: {spec: {priorityLevelConfiguration: {name: low}}}
Telemetry istio-system/all, Namespace mesh-member: {}
Telemetry web: {spec: {selector: {matchLabels: {app: web}}}}
Pod web, Pod other/web: {labels: {app: web}}
example.com/Widget one, example.org/Widget one, Service api, Service other/api: {}
PriorityLevelConfiguration low, PriorityLevelConfiguration batch: {}
`);

const prometheus = fixture(`
Prometheus main:
  spec:
    serviceMonitorSelector: {matchLabels: {team: shop}}
    ruleSelector: {}
    ruleNamespaceSelector: {}
    serviceAccountName: scraper
    secrets: [login]
    alerting: {alertmanagers: [{name: web, namespace: other}]}
ServiceMonitor web, ServiceMonitor other/web:
  labels: {team: shop}
  spec: {selector: {matchLabels: {app: web}}, endpoints: [{bearerTokenSecret: {name: login, key: token}}]}
PodMonitor web: {spec: {selector: {matchLabels: {app: web}}, namespaceSelector: {matchNames: [other]}}}
Probe web: {spec: {targets: {ingress: {selector: {matchLabels: {app: web}}, namespaceSelector: {any: true}}}}}
Service web, Service other/web, Pod web, Pod other/web, Ingress other/web: {labels: {app: web}}
Ingress web, PrometheusRule other/alerts, Secret login, ConfigMap login, ServiceAccount scraper, ServiceAccount main: {}
`);

describeRelationships(OBSERVABILITY_KINDS, [
  ...casesIn(extensions, {
    'CustomResourceDefinition widgets.example.com defines example.com/Widget one, not example.org/Widget one': {
      field: 'spec.names.kind',
    },
    'CustomResourceDefinition widgets.example.com uses Service other/api, not Service api': {
      field: 'spec.conversion.webhook.clientConfig.service.name',
    },
    'CustomResourceDefinition widgets.example.com operated-by Deployment example-operator, not Deployment example-ui': {
      field: 'spec.names.kind',
      inferred: true,
    },
    'APIService v1.example.net uses Service other/api, not Service api': { field: 'spec.service.name' },
    'FlowSchema batch uses PriorityLevelConfiguration low, not PriorityLevelConfiguration batch': {
      field: 'spec.priorityLevelConfiguration.name',
    },
    'Telemetry istio-system/all governs Namespace mesh-member, not Pod web': { field: 'metadata.namespace' },
    'Telemetry web governs Pod web, not Pod other/web': { field: 'spec.selector.matchLabels' },
  }),
  ...casesIn(prometheus, {
    'Prometheus main uses ServiceMonitor web, not ServiceMonitor other/web': { field: 'spec.serviceMonitorSelector' },
    'Prometheus main uses PrometheusRule other/alerts, not PodMonitor web': { field: 'spec.ruleSelector' },
    'Prometheus main uses Service other/web, not Service web': { field: 'spec.alerting.alertmanagers[0].name' },
    'Prometheus main mounts Secret login, not ConfigMap login': { field: 'spec.secrets[0]' },
    'Prometheus main runs-as ServiceAccount scraper, not ServiceAccount main': { field: 'spec.serviceAccountName' },
    'ServiceMonitor web monitors Service web, not Service other/web': { field: 'spec.selector' },
    'ServiceMonitor web uses Secret login, not ConfigMap login': {
      field: 'spec.endpoints[0].bearerTokenSecret.name',
      key: 'token',
    },
    'PodMonitor web monitors Pod other/web, not Pod web': { field: 'spec.selector' },
    'Probe web monitors Ingress other/web, not Ingress web': { field: 'spec.targets.ingress.selector' },
  }),
]);
