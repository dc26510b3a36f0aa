import { describe, expect, it } from 'vitest';
import { inspect, READY } from './testing/fixture';

const PARTIAL = { complete: false };
const ofRule = (rule: string, ...[yaml, subject, options]: Parameters<typeof inspect>) =>
  inspect(yaml, subject, options).findings.filter((finding) => finding.includes(` ${rule}`));

describe('a required object or key', () => {
  const scaledDown = (container: string, rest = '') =>
    `Deployment web: {spec: {replicas: 0, template: {spec: {containers: [{name: app, ${container}}], ${rest}}}}}\n`;
  const reads = (extra = '') =>
    scaledDown(`env: [{name: URL, valueFrom: {configMapKeyRef: {name: env, key: url, ${extra}}}}]`);
  const FIELD = 'spec.template.spec.containers[name=app].env[name=URL].valueFrom.configMapKeyRef.name';

  it('is missing even for a workload with no pods, and a namesake elsewhere does not help', () => {
    const { findings, messages } = inspect(`${reads()}ConfigMap other/env, Secret env: {data: {url: x}}`);
    expect(findings).toEqual([`warning missing-reference ${FIELD}`]);
    expect(messages[0]).toMatch(/ConfigMap env, which does not exist/);
  });

  it('is missing when the object lacks the key', () => {
    expect(inspect(`${reads()}ConfigMap env: {data: {URL: x}}`).messages).toEqual([
      expect.stringMatching(/key url .* no such key/),
    ]);
    const mounts = scaledDown(
      'volumeMounts: [{name: v, mountPath: /v}]',
      'volumes: [{name: v, secret: {secretName: tls, items: [{key: ca, path: p}]}}]',
    );
    expect(inspect(`${mounts}Secret tls: {}`).findings).toEqual([
      'warning missing-reference spec.template.spec.volumes[name=v].secret.items[path=p].key',
    ]);
  });

  it("is missing for an Istio Gateway whose proxy's namespace lacks the certificate", () => {
    const gateway = (name: string) =>
      `networking.istio.io/Gateway public: {spec: {selector: {istio: ingress}, servers: [{tls: {credentialName: "${name}"}}]}}\n`;
    const proxy = 'Pod edge/proxy: {labels: {istio: ingress}}\n';
    expect(inspect(`${gateway('tls')}${proxy}Secret tls: {}`).messages).toEqual([
      'Gateway public needs its TLS certificate in Secret edge/tls, which does not exist',
    ]);
    expect(inspect(`${gateway('tls')}${proxy}Secret edge/tls: {}`).findings).toEqual([]);
    expect(inspect(`${gateway('tls')}${proxy}`, undefined, PARTIAL).findings).toEqual([]);
    expect(inspect(`${gateway('sds://tls')}${proxy}`).findings).toEqual([]);
    expect(inspect(gateway('tls')).findings).toEqual([]);
  });

  it('is found in data, but not in binaryData, which the kubelet does not read for a variable', () => {
    expect(inspect(`${reads()}ConfigMap env: {data: {url: ""}}`).findings).toEqual([]);
    expect(inspect(`${reads()}ConfigMap env: {binaryData: {url: ""}}`).findings).toEqual([
      `warning missing-reference ${FIELD}`,
    ]);
  });

  it('is unseen, not missing, where its kind is not fully listed', () => {
    expect(inspect(reads(), undefined, PARTIAL).findings).toEqual([]);
    expect(inspect(reads(), 'ConfigMap env', PARTIAL).presence).toBe('unseen');
    expect(inspect(reads(), 'ConfigMap env').presence).toBe('missing');
  });

  it.each([
    ['an optional object', reads('optional: true')],
    ['an optional key', `${reads('optional: true')}ConfigMap env: {}`],
    ['a pull secret', scaledDown('', 'imagePullSecrets: [{name: gone}]')],
    ["a custom resource's guessed reference", 'example.com/Widget w: {spec: {secretName: gone}}'],
    ["a custom resource's guessed key", 'example.com/Widget w: {spec: {secretRef: {name: s, key: k}}}\nSecret s: {}'],
    ["a bound claim's class", 'PersistentVolumeClaim c: {spec: {storageClassName: gone}, status: {phase: Bound}}'],
    [
      'the source of a snapshot that was taken',
      'VolumeSnapshot s: {spec: {source: {persistentVolumeClaimName: gone}}, status: {readyToUse: true}}',
    ],
    ["a stock binding's role", 'ClusterRoleBinding system:x: {roleRef: {kind: ClusterRole, name: gone}}'],
  ])('is not %s', (_name, yaml) => {
    const { edges, findings } = inspect(yaml);
    expect(edges).toHaveLength(1);
    expect(findings).toEqual([]);
  });

  it('is only a note when it is the subject of a binding', () => {
    expect(
      inspect('RoleBinding b: {subjects: [{kind: ServiceAccount, name: gone}, {kind: User, name: ada}]}').findings,
    ).toEqual(['info absent-subject subjects[0].name']);
  });
});

describe('a Service that selects nothing', () => {
  const SERVICE = 'Service web: {spec: {selector: {app: web}}}\n';
  const TEMPLATE = 'template: {metadata: {labels: {app: web}}}';

  it.each([
    ['the pod is in another namespace', 'Pod other/web: {labels: {app: web}}'],
    ['the pod has finished', 'Pod web: {labels: {app: web}, status: {phase: Succeeded}}'],
    [
      'only an old ReplicaSet has the labels',
      `ReplicaSet old: {owner: Deployment web, spec: {replicas: 0, ${TEMPLATE}}}`,
    ],
  ])('is reported when %s', (_name, rest) => {
    expect(ofRule('selects-nothing', SERVICE + rest)).toEqual(['warning selects-nothing spec.selector']);
    expect(inspect(SERVICE + rest).state).toBe('degraded');
  });

  it.each([
    ['its workload is scaled to zero', `${SERVICE}Deployment web: {spec: {replicas: 0, ${TEMPLATE}}}`, 'suspended'],
    ['its workload has no pods yet', `${SERVICE}Deployment web: {spec: {${TEMPLATE}}}`, 'progressing'],
    [
      'it was made this moment',
      'Service web: {metadata: {creationTimestamp: "2026-01-01T11:59:58Z"}, spec: {selector: {a: b}}}',
      'progressing',
    ],
  ])('is not when %s', (_name, yaml, state) => {
    expect(inspect(yaml)).toMatchObject({ findings: [], state });
  });

  it('is not when pods cannot be seen', () => {
    expect(inspect(SERVICE, undefined, PARTIAL)).toMatchObject({ findings: [], state: 'unknown' });
  });
});

describe("a Service's target port", () => {
  const HTTP = 'ports: [{name: http, containerPort: 8080}]';
  const cluster = (port: string, container: string, spec = '') => `
Service web: {spec: {selector: {app: web}, ports: [{port: 80, ${port}}], ${spec}}}
Pod web: {labels: {app: web}, spec: {containers: [{name: app, ${container}}]}, ${READY}}`;

  it.each([
    ['targetPort: web', 'spec.ports[port=80].targetPort'],
    ['targetPort: 9090', 'spec.ports[port=80].targetPort'],
    ['', 'spec.ports[port=80].port'],
  ])('{%s} is one that no pod has', (port, field) => {
    const { findings, messages } = inspect(cluster(port, HTTP));
    // A name that no pod has leaves the Service without endpoints.
    expect(findings).toEqual([...(port.includes('web') ? ['error degraded'] : []), `warning missing-port ${field}`]);
    expect(messages.at(-1)).toContain('they have http (8080)');
  });

  it('is not reached by its name over another protocol', () => {
    const { findings, messages } = inspect(cluster('targetPort: http, protocol: UDP', HTTP));
    expect(findings).toEqual(['warning missing-port spec.ports[port=80,protocol=UDP].targetPort']);
    expect(messages).toEqual(['Service web targets port http over UDP, but its pods declare that port for TCP']);
  });

  it.each([
    ['declared by name', cluster('targetPort: http', HTTP)],
    ['declared by name, with TCP left to the default', cluster('targetPort: http, protocol: TCP', HTTP)],
    [
      'declared by name for UDP',
      cluster('targetPort: dns, protocol: UDP', 'ports: [{name: dns, containerPort: 53, protocol: UDP}]'),
    ],
    ['a number that is declared for another protocol', cluster('targetPort: 8080, protocol: UDP', HTTP)],
    ['declared by number', cluster('targetPort: 8080', HTTP)],
    ['a number, and the pod declares no ports', cluster('targetPort: 9090', '')],
    ["a number in the container's arguments", cluster('targetPort: 9090', `${HTTP}, args: ["--listen=:9090"]`)],
    ['a placeholder of a headless Service', cluster('', HTTP, 'clusterIP: None')],
  ])('is no fault when it is %s', (_name, yaml) => {
    expect(inspect(yaml).findings).toEqual([]);
  });

  it('is not judged by some of the pods', () => {
    expect(inspect(cluster('targetPort: web', HTTP), undefined, PARTIAL).findings).toEqual([]);
  });
});

describe("a route's port", () => {
  const SERVICE = '\nService web: {spec: {ports: [{name: http, port: 80, targetPort: 8080}]}}';
  const webhook = (port: number, extra = '') =>
    `ValidatingWebhookConfiguration r: {webhooks: [{name: a, rules: [{}], clientConfig: {service: {namespace: shop, name: web, port: ${port}}}, ${extra}}]}`;
  const route = (port: number, extra = '') =>
    `HTTPRoute r: {spec: {rules: [{backendRefs: [{name: web, port: ${port}, ${extra}}]}]}}`;

  it.each<[string, (port: number) => string]>([
    [
      'spec.defaultBackend.service.port.number',
      (port) => `Ingress r: {spec: {defaultBackend: {service: {name: web, port: {number: ${port}}}}}}`,
    ],
    ['spec.rules[0].backendRefs[0].port', route],
    [
      'spec.http[0].route[0].destination.port.number',
      (port) => `VirtualService r: {spec: {http: [{route: [{destination: {host: web, port: {number: ${port}}}}]}]}}`,
    ],
    ['webhooks[name=a].clientConfig.service.port', webhook],
    ['spec.service.port', (port) => `APIService r: {spec: {service: {namespace: shop, name: web, port: ${port}}}}`],
  ])("at %s must be the Service's, not the pod's", (field, holder) => {
    expect(inspect(holder(8080) + SERVICE).findings).toEqual([`warning missing-port ${field}`]);
    expect(inspect(holder(80) + SERVICE).findings).toEqual([]);
    expect(inspect(holder(8080), undefined, PARTIAL).findings).toEqual([]);
  });

  it.each([
    ['http', 0],
    ['https', 1],
  ])('may be the name %s', (name, count) => {
    expect(
      inspect(`Ingress r: {spec: {defaultBackend: {service: {name: web, port: {name: ${name}}}}}}${SERVICE}`).findings,
    ).toHaveLength(count);
  });

  it('is no fault on an optional edge', () => {
    expect(inspect(route(8080, 'weight: 0') + SERVICE).findings).toEqual([]);
    expect(inspect(webhook(8080, 'failurePolicy: Ignore') + SERVICE).findings).toEqual([]);
  });

  it("must be a listener of the route's Gateway", () => {
    const attached = (section: string) =>
      inspect(
        `HTTPRoute r: {spec: {parentRefs: [{name: g, sectionName: ${section}}]}}\nGateway g: {spec: {listeners: [{name: http, port: 80}]}}`,
      );
    expect(attached('https').findings).toEqual(['warning missing-port spec.parentRefs[0].sectionName']);
    expect(attached('http').findings).toEqual([]);
  });
});

describe("a route's subset", () => {
  const cluster = (rule: string, host: string, subset: string) => `
VirtualService r: {spec: {http: [{route: [{destination: {host: web, subset: v2}}]}]}}
DestinationRule ${rule}: {spec: {host: ${host}, subsets: [{name: ${subset}}]}}
Service web: {}`;
  const MISSING = ['warning missing-subset spec.http[0].route[0].destination.subset'];

  it.each([
    ['web', 'web', 'v2', []],
    ['other/web', 'web.shop.svc.cluster.local', 'v2', []],
    ['web', 'web', 'v1', MISSING],
    ['other/web', 'web', 'v2', MISSING],
  ])('against the rule %s for %s with %s', (rule, host, subset, findings) => {
    expect(inspect(cluster(rule, host, subset)).findings).toEqual(findings);
  });

  it('may be in a rule that cannot be seen', () => {
    expect(inspect(cluster('web', 'web', 'v1'), undefined, PARTIAL).findings).toEqual([]);
  });
});

describe('a backend in another namespace', () => {
  const cluster = (from: string) => `
HTTPRoute r: {spec: {parentRefs: [{name: g}], rules: [{backendRefs: [{name: web, namespace: other}]}]}}
ReferenceGrant other/g: {spec: {from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: ${from}}], to: [{kind: Service}]}}
Gateway g, Service other/web: {}`;

  it("needs a grant for the route's namespace, where grants can be seen", () => {
    expect(inspect(cluster('blog')).findings).toEqual(['warning missing-grant spec.rules[0].backendRefs[0].name']);
    expect(inspect(cluster('shop')).findings).toEqual([]);
    expect(inspect(cluster('blog'), undefined, PARTIAL).findings).toEqual([]);
  });
});
