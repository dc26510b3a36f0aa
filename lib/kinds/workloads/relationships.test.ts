import { casesIn, fixture, READY } from '@/lib/kinds/testing/fixture';
import { describeRelationships } from '@/lib/kinds/testing/relationship-cases';
import { WORKLOADS_KINDS } from '.';

const POD_SPEC = `{
  nodeName: n1, serviceAccountName: web, priorityClassName: high, runtimeClassName: sandbox,
  imagePullSecrets: [{name: registry}],
  resourceClaims: [{name: a, resourceClaimName: gpu}, {name: b, resourceClaimTemplateName: nic}],
  initContainers: [{name: setup, envFrom: [{configMapRef: {name: env}}]}],
  containers: [{
    name: app,
    args: [--configmap=other/flags],
    env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}, {name: DB_ADDR, value: "db:5432"}],
    volumeMounts: [{name: files, mountPath: /etc/web}]}],
  volumes: [
    {name: files, configMap: {name: files}},
    {name: tls, secret: {secretName: tls}},
    {name: mixed, projected: {sources: [{secret: {name: token, optional: true, items: [{key: jwt, path: t}]}}]}},
    {name: data, persistentVolumeClaim: {claimName: data}},
    {name: scratch, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: fast}}}},
    {name: vault, csi: {driver: vault.example, nodePublishSecretRef: {name: vault}}}]}`;

const BYSTANDERS = `
ConfigMap flags, ConfigMap other/flags: {}
Node n2, ServiceAccount default, PriorityClass sandbox, RuntimeClass high, Secret other/registry, ResourceClaim nic: {}
ResourceClaimTemplate gpu, Secret env, ConfigMap db, Service other/db, Service db, ConfigMap env, ConfigMap tls: {}
ConfigMap token, PersistentVolumeClaim other/data, StorageClass scratch, Secret other/vault, CSIDriver vault: {}
`;

/** Each place where a kind keeps its pod spec. */
const HOLDERS = {
  Pod: 'spec',
  Deployment: 'spec.template.spec',
  ReplicaSet: 'spec.template.spec',
  ReplicationController: 'spec.template.spec',
  StatefulSet: 'spec.template.spec',
  DaemonSet: 'spec.template.spec',
  Job: 'spec.template.spec',
  CronJob: 'spec.jobTemplate.spec.template.spec',
  PodTemplate: 'template.spec',
};

const podSpecs = Object.entries(HOLDERS).flatMap(([kind, path]) => {
  const body = path.split('.').reduceRight((inner, key) => `{${key}: ${inner}}`, POD_SPEC);
  const cases = casesIn(fixture(`${kind} web: ${body}${BYSTANDERS}`), {
    [`${kind} web reads-env Secret db, not ConfigMap db`]: {
      field: 'containers[name=app].env[name=PASSWORD].valueFrom.secretKeyRef.name',
      key: 'password',
      note: 'PASSWORD in app',
    },
    [`${kind} web reads-env ConfigMap env, not Secret env`]: {
      field: 'initContainers[name=setup].envFrom[0].configMapRef.name',
      note: 'every key in setup',
    },
    [`${kind} web mounts ConfigMap files, not ConfigMap env`]: {
      field: 'volumes[name=files].configMap.name',
      note: '/etc/web in app',
    },
    [`${kind} web mounts Secret tls, not ConfigMap tls`]: { field: 'volumes[name=tls].secret.secretName' },
    [`${kind} web mounts Secret token, not ConfigMap token`]: {
      field: 'volumes[name=mixed].projected.sources[0].secret.items[path=t].key',
      key: 'jwt',
      optional: true,
    },
    [`${kind} web mounts PersistentVolumeClaim data, not PersistentVolumeClaim other/data`]: {
      field: 'volumes[name=data].persistentVolumeClaim.claimName',
    },
    [`${kind} web uses StorageClass fast, not StorageClass scratch`]: {
      field: 'volumes[name=scratch].ephemeral.volumeClaimTemplate.spec.storageClassName',
    },
    [`${kind} web uses CSIDriver vault.example, not CSIDriver vault`]: { field: 'volumes[name=vault].csi.driver' },
    [`${kind} web uses Secret vault, not Secret other/vault`]: {
      field: 'volumes[name=vault].csi.nodePublishSecretRef.name',
    },
    [`${kind} web uses Secret registry, not Secret other/registry`]: { field: 'imagePullSecrets[name=registry].name' },
    [`${kind} web runs-as ServiceAccount web, not ServiceAccount default`]: { field: 'serviceAccountName' },
    [`${kind} web runs-on Node n1, not Node n2`]: { field: 'nodeName' },
    [`${kind} web uses PriorityClass high, not RuntimeClass high`]: { field: 'priorityClassName' },
    [`${kind} web uses RuntimeClass sandbox, not PriorityClass sandbox`]: { field: 'runtimeClassName' },
    [`${kind} web uses ResourceClaim gpu, not ResourceClaimTemplate gpu`]: {
      field: 'resourceClaims[name=a].resourceClaimName',
    },
    [`${kind} web uses ResourceClaimTemplate nic, not ResourceClaim nic`]: {
      field: 'resourceClaims[name=b].resourceClaimTemplateName',
    },
    [`${kind} web uses ConfigMap other/flags, not ConfigMap flags`]: {
      field: 'containers[name=app].args[0]',
      inferred: true,
    },
    [`${kind} web calls Service db, not Service other/db`]: {
      field: 'containers[name=app].env[name=DB_ADDR].value',
      inferred: true,
    },
  });
  return cases.map((each) => ({ ...each, match: { ...each.match, field: `${path}.${each.match.field ?? ''}` } }));
});

const pods = fixture(`
Pod web:
  labels: {app: web}
  spec:
    containers: [{name: istio-proxy, env: [{name: CA_ADDR, value: "istiod-canary.istio-system.svc:15012"}]}]
    ephemeralContainers: [{name: debug, envFrom: [{secretRef: {name: tools}}]}]
    volumes: [{name: scratch, ephemeral: {}}]
  status: {resourceClaimStatuses: [{name: gpu, resourceClaimName: web-gpu-x1}]}
Pod other/web: {labels: {app: web}}
PodDisruptionBudget web: {spec: {selector: {matchLabels: {app: web}}}}
StatefulSet db:
  spec:
    serviceName: peers
    volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast}}]
Service istio-system/istiod, Service db, ResourceClaim gpu, StorageClass data, ConfigMap tools: {}
PersistentVolumeClaim scratch, PersistentVolumeClaim data-db-0, PersistentVolumeClaim data-db-replica-0: {}
ServiceAccount default, ServiceAccount web: {}
`);

const autoscalers = fixture(`
HorizontalPodAutoscaler web: {spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
HorizontalPodAutoscaler queue: {spec: {scaleTargetRef: {apiVersion: example.com/v1, kind: Deployment, name: web}, metrics: [{type: External}]}}
VerticalPodAutoscaler web: {spec: {targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}}}
VerticalPodAutoscalerCheckpoint web-app: {spec: {vpaObjectName: web}}
APIService v1beta1.metrics.k8s.io: {spec: {service: {namespace: ops, name: metrics}}}
Service ops/metrics: {spec: {selector: {app: metrics}}}
Deployment ops/metrics, Deployment metrics: {spec: {template: {metadata: {labels: {app: metrics}}}}}
Deployment web, StatefulSet web, APIService v1beta1.external.metrics.k8s.io: {}
`);

const agents = fixture(`
DaemonSet datadog:
  spec: {template: {spec: {containers: [{name: agent, image: "gcr.io/datadoghq/agent:7", env: [{name: DD_SITE, value: datadoghq.eu}]}]}}}
Pod datadog-a: {owner: DaemonSet datadog, spec: {nodeName: n1}, ${READY}}
Pod datadog-b: {owner: DaemonSet datadog, spec: {nodeName: n2}, status: {phase: Failed}}
Deployment logs:
  spec:
    template:
      spec:
        containers: [{image: "fluent/fluent-bit:3", volumeMounts: [{name: settings}]}]
        volumes: [{name: settings, configMap: {name: logs}}]
ConfigMap logs: {data: {main.conf: "[INPUT]\\n  Host web\\n[OUTPUT]\\n  Host loki.ops.svc\\n"}}
Node n1, Node n2, Service web, Service ops/loki: {}
`);

describeRelationships(WORKLOADS_KINDS, [
  ...podSpecs,
  ...casesIn(pods, {
    'Pod web uses Service istio-system/istiod-canary, not Service istio-system/istiod': {
      field: 'spec.containers[name=istio-proxy].env[name=CA_ADDR].value',
      inferred: true,
    },
    'Pod web reads-env Secret tools, not ConfigMap tools': {
      field: 'spec.ephemeralContainers[name=debug].envFrom[0].secretRef.name',
    },
    'Pod web mounts PersistentVolumeClaim web-scratch, not PersistentVolumeClaim scratch': {
      field: 'spec.volumes[name=scratch].ephemeral',
    },
    'Pod web uses ResourceClaim web-gpu-x1, not ResourceClaim gpu': {
      field: 'status.resourceClaimStatuses[name=gpu].resourceClaimName',
    },
    'Pod web runs-as ServiceAccount default, not ServiceAccount web': { field: 'spec.serviceAccountName' },
    'PodDisruptionBudget web governs Pod web, not Pod other/web': { field: 'spec.selector' },
    'StatefulSet db uses Service peers, not Service db': { field: 'spec.serviceName' },
    'StatefulSet db uses StorageClass fast, not StorageClass data': {
      field: 'spec.volumeClaimTemplates[0].spec.storageClassName',
    },
    'StatefulSet db defines PersistentVolumeClaim data-db-0, not PersistentVolumeClaim data-db-replica-0': {
      field: 'spec.volumeClaimTemplates[0]',
    },
  }),
  ...casesIn(autoscalers, {
    'HorizontalPodAutoscaler web scales Deployment web, not StatefulSet web': { field: 'spec.scaleTargetRef.name' },
    'HorizontalPodAutoscaler queue scales example.com/Deployment web, not Deployment web': {
      field: 'spec.scaleTargetRef.name',
    },
    'HorizontalPodAutoscaler web uses Deployment ops/metrics, not Deployment metrics': {
      field: 'spec',
      inferred: true,
    },
    'HorizontalPodAutoscaler queue uses APIService v1beta1.external.metrics.k8s.io, not APIService v1beta1.metrics.k8s.io':
      { field: 'spec.metrics[0].type' },
    'VerticalPodAutoscaler web scales StatefulSet web, not Deployment web': { field: 'spec.targetRef.name' },
    'VerticalPodAutoscalerCheckpoint web-app uses VerticalPodAutoscaler web, not HorizontalPodAutoscaler web': {
      field: 'spec.vpaObjectName',
    },
  }),
  ...casesIn(agents, {
    'DaemonSet datadog runs-on Node n1, not Node n2': { field: 'spec.template' },
    'DaemonSet datadog monitors Node n1, not Node n2': { field: 'spec.template', inferred: true },
    'DaemonSet datadog uses TelemetryBackend datadoghq.eu, not TelemetryBackend datadoghq.com': {
      field: 'spec.template.spec.containers[name=agent].env[name=DD_SITE]',
    },
    'Deployment logs uses Service ops/loki, not Service web': {
      field: 'spec.template.spec.volumes[name=settings].configMap.name',
    },
  }),
]);
