import { describe, expect, it } from 'vitest';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incidents } from '@/lib/analysis/incidents/findings';
import { app, CRASHING, make, node, service } from '@/lib/analysis/incidents/root-cause/testing/objects';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { packedCluster } from '@/lib/testing/packed-cluster';
import { controlsFor } from './controls';
import { postureCaveats, postureFindings, postureRules } from './posture';
import { postureView } from './posture-view';

const namespace = (name: string, modes: Record<string, string> = {}) => {
  const labels = Object.entries(modes).map(([mode, level]) => [`pod-security.kubernetes.io/${mode}`, level] as const);
  return make('v1', 'Namespace', name, {}, { labels: Object.fromEntries(labels) });
};
const policy = (path: string, podSelector: JsonObject) =>
  make('networking.k8s.io/v1', 'NetworkPolicy', path, { spec: { podSelector } });
const of = (rule: string, db: ClusterView) => postureFindings(db, []).filter((finding) => finding.rule === rule);
const found = (rule: string, objects: KubeObject[], complete = true) =>
  of(rule, clusterOf(objects, { complete }).read());

const PRIVILEGED = { container: { securityContext: { privileged: true } } };
const BASELINE = namespace('shop', { enforce: 'baseline' });
const WEB = 'apps/Deployment/shop/web';
const PODS = ['core/Pod/shop/web-0', 'core/Pod/shop/web-1'];

describe('Pod Security', () => {
  it("folds a workload's pods into one finding on its template, which is no incident", () => {
    const db = clusterOf([BASELINE, ...app('shop/web', PRIVILEGED)]).read();
    const field = 'spec.template.spec.containers[name=app].securityContext.privileged';
    expect(of('pod-security', db)).toEqual([
      {
        id: `pod-security ${WEB} ${field}`,
        rule: 'pod-security',
        severity: 'info',
        posture: true,
        object: WEB,
        field,
        live: true,
        related: PODS,
        message: `Deployment web violates the baseline level, which Namespace shop enforces: ${field} must be false (Privileged Containers)`,
      },
    ]);
    expect(incidents(db)).toEqual([]);
  });

  it('judges apart replicas that differ only in an annotation, or in the name of a volume that offends', () => {
    const pod = (name: string, volumes: JsonObject[], annotations: JsonObject = {}) =>
      make('v1', 'Pod', `shop/${name}`, { spec: { containers: [{ name: 'app' }], volumes } }, { annotations });
    const profile = 'container.apparmor.security.beta.kubernetes.io/app';
    const pods = [
      pod('a', []),
      pod('b', [], { [profile]: 'unconfined' }),
      pod('c', [{ name: 'kube-api-access-ccccc', hostPath: { path: '/' } }]),
      pod('d', [{ name: 'kube-api-access-ddddd', hostPath: { path: '/' } }]),
    ];
    expect(found('pod-security', [BASELINE, ...pods])).toMatchObject([
      { object: 'core/Pod/shop/b', field: expect.stringContaining(profile) },
      { object: 'core/Pod/shop/c', field: expect.stringContaining('ccccc') },
      { object: 'core/Pod/shop/d', field: expect.stringContaining('ddddd') },
    ]);
  });

  it('names the pod where it has what its template lacks', () => {
    const objects = app('shop/web');
    const debugged = objects[3]!;
    debugged.spec = { containers: [], ephemeralContainers: [{ name: 'debug', ...PRIVILEGED.container }] };
    expect(found('pod-security', [BASELINE, ...objects])).toMatchObject([
      {
        object: PODS[1],
        field: 'spec.ephemeralContainers[name=debug].securityContext.privileged',
        message: expect.stringMatching(/^1 pod of Deployment web violates/),
      },
    ]);
  });

  it("judges a CronJob's template, and neither finished pods nor a privileged Namespace", () => {
    const spec = { hostPID: true, containers: [] };
    const objects = [
      make('batch/v1', 'CronJob', 'shop/nightly', { spec: { jobTemplate: { spec: { template: { spec } } } } }),
      make('v1', 'Pod', 'shop/done', { spec, status: { phase: 'Succeeded' } }),
    ];
    expect(found('pod-security', [BASELINE, ...objects]).map(({ field }) => field)).toEqual([
      'spec.jobTemplate.spec.template.spec.hostPID',
    ]);
    expect(found('pod-security', [namespace('shop', { enforce: 'privileged' }), ...objects])).toEqual([]);
  });

  it('tells an enforced violation once, and the rest as only warned of', () => {
    const modes = { enforce: 'baseline', warn: 'restricted', audit: 'restricted' };
    const messages = found('pod-security', [namespace('shop', modes), ...app('shop/web', PRIVILEGED)]);
    expect(messages.map(({ message }) => /shop (.*?): .* (\(.*)\)$/.exec(message)?.slice(1).join(' ')).sort()).toEqual([
      'enforces (Privileged Containers',
      'only warns of (Capabilities',
      'only warns of (Privilege Escalation',
      'only warns of (Running as Non-root',
      'only warns of (Seccomp',
    ]);
  });

  it.each([
    ['v1.34.2', 'latest', true],
    ['v1.34.2', 'v1.36', true],
    ['v1.35.0', 'v1.34', true],
    ['v1.35.0', 'latest', false],
  ])('on Kubernetes %s at version %s, root in a user namespace violates: %s', (kubeletVersion, version, violates) => {
    const findings = found('pod-security', [
      { ...node('a'), status: { nodeInfo: { kubeletVersion } } },
      namespace('shop', { enforce: 'restricted', 'enforce-version': version }),
      ...app('shop/web', { spec: { hostUsers: false, securityContext: { runAsUser: 0 } } }),
    ]);
    expect(findings.filter(({ field }) => field?.includes('runAs'))).toHaveLength(violates ? 2 : 0);
  });

  it('decompresses only what was written since, even when its summary stayed the same', () => {
    const cluster = packedCluster([BASELINE, ...app('shop/web')]);
    expect(of('pod-security', cluster.read())).toEqual([]);
    cluster.upsert(app('shop/web', PRIVILEGED).slice(0, 1));
    const db = cluster.read();
    const unpacked = cluster.unpackedBy(() =>
      expect(of('pod-security', db)).toMatchObject([{ object: WEB, related: undefined }]),
    );
    expect(unpacked).toEqual([WEB]);
    cluster.upsert([namespace('shop', { enforce: 'restricted' })]);
    expect(of('pod-security', cluster.read())).toHaveLength(5);
  });

  it.each([
    [
      { warn: 'restricted', audit: 'restricted' },
      "only warns and audits at Pod Security level restricted; what it enforces is left to the cluster's default",
    ],
    [
      { enforce: 'baseline', audit: 'restricted' },
      'only audits at Pod Security level restricted; it enforces baseline',
    ],
    [{ enforce: 'restricted', warn: 'restricted' }, undefined],
    [{ warn: 'privileged' }, undefined],
    [{}, undefined],
  ])('says of a Namespace with %j: %s', (modes: Record<string, string>, words) => {
    const messages = found('pod-security-unenforced', [namespace('shop', modes)]).map(({ message }) => message);
    expect(messages).toEqual(words ? [`Namespace shop ${words}`] : []);
  });
});

describe('webhooks', () => {
  const webhook = (failurePolicy: string, more: JsonObject = {}) =>
    make('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'guard', {
      webhooks: [
        {
          name: 'pods.example.com',
          failurePolicy,
          clientConfig: { service: { namespace: 'shop', name: 'web' } },
          rules: [{ apiGroups: [''], resources: ['pods'], operations: ['CREATE'] }],
          ...more,
        },
      ],
    });
  const LIVE = [service('shop/web'), ...app('shop/web')];
  const otherPort = { clientConfig: { service: { namespace: 'shop', name: 'web', port: 8443 } } };

  it.each([
    ['is live and fails closed', [webhook('Fail'), ...LIVE], []],
    ['is live and fails open', [webhook('Ignore'), ...LIVE], ['fails open']],
    ['intercepts nothing', [webhook('Ignore', { rules: [] })], []],
    [
      'fails open without a Service',
      [webhook('Ignore')],
      ['go on without it: Service shop/web does not exist', 'fails open'],
    ],
    ['fails open at a wrong port', [webhook('Ignore', otherPort), ...LIVE], ['has no port 8443', 'fails open']],
    ['already has a warning for its Service', [webhook('Fail')], []],
    ['already has a warning for its port', [webhook('Fail', otherPort), ...LIVE], []],
    ['is scaled to zero', [webhook('Fail'), service('shop/web'), ...app('shop/web', { replicas: 0 })], ['are refused']],
    [
      'crashes',
      [webhook('Fail'), service('shop/web'), ...app('shop/web', { status: CRASHING })],
      ['no ready endpoint'],
    ],
  ])('reports one that %s', (_, objects, phrases) => {
    const findings = postureFindings(clusterOf(objects).read(), []).filter(({ rule }) => rule.startsWith('webhook'));
    expect(findings.map(({ message }) => message)).toEqual(
      phrases.map((phrase): unknown => expect.stringContaining(phrase)),
    );
  });

  it('leaves one that blocks a workload to its incident', () => {
    const refusal =
      'Internal error occurred: failed calling webhook "pods.example.com": no endpoints available for service "web"';
    const objects = [
      webhook('Fail'),
      service('shop/web'),
      ...app('shop/web', { replicas: 0 }),
      ...app('blog/site', { refusal }),
    ];
    expect(found('webhook-no-backend', objects)).toEqual([]);
  });

  it('does not call an unseen backend dead', () => {
    expect(found('webhook-no-backend', [webhook('Ignore')], false)).toEqual([]);
  });
});

describe('coverage by NetworkPolicies', () => {
  const APPS = [...app('shop/web'), ...app('shop/cart'), ...app('shop/idle', { replicas: 0 })];

  it('has one finding for each workload that no policy of its namespace selects', () => {
    const policies = [policy('shop/cart', { matchLabels: { app: 'cart' } }), policy('other/all', {})];
    expect(found('no-network-policy', [...APPS, ...policies])).toMatchObject([
      { object: 'apps/Deployment/shop/idle', related: undefined },
      { object: WEB, related: PODS },
    ]);
    expect(found('no-network-policy', [...APPS, policy('shop/all', {})])).toEqual([]);
  });

  it('claims nothing where policies or the Namespace are hidden from the viewer, and says so', () => {
    const scope = { key: 'some', allows: (kind: string) => !/NetworkPolicy|Namespace/.test(kind) };
    const db = clusterOf([BASELINE, ...app('shop/web', PRIVILEGED)]).reader.read(scope, NOW);
    expect(postureFindings(db, [])).toEqual([]);
    expect(postureCaveats(db, [])).toEqual([
      'Pod Security is not checked in shop: the Namespace cannot be seen.',
      'Coverage is not checked in shop: not every NetworkPolicy can be seen.',
    ]);
  });
});

it('has every rule say so when it is blind, and each reason once', () => {
  const db = clusterOf(app('shop/web'), { complete: false }).read();
  const focus = { namespaces: [], includeSystem: false };
  expect(postureRules(db).filter((rule) => !rule.caveats?.(db, focus).length)).toEqual([]);
  expect(postureCaveats(db, [])).toHaveLength(5);
  expect(postureCaveats(clusterOf([BASELINE, ...app('shop/web')]).read(), []).join()).not.toMatch(/be seen/);
});

it("keeps to the namespaces asked for, and leaves out Kubernetes' own by default", () => {
  const db = clusterOf([namespace('blog', { warn: 'baseline' }), ...app('shop/web'), ...app('kube-system/dns')]).read();
  const objects = (...rest: [string[], { includeSystem: boolean }?]) =>
    postureFindings(db, ...rest).map(({ object }) => object);
  expect(objects([])).toEqual(['core/Namespace/_/blog', WEB]);
  expect(objects(['blog'])).toEqual(['core/Namespace/_/blog']);
  expect(objects(['kube-system'], { includeSystem: true })).toEqual(['apps/Deployment/kube-system/dns']);
});

it('finds a folded pod by its name', () => {
  const db = clusterOf([...app('shop/web', { replicas: 9 }), ...app('shop/cart')]).read();
  const entries = postureView(db, [], { q: 'WEB-7' }).groups.flatMap((group) => group.entries);
  expect(entries).toMatchObject([{ node: { id: WEB }, related: [{ name: 'web-7' }, {}, {}], relatedTotal: 9 }]);
});

it('gives every posture rule its controls', () => {
  expect(postureRules(clusterOf([]).read()).filter(({ id }) => controlsFor(id).length === 0)).toEqual([]);
});
