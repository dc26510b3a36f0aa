import { describe, expect, it } from 'vitest';
import { clusterOf } from '@/lib/testing/cluster';
import { KNOWN_KINDS } from './catalog';
import { fixture, inspect, READY } from './testing/fixture';
import { pod } from './workloads/pod/pod';

it.each([
  ['{}', 'single run'],
  ['{completions: 5}', 'sequential'],
  ['{completions: 5, parallelism: 2}', 'parallel'],
  ['{parallelism: 3}', 'work queue'],
  ['{completions: 5, parallelism: 5, completionMode: Indexed}', 'indexed'],
])('a Job with %s is named %s', (spec, pattern) => {
  const { summary, details } = inspect(`Job j: {spec: ${spec}}`);
  expect(summary).toContain(pattern);
  expect(details.Job?.Pattern).toBe(pattern);
  expect(inspect(`CronJob c: {spec: {jobTemplate: {spec: ${spec}}}}`).details.Schedule?.Pattern).toBe(pattern);
});

it("tells a pod's init, sidecar and ephemeral containers apart", () => {
  const { details } = inspect(`
Pod p:
  spec:
    initContainers: [{name: setup}, {name: proxy, restartPolicy: Always}]
    containers: [{name: app}]
    ephemeralContainers: [{name: debug}]`);
  expect(Object.keys(details.Containers ?? {})).toEqual([
    'setup (init)',
    'proxy (sidecar)',
    'app',
    'debug (ephemeral)',
  ]);
});

describe('coverage of nodes', () => {
  const cluster = (image: string) => `
DaemonSet agent: {spec: {template: {spec: {nodeSelector: {os: linux}, containers: [{image: "${image}"}]}}}}
Pod a: {owner: DaemonSet agent, spec: {nodeName: covered}, ${READY}}
Pod b: {owner: DaemonSet agent, spec: {nodeName: unready}}
Node covered, Node unready, Node empty: {labels: {os: linux}}
Node tainted: {labels: {os: linux}, spec: {taints: [{key: gpu, effect: NoSchedule}]}}
Node windows: {labels: {os: windows}}`;

  it('tells the nodes that a DaemonSet misses from those that it leaves out', () => {
    expect(inspect(cluster('app:1')).details['Node coverage']).toEqual({
      Covered: '1 of 5 nodes',
      empty: 'Missed: no pod',
      unready: 'Missed: pod b is not ready',
      tainted: 'Left out: has the taint gpu:NoSchedule',
      windows: 'Left out: does not match the node selector',
    });
  });

  it('names every node that an agent collects nothing from', () => {
    expect(inspect(cluster('datadog/agent:7')).details.Datadog).toEqual({
      'Collects from': '1 of 5 nodes',
      'No data from': 'empty, tainted, unready and windows',
    });
  });

  it("implies an agent's backend, and takes no other image for an agent", () => {
    expect(inspect(cluster('datadog/agent:7')).edges).toContain('uses TelemetryBackend datadoghq.com');
    expect(inspect(cluster('datadog/agent:7'), 'TelemetryBackend datadoghq.com')).toMatchObject({
      presence: 'implied',
      state: 'static',
    });
    expect(inspect(cluster('travel/agent:7')).edges).toEqual([
      'owns Pod a',
      'owns Pod b',
      'runs-on Node covered',
      'runs-on Node unready',
    ]);
  });
});

it.each([
  ['spec: {clusterIP: 10.96.0.9, ports: [{port: 80}]}', 'ClusterIP · 80', { 'Cluster address': '10.96.0.9' }],
  ['spec: {clusterIP: None, ports: [{port: 80}]}', 'Headless · 80', { Headless: expect.stringContaining('DNS') }],
  [
    'spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}',
    'NodePort · 80:30080',
    { NodePort: expect.stringContaining('Outside') },
  ],
  [
    'spec: {type: LoadBalancer, ports: [{port: 443}]}, status: {loadBalancer: {ingress: [{ip: 203.0.113.1}]}}',
    'LoadBalancer · 203.0.113.1 · 443',
    { 'External address': '203.0.113.1' },
  ],
  ['spec: {type: ExternalName, externalName: db.example}', 'ExternalName · db.example', { 'Alias of': 'db.example' }],
])('a Service with %s shows its exposure', (body, summary, Exposure) => {
  expect(inspect(`Service web: {${body}}`)).toMatchObject({ summary, details: { Exposure } });
});

describe('the effective security context', () => {
  const { details } = inspect(`
Pod p:
  spec:
    hostPID: true
    securityContext: {runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
    containers:
      - name: app
        securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}
      - {name: tool, securityContext: {runAsUser: 0, privileged: true, allowPrivilegeEscalation: false}}`);

  it('is folded, and the containers are not', () => {
    const db = clusterOf(fixture('Pod p: {spec: {containers: [{name: app}]}}')).read();
    const sections = db.topology.list(pod.key, null).flatMap((each) => pod.details?.(each, db.context(each)));
    expect(sections.map((each) => [each?.title, each?.folded])).toEqual([
      ['Containers', undefined],
      ['Security context of app', true],
    ]);
  });

  it("inherits the pod's settings", () => {
    expect(details['Security context of app']).toEqual({
      User: '1000',
      Group: "the image's",
      Privileged: 'no',
      'Privilege escalation': 'blocked',
      'Root filesystem': 'read-only',
      Capabilities: 'NET_BIND_SERVICE',
      Seccomp: 'RuntimeDefault',
      'Host namespaces': 'hostPID',
    });
  });

  it("puts the container's own first, and privilege above all", () => {
    expect(details['Security context of tool']).toMatchObject({
      User: '0 (root)',
      'Privilege escalation': 'allowed',
      Capabilities: 'all',
      Seccomp: 'Unconfined',
    });
  });
});

it('shows used against hard on a quota and on its Namespace', () => {
  const hard = '{requests.cpu: "2", limits.memory: 4Gi, pods: "10", services.nodeports: "0"}';
  const cluster = `
ResourceQuota team, ResourceQuota other/elsewhere:
  spec: {hard: ${hard}}
  status: {hard: ${hard}, used: {requests.cpu: 500m, limits.memory: 4096Mi, pods: "3", services.nodeports: "0"}}
Namespace shop: {}`;
  const usage = {
    'requests.cpu': '500m of 2',
    'limits.memory': '4Gi of 4Gi (full)',
    pods: '3 of 10',
    'services.nodeports': '0 of 0',
  };
  expect(inspect(cluster)).toMatchObject({
    state: 'converged',
    summary: 'limits.memory 4Gi of 4Gi',
    details: { 'Used against hard': usage },
  });
  expect(inspect(cluster, 'Namespace shop').details).toEqual({
    'Pod Security': expect.anything(),
    'Quota team': usage,
  });
});

it("shows a Namespace's Pod Security level, and claims none without a label", () => {
  const labels =
    '{pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.30, pod-security.kubernetes.io/warn: restricted}';
  expect(inspect(`Namespace shop: {labels: ${labels}}`)).toMatchObject({
    summary: 'Pod Security: baseline',
    details: {
      'Pod Security': { Enforce: 'baseline (v1.30)', Audit: "the cluster's default", Warn: 'restricted (latest)' },
    },
  });
  expect(inspect('Namespace shop: {}').summary).toBe('Pod Security: cluster default');
});

it('shows the control plane from its pods and Leases', () => {
  const { details } = inspect(`
Namespace kube-system: {}
Pod kube-system/etcd-n1: {labels: {component: etcd}, ${READY}}
Lease kube-system/kube-scheduler: {spec: {holderIdentity: n1_x, renewTime: "2026-01-01T11:59:58Z"}}
Lease kube-system/kube-controller-manager: {spec: {holderIdentity: n1_x, renewTime: "2026-01-01T11:00:00Z"}}`);
  expect(details['Control plane']).toEqual({
    etcd: '1/1 pod ready',
    'kube-controller-manager': 'nobody holds its lease',
    'kube-scheduler': 'lease held by n1',
  });
});

describe('summaries', () => {
  it.each([
    ['ConfigMap c: {data: {a: x}, binaryData: {b: eA==}}', '2 keys'],
    ['Secret s: {type: kubernetes.io/tls, data: {tls.crt: x}}', 'tls · 1 key'],
    ['Ingress i: {spec: {rules: [{host: shop.example}], tls: [{}]}}', 'shop.example · TLS'],
    ['NetworkPolicy n: {spec: {policyTypes: [Ingress, Egress], egress: [{}]}}', 'allows no ingress · 1 egress rule'],
    ['Sidecar s: {spec: {workloadSelector: {labels: {app: web}}}}', 'For app=web'],
    ['Telemetry t: {}', 'For the whole namespace'],
    [
      'PersistentVolumeClaim c: {spec: {accessModes: [ReadOnlyMany], storageClassName: fast, resources: {requests: {storage: 1Gi}}}}',
      '1Gi · ROX · fast',
    ],
    [
      'VolumeSnapshot s: {spec: {source: {persistentVolumeClaimName: data}}, status: {restoreSize: 1024Mi}}',
      'From data · 1Gi',
    ],
    ['ServiceAccount a: {automountServiceAccountToken: false}', 'No token mounted'],
    ['RoleBinding b: {roleRef: {name: view}, subjects: [{}]}', 'view · 1 subject'],
    ['PodTemplate t: {template: {spec: {containers: [{image: "nginx:1.29"}]}}}', 'nginx:1.29'],
    ['example.com/Database d: {spec: {replicas: 3, version: "16"}}', '3 replicas · 16'],
    [
      'example.com/Database d: {spec: {replicas: 3}, status: {readyReplicas: 2, phase: Healing}}',
      '2/3 ready · Healing',
    ],
    ['example.com/Backup b: {spec: {schedule: "@daily"}}', '@daily'],
    ['example.com/Login l: {spec: {password: hunter2}}', 'example.com/v1'],
    ['ScrapeConfig s: {spec: {staticConfigs: [], dnsSDConfigs: [], relabelings: []}}', 'Targets: static and dns'],
  ])('%s', (yaml, summary) => {
    expect(inspect(yaml).summary).toBe(summary);
  });

  it('exist for every kind that can be a card', () => {
    const NO_CARD = /\/(Event|PodMetrics|NodeMetrics)$/;
    const kinds = KNOWN_KINDS.filter(({ key, implied }) => !implied && !NO_CARD.test(key));
    expect(kinds.filter((kind) => kind.describe === undefined).map(({ key }) => key)).toEqual([]);
  });
});
