// Faults of the kinds in SREGym's public problem list that show in the Kubernetes API, and some relatives.
import { manifest } from '@/lab/scenarios/manifests';

/**
 * A kubectl command, objects to apply, or a simulated crash of a workload's pods, since the lab runs no containers.
 * NAMESPACE and NODE are placeholders for those of the trial.
 */
export type Step =
  string | { apply: object[] } | { fail: 'web' | 'api' } | { untilRefused: true } | { untilDown: 'api' };

export type Fault = {
  name: string;
  /** Setup steps, run while the application is healthy. */
  before?: Step[];
  /** The change that Driftmap should blame. Without one, the right answer is to name no suspect. */
  change?: Step;
  /** `Kind/name`, and the start of a field where the same object also has harmless changes. */
  object?: string;
  field?: string;
  /** Steps that make the fault visible, such as a pod restart. They run after more harmless changes. */
  trigger?: Step[];
  /** web runs on a Node of its own. */
  hasNode?: true;
};

const POD = '/spec/template/spec';
const APP = `${POD}/containers/0`;
const IN_POD = 'spec.template.spec';
const IN_APP = `${IN_POD}.containers[name=app]`;
const RESTART = 'rollout restart deployment/web';
const KILL = 'delete pods -l app=web --wait=false';
const REFUSED = { untilRefused: true } as const;
const ADMISSION = 'admissionregistration.k8s.io/v1';
const HERE = { matchLabels: { 'kubernetes.io/metadata.name': 'NAMESPACE' } };
const NEW_PODS = { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] };

const set = (object: string, path: string, value: unknown): string =>
  `patch ${object} --type=json -p ${JSON.stringify([{ op: 'add', path, value }])}`;
const drop = (object: string, path: string): string =>
  `patch ${object} --type=json -p [{"op":"remove","path":"${path}"}]`;
const create = (apiVersion: string, kind: string, name: string, rest: object): Step => ({
  apply: [manifest(apiVersion, kind, name, rest)],
});
const quota = (hard: object): Step => create('v1', 'ResourceQuota', 'compute', { spec: { hard } });
const policy = (name: string, app: string, spec: object): Step =>
  create('networking.k8s.io/v1', 'NetworkPolicy', name, { spec: { podSelector: { matchLabels: { app } }, ...spec } });

function inWeb(name: string, path: string, value: unknown, field: string, more: Partial<Fault> = {}): Fault {
  return { name, change: set('deployment/web', path, value), object: 'Deployment/web', field, ...more };
}

const ALONE = { labelSelector: { matchLabels: { app: 'web' } }, topologyKey: 'kubernetes.io/os' };
const CLAIM = {
  spec: { accessModes: ['ReadWriteOnce'], storageClassName: 'fastest', resources: { requests: { storage: '1Gi' } } },
};
const AUTOSCALER = 'autoscale deployment/web --min=2 --max=4 --cpu-percent=90';
const WEBHOOK = {
  name: 'images.policy.example.com',
  clientConfig: { service: { namespace: 'NAMESPACE', name: 'api', port: 80 } },
  rules: [NEW_PODS],
  namespaceSelector: HERE,
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
};
const OWNER_RULE = {
  matchConstraints: { resourceRules: [NEW_PODS], namespaceSelector: HERE },
  validations: [{ expression: "'owner' in object.metadata.labels", message: 'every pod needs an owner label' }],
};
const READER = [
  'create role reader --verb=get,list,watch --resource=configmaps',
  'create rolebinding reader --role=reader --serviceaccount=NAMESPACE:web',
];

export const FAULTS: readonly Fault[] = [
  // Faults in the pod template.
  inWeb('wrong-image', `${APP}/image`, 'registry.example.com/web:does-not-exist', `${IN_APP}.image`),
  inWeb('wrong-registry', `${APP}/image`, 'registry.invalid/web:1.0', `${IN_APP}.image`),
  inWeb('wrong-command', `${APP}/command`, ['false'], `${IN_APP}.command`),
  inWeb(
    'failing-init',
    `${POD}/initContainers`,
    [{ name: 'migrate', image: 'migrate:1', command: ['false'] }],
    `${IN_POD}.initContainers`,
  ),
  inWeb('low-memory-limit', `${APP}/resources`, { limits: { memory: '4Mi' } }, `${IN_APP}.resources`),
  inWeb('liveness-path', `${APP}/livenessProbe/httpGet/path`, '/nope', `${IN_APP}.livenessProbe`),
  inWeb('readiness-path', `${APP}/readinessProbe/httpGet/path`, '/nope', `${IN_APP}.readinessProbe`),
  inWeb('huge-request', `${APP}/resources`, { requests: { cpu: '64' } }, `${IN_APP}.resources`),
  inWeb('absent-node-label', `${POD}/nodeSelector`, { disk: 'quantum' }, `${IN_POD}.nodeSelector`),
  inWeb(
    'anti-affinity',
    `${POD}/affinity`,
    { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [ALONE] } },
    `${IN_POD}.affinity`,
  ),
  inWeb('misspelt-key', `${APP}/env/1/valueFrom/configMapKeyRef/key`, 'mood', `${IN_APP}.env[name=MODE]`),
  inWeb('misspelt-volume', `${POD}/volumes/0/configMap/name`, 'page', `${IN_POD}.volumes`),
  inWeb('absent-account', `${POD}/serviceAccountName`, 'website', `${IN_POD}.serviceAccount`),
  inWeb(
    'absent-claim',
    `${POD}/volumes/0`,
    { name: 'data', persistentVolumeClaim: { claimName: 'data' } },
    `${IN_POD}.volumes`,
  ),
  inWeb('absent-priority', `${POD}/priorityClassName`, 'urgent', `${IN_POD}.priorityClassName`),
  inWeb('wrong-dns-policy', `${POD}/dnsPolicy`, 'Default', `${IN_POD}.dnsPolicy`),
  inWeb('wrong-address', `${APP}/env/0/value`, 'http://api:9090', `${IN_APP}.env[name=API_URL]`),
  inWeb('privileged', `${APP}/securityContext`, { privileged: true }, `${IN_APP}.securityContext`, {
    before: ['label namespace NAMESPACE pod-security.kubernetes.io/enforce=baseline'],
  }),
  inWeb('over-quota', `${APP}/resources/limits/memory`, '8Gi', `${IN_APP}.resources`, {
    before: [quota({ 'limits.memory': '2Gi' })],
  }),
  {
    name: 'scaled-past-quota',
    before: [quota({ pods: '8' })],
    change: 'scale deployment/web --replicas=12',
    object: 'Deployment/web',
    field: 'spec.replicas',
  },
  {
    name: 'request-dropped',
    before: [AUTOSCALER],
    change: drop('deployment/web', `${APP}/resources`),
    object: 'Deployment/web',
    field: `${IN_APP}.resources`,
  },

  // Faults in the pods' dependencies. Most show only when a pod next starts.
  {
    name: 'key-removed',
    change: drop('configmap/settings', '/data/mode'),
    object: 'ConfigMap/settings',
    field: 'data.mode',
    trigger: [RESTART],
  },
  {
    name: 'key-removed-rollout',
    change: drop('configmap/settings', '/data/mode'),
    object: 'ConfigMap/settings',
    field: 'data.mode',
    trigger: ['set image deployment/web app=registry.example.com/web:2.0'],
  },
  {
    name: 'secret-key-removed',
    change: drop('secret/access', '/data/token'),
    object: 'Secret/access',
    field: 'data.token',
    trigger: [KILL],
  },
  { name: 'volume-deleted', change: 'delete configmap/pages', object: 'ConfigMap/pages', trigger: [KILL] },
  { name: 'account-deleted', change: 'delete serviceaccount/web', object: 'ServiceAccount/web', trigger: [RESTART] },
  {
    name: 'bad-setting',
    change: set('configmap/settings', '/data/mode', 'fsat'),
    object: 'ConfigMap/settings',
    field: 'data.mode',
    trigger: [KILL, { fail: 'web' }],
  },
  {
    name: 'bad-file',
    change: set('configmap/pages', '/data/index.html', '{{'),
    object: 'ConfigMap/pages',
    field: 'data',
    trigger: [{ fail: 'web' }],
  },
  {
    name: 'rotated-secret',
    change: set('secret/access', '/data/token', 'bmV3'),
    object: 'Secret/access',
    field: 'data.token',
  },
  {
    name: 'rights-revoked',
    before: READER,
    change: 'delete rolebinding/reader',
    object: 'RoleBinding/reader',
    trigger: [{ fail: 'web' }],
  },
  {
    name: 'absent-class',
    change: create('v1', 'PersistentVolumeClaim', 'data', CLAIM),
    object: 'PersistentVolumeClaim/data',
  },

  // Faults in the traffic to the pods, and in the services that they call.
  {
    name: 'wrong-selector',
    change: set('service/api', '/spec/selector/app', 'apj'),
    object: 'Service/api',
    field: 'spec.selector',
  },
  {
    name: 'relabelled-pods',
    change: set('deployment/api', '/spec/template/metadata/labels/tier', 'backend'),
    object: 'Deployment/api',
    field: 'spec.template.metadata.labels',
  },
  {
    name: 'wrong-target-port',
    change: set('service/api', '/spec/ports/0/targetPort', 'htp'),
    object: 'Service/api',
    field: 'spec.ports',
  },
  {
    name: 'wrong-target-number',
    change: set('service/api', '/spec/ports/0/targetPort', 9999),
    object: 'Service/api',
    field: 'spec.ports',
  },
  {
    name: 'renamed-port',
    change: set('deployment/api', `${APP}/ports/0/name`, 'web'),
    object: 'Deployment/api',
    field: `${IN_APP}.ports`,
  },
  {
    name: 'moved-service-port',
    change: set('service/web', '/spec/ports/0/port', 8000),
    object: 'Service/web',
    field: 'spec.ports',
  },
  {
    name: 'wrong-backend',
    change: set('ingress/web', '/spec/rules/0/http/paths/0/backend/service/name', 'site'),
    object: 'Ingress/web',
    field: 'spec.rules',
  },
  { name: 'service-deleted', change: 'delete service/api', object: 'Service/api', trigger: [{ fail: 'web' }] },
  { name: 'callee-deleted', change: 'delete deployment/api', object: 'Deployment/api' },
  {
    name: 'callee-at-zero',
    change: 'scale deployment/api --replicas=0',
    object: 'Deployment/api',
    field: 'spec.replicas',
    trigger: [{ fail: 'web' }],
  },
  {
    name: 'callee-crashes',
    before: [set('deployment/api', '/spec/strategy/rollingUpdate/maxUnavailable', '100%')],
    change: set('deployment/api', `${APP}/command`, ['false']),
    object: 'Deployment/api',
    field: `${IN_APP}.command`,
    // The caller must not fail until the Service that it calls is down.
    trigger: [{ untilDown: 'api' }, { fail: 'web' }],
  },
  { name: 'ingress-denied', change: policy('deny', 'api', { policyTypes: ['Ingress'] }), object: 'NetworkPolicy/deny' },
  { name: 'egress-denied', change: policy('deny', 'web', { policyTypes: ['Egress'] }), object: 'NetworkPolicy/deny' },
  {
    name: 'allowance-deleted',
    before: [policy('allow', 'api', { ingress: [{}] }), policy('deny', 'api', { policyTypes: ['Ingress'] })],
    change: 'delete networkpolicy/allow',
    object: 'NetworkPolicy/allow',
  },

  // Faults in the policies that apply to the pods, such as quotas.
  { name: 'new-quota', change: quota({ pods: '1' }), object: 'ResourceQuota/compute', trigger: [REFUSED, KILL] },
  {
    name: 'lowered-quota',
    before: [quota({ pods: '20' })],
    change: set('resourcequota/compute', '/spec/hard/pods', '2'),
    object: 'ResourceQuota/compute',
    field: 'spec.hard',
    trigger: [REFUSED, RESTART],
  },
  {
    name: 'limit-range',
    change: create('v1', 'LimitRange', 'small', { spec: { limits: [{ type: 'Container', max: { memory: '64Mi' } }] } }),
    object: 'LimitRange/small',
    trigger: [REFUSED, RESTART],
  },
  {
    name: 'pod-security',
    change: 'label namespace NAMESPACE pod-security.kubernetes.io/enforce=restricted',
    object: 'Namespace/NAMESPACE',
    field: 'metadata.labels["pod-security',
    trigger: [REFUSED, KILL],
  },
  {
    name: 'dead-webhook',
    change: create(ADMISSION, 'ValidatingWebhookConfiguration', 'NAMESPACE', { webhooks: [WEBHOOK] }),
    object: 'ValidatingWebhookConfiguration/NAMESPACE',
    trigger: [REFUSED, RESTART],
  },
  {
    name: 'policy-bound',
    before: [create(ADMISSION, 'ValidatingAdmissionPolicy', 'NAMESPACE', { spec: OWNER_RULE })],
    change: create(ADMISSION, 'ValidatingAdmissionPolicyBinding', 'NAMESPACE', {
      spec: { policyName: 'NAMESPACE', validationActions: ['Deny'] },
    }),
    object: 'ValidatingAdmissionPolicyBinding/NAMESPACE',
    trigger: [REFUSED, KILL],
  },
  {
    name: 'tainted-node',
    hasNode: true,
    change: 'taint node NODE repair=yes:NoSchedule',
    object: 'Node/NODE',
    field: 'spec.taints',
    trigger: [KILL],
  },
  {
    name: 'cordoned-node',
    hasNode: true,
    change: 'cordon NODE',
    object: 'Node/NODE',
    field: 'spec.unschedulable',
    trigger: [RESTART],
  },
  {
    name: 'unlabelled-node',
    hasNode: true,
    change: 'label node NODE pool-',
    object: 'Node/NODE',
    field: 'metadata.labels',
    trigger: [KILL],
  },
  {
    name: 'strict-budget',
    change: 'create poddisruptionbudget web --selector=app=web --max-unavailable=0',
    object: 'PodDisruptionBudget/web',
  },

  // No change is to blame.
  { name: 'crash-by-itself', trigger: [{ fail: 'web' }] },
  { name: 'callee-by-itself', trigger: [{ fail: 'api' }, { fail: 'web' }] },
];

/**
 * Faults that no manifest predicts: they depend on a registry, a program, a webhook's answer or a policy's expression.
 */
export const UNFORESEEABLE = new Set([
  ...[
    'wrong-image',
    'wrong-registry',
    'wrong-command',
    'failing-init',
    'low-memory-limit',
    'liveness-path',
    'readiness-path',
  ],
  ...['bad-setting', 'bad-file', 'rights-revoked', 'callee-crashes', 'dead-webhook', 'policy-bound'],
]);
