import { expect, it } from 'vitest';
import { incidents } from '@/lib/analysis/incidents/findings';
import type { KubeObject } from '@/lib/k8s/identity';
import { clusterOf } from '@/lib/testing/cluster';
import { app, condition, CRASHING, make, node, service, unready, unschedulable, waiting } from './testing/objects';

// The lab's scenarios cover the plain form of each cause. These are the forms that it cannot stage beside the others.

const POD = 'core/Pod/shop/web-0';
const pullError = (answer: string) =>
  waiting('ErrImagePull', `failed to pull and unpack image "shop/app:1": ${answer}`);
const requests = (cpu: string) => ({
  container: { resources: { requests: { cpu } } },
  status: unschedulable('1 node(s) had untolerated taint {a: b}, 2 Insufficient cpu'),
});
const UNANSWERED =
  'Internal error occurred: failed calling webhook "check.example.com": failed to call webhook: Post "https://policy.system.svc:443/?timeout=10s": context deadline exceeded';
const webhook = make('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'policy', {
  webhooks: [
    { name: 'check.example.com', rules: [{}], clientConfig: { service: { namespace: 'system', name: 'policy' } } },
  ],
});
const WEBHOOK = 'admissionregistration.k8s.io/MutatingWebhookConfiguration/_/policy';

const autoscaler = (name: string, message: string) =>
  make('autoscaling/v2', 'HorizontalPodAutoscaler', `shop/${name}`, {
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name } },
    status: { conditions: [condition('ScalingActive', 'False', { reason: 'FailedGetResourceMetric', message })] },
  });
const NO_API =
  'unable to fetch metrics from resource metrics API: the server is currently unable to handle the request';
const metricsApi = [
  make('apiregistration.k8s.io/v1', 'APIService', 'v1beta1.metrics.k8s.io', {
    spec: { service: { namespace: 'system', name: 'metrics' } },
    status: { conditions: [condition('Available', 'False', { reason: 'MissingEndpoints' })] },
  }),
  service('system/metrics'),
];
const autoscaled = ['cart', 'web'].flatMap((name) => [...app(`shop/${name}`), autoscaler(name, NO_API)]);

const CASES: [name: string, objects: (KubeObject | KubeObject[])[], sentence: string, culprit: string][] = [
  [
    'one image in two namespaces',
    ['shop/web', 'zoo/web'].map((path) => app(path, { status: pullError('dial tcp: lookup shop: no such host') })),
    "web has 0 of 2 ready because its pods cannot pull image shop/app:1, whose registry's name does not resolve",
    POD,
  ],
  [
    'a missing pull Secret',
    [app('shop/web', { spec: { imagePullSecrets: [{ name: 'pull' }] }, status: pullError('401 Unauthorized') })],
    'web has 0 of 2 ready because its pods cannot pull image shop/app:1 without Secret pull, which does not exist',
    'core/Secret/shop/pull',
  ],
  [
    'a command that is not in the image',
    [
      app('shop/web', {
        replicas: 1,
        status: unready({
          state: { waiting: { reason: 'CrashLoopBackOff' } },
          lastState: { terminated: { reason: 'StartError', message: 'runc create failed: exec: "serve": not found' } },
        }),
      }),
    ],
    'web has 0 of 1 ready because its pod cannot start container app: exec: "serve": not found',
    POD,
  ],
  [
    'a full cluster',
    [node('node-1'), app('shop/web', requests('500m')), app('shop/worker', requests('2'))],
    'web has 0 of 2 ready because its pods ask for 500m CPU, and no eligible node has that much free',
    POD,
  ],
  [
    "another objection of the scheduler's",
    [app('shop/web', { status: unschedulable("3 node(s) didn't match pod anti-affinity rules") })],
    "web has 0 of 2 ready because its pods fit on no node: 3 node(s) didn't match pod anti-affinity rules",
    POD,
  ],
  [
    'pods that wait for a lost node',
    [
      node('node-1', 'Unknown', { taints: [{ key: 'node.kubernetes.io/unreachable', effect: 'NoSchedule' }] }),
      app('shop/web', { status: unschedulable('1 node(s) had untolerated taint(s)') }),
    ],
    'web has 0 of 2 ready because its pods wait for Node node-1, whose kubelet has stopped reporting',
    'core/Node/_/node-1',
  ],
  [
    'a lost node with no pods',
    [node('node-1', 'Unknown')],
    'Node node-1 is not ready because its kubelet has stopped reporting',
    'core/Node/_/node-1',
  ],
  [
    'a claim that does not exist',
    [
      app('shop/web', {
        spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] },
        status: unschedulable('persistentvolumeclaim "data" not found'),
      }),
    ],
    'web has 0 of 2 ready because its pods need PersistentVolumeClaim data, which does not exist',
    'core/PersistentVolumeClaim/shop/data',
  ],
  [
    'a ServiceAccount that does not exist',
    [
      app('shop/web', {
        spec: { serviceAccountName: 'web' },
        refusal: 'pods "web-" is forbidden: error looking up service account shop/web: serviceaccount "web" not found',
      }),
    ],
    'web has 0 of 2 ready because it needs ServiceAccount web, which does not exist',
    'core/ServiceAccount/shop/web',
  ],
  [
    'a quota on CPU that cannot be seen',
    [
      app('shop/web', {
        refusal:
          'pods "web-x" is forbidden: exceeded quota: compute, requested: limits.cpu=1, used: limits.cpu=1500m, limited: limits.cpu=2',
      }),
    ],
    'web has 0 of 2 ready because ResourceQuota compute has no room for another pod: 1500m of 2 limits.cpu in use (a pod needs 1)',
    'apps/Deployment/shop/web',
  ],
  [
    'a webhook that says no',
    [
      webhook,
      service('system/policy'),
      app('system/policy'),
      app('shop/web', { refusal: 'admission webhook "check.example.com" denied the request:\n  unsigned image' }),
    ],
    'web has 0 of 2 ready because webhook check.example.com refuses its pods: unsigned image',
    WEBHOOK,
  ],
  [
    'a webhook whose server crashes',
    [
      webhook,
      service('system/policy'),
      app('system/policy', { status: CRASHING }),
      app('shop/web', { refusal: UNANSWERED }),
    ],
    'policy has 0 of 2 ready because its pods keep crashing: container app exits with code 1',
    'core/Pod/system/policy-0',
  ],
  [
    'a webhook that keeps its own pods out',
    [
      webhook,
      service('system/policy'),
      ...['system/policy', 'shop/web'].map((path) => app(path, { refusal: UNANSWERED })),
    ],
    'web has 0 of 2 ready because its pods must pass webhook check.example.com, which does not answer: context deadline exceeded',
    WEBHOOK,
  ],
  [
    'a webhook whose server was removed',
    [webhook, service('system/policy'), app('shop/web', { refusal: UNANSWERED })],
    'web has 0 of 2 ready because its pods must pass webhook check.example.com, whose Service policy selects no pods',
    'core/Service/system/policy',
  ],
  [
    'a metrics server that was scaled to zero',
    [autoscaled, metricsApi, app('system/metrics', { replicas: 0 })],
    'Autoscaler cart cannot scale because it reads the metrics API metrics.k8s.io, whose Service metrics has no pods: its workload is scaled to zero',
    'core/Service/system/metrics',
  ],
  [
    'a metrics server that crashes',
    [autoscaled, metricsApi, app('system/metrics', { status: CRASHING })],
    'metrics has 0 of 2 ready because its pods keep crashing: container app exits with code 1',
    'core/Pod/system/metrics-0',
  ],
  [
    'an autoscaler without a request to measure against',
    [
      app('shop/web'),
      autoscaler('web', 'failed to get cpu utilization: missing request for cpu in container app of Pod web-0'),
    ],
    'Autoscaler web cannot scale because container app of Deployment web has no cpu request to measure its use against',
    'apps/Deployment/shop/web',
  ],
  [
    'an autoscaler whose pods crash',
    [app('shop/web', { status: CRASHING }), autoscaler('web', 'did not receive metrics for targeted pods')],
    'web has 0 of 2 ready because its pods keep crashing: container app exits with code 1',
    POD,
  ],
];

it.each(CASES)('%s is one incident', (_, objects, sentence, culprit) => {
  const found = incidents(clusterOf(objects.flat()).read());
  expect(found.map((incident) => [incident.sentence, incident.culprit])).toEqual([[sentence, culprit]]);
  expect(incidents(clusterOf(objects.flat().reverse()).read())).toEqual(found);
});
