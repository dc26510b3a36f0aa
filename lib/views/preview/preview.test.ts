import { describe, expect, it } from 'vitest';
import { findings } from '@/lib/analysis/incidents/findings';
import { app, make, node, service } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { kustomization, KUSTOMIZATION, record, settings as member } from '@/lib/analysis/releases/testing/releases';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { previewMarkdown, previewText } from '@/lib/export/preview-text';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { preview } from './preview';
import type { Proposal } from './proposal';

const WEB = 'apps/Deployment/shop/web';
const READS = { env: [{ name: 'MODE', valueFrom: { configMapKeyRef: { name: 'settings', key: 'mode' } } }] };
const cpu = (request: string) => ({ resources: { requests: { cpu: request } } });
const settings = (data: JsonObject, metadata = {}) => make('v1', 'ConfigMap', 'shop/settings', { data }, metadata);
const web = (options?: Parameters<typeof app>[1]) => app('shop/web', options)[0]!;
/** As a file has it. */
const manifest = ({ status, metadata: { name, namespace, labels }, ...rest }: KubeObject) => ({
  ...rest,
  metadata: { name, namespace, labels },
});
const applied = (object: KubeObject, sent = object): KubeObject => ({
  ...object,
  metadata: { ...object.metadata, annotations: { [LAST_APPLIED]: JSON.stringify(manifest(sent)) } },
});
const managed = (object: KubeObject, ...entries: [string, string, JsonObject][]): KubeObject => ({
  ...object,
  metadata: {
    ...object.metadata,
    managedFields: entries.map(([manager, operation, fieldsV1]) => ({ manager, operation, fieldsV1 })),
  },
});

function previewOf(live: KubeObject[], manifests: KubeObject[], proposal: Proposal = {}, cluster = clusterOf(live)) {
  const before = findings(cluster.read(), []);
  const sent = manifests.map((each) => (each.metadata.resourceVersion ? each : manifest(each)));
  const result = preview(() => cluster.read(), {
    manifests: sent.map((object) => ({ id: idOf(object), object })),
    ...proposal,
  });
  expect(findings(cluster.read(), [])).toEqual(before);
  return { ...result, rules: result.introduced.map(({ rule, object }) => `${rule} ${object.split('/').at(-1)!}`) };
}

it('tells a selector typo in a Service that was created a moment ago', () => {
  const creationTimestamp = new Date(NOW - 1000).toISOString();
  const selecting = (name: string) =>
    make(
      'v1',
      'Service',
      'shop/web',
      { spec: { selector: { app: name }, ports: [{ port: 443 }] } },
      { creationTimestamp },
    );
  expect(previewOf([...app('shop/web'), selecting('web')], [selecting('wbe')]).rules).toEqual(['selects-nothing web']);
});

it('tells a key that a workload needs twice only once', () => {
  const container = { env: ['A', 'B'].map((name) => ({ ...READS.env[0], name })) };
  const live = [...app('shop/web', { container }), settings({ mode: 'fast' })];
  expect(previewOf(live, [], { delete: ['core/ConfigMap/shop/settings'] }).rules).toEqual(['missing-reference web']);
});

it('tells a selector typo and a missing Secret, and not what was wrong before', () => {
  const old = app('shop/blog', { container: { envFrom: [{ secretRef: { name: 'gone' } }] } });
  const typo = make('v1', 'Service', 'shop/web', { spec: { selector: { app: 'wbe' }, ports: [{ port: 443 }] } });
  const result = previewOf(
    [...app('shop/web'), service('shop/web'), ...old],
    [typo, web({ container: { envFrom: [{ secretRef: { name: 'keys' } }] } })],
  );
  expect(result).toMatchObject({
    rules: ['missing-reference web', 'selects-nothing web'],
    resolved: [],
    restarts: [WEB],
    changes: [
      { type: 'changed', fields: ['spec.selector.app'] },
      { fields: ['spec.template.spec.containers[name=app].envFrom'] },
    ],
    unknown: [expect.stringContaining('images')],
  });
  expect(previewMarkdown(result, [])).toMatch(
    /^\*\*Driftmap preview:\*\* It would introduce 2 problems[^]*```mermaid\nflowchart[^]*keys<br\/>missing/,
  );
});

it('does not count a grace that ends while it is worked out', () => {
  const cluster = clusterOf([settings({ mode: 'a' }), ...app('shop/web', { container: READS })]);
  cluster.remove(settings({}));
  let clock = NOW - 5000;
  const object = manifest(make('v1', 'ConfigMap', 'shop/other'));
  expect(
    preview((now = (clock += 5000)) => cluster.read(now), { manifests: [{ id: idOf(object), object }] }).introduced,
  ).toEqual([]);
});

it('tells a caller that its callee would be at zero, or gone', () => {
  const live = [
    ...app('shop/web', { container: { env: [{ name: 'URL', value: 'http://api:443' }] } }),
    ...app('shop/api'),
    service('shop/api'),
  ];
  expect(previewOf(live, [app('shop/api', { replicas: 0 })[0]!]).rules).toEqual(['broken-call web']);
  expect(previewOf(live, [], { delete: ['apps/Deployment/shop/api'] }).rules).toEqual([
    'broken-call web',
    'selects-nothing api',
  ]);
});

it('tells what a change resolves', () => {
  const result = previewOf(app('shop/web', { container: READS }), [settings({ mode: 'a' })]);
  expect(result).toMatchObject({
    rules: [],
    resolved: [{ rule: 'missing-reference', object: WEB }],
    changes: [{ type: 'created' }],
  });
});

describe('a manifest merges', () => {
  const fieldsOf = (live: KubeObject, sent: KubeObject) =>
    previewOf([live], [sent]).changes.flatMap(({ fields }) => fields);
  const both = settings({ mine: 'a', theirs: 'b' });
  it.each<[string, KubeObject, string[]]>([
    ['removing nothing where no applier is on record', both, []],
    ['as kubectl apply does', applied(both, settings({ mine: 'a' })), ['data.mine']],
    [
      'as server-side apply does',
      managed(
        both,
        ['flux', 'Apply', { 'f:data': { 'f:mine': {} } }],
        ['x', 'Update', { 'f:data': { 'f:theirs': {} } }],
      ),
      ['data.mine'],
    ],
  ])('%s', (_, live, fields) => expect(fieldsOf(live, settings({}))).toEqual(fields));

  it('as Helm does', () => {
    const live = [member({}, { mode: 'a', theirs: 'b' }), record(1, 'deployed', [member()])];
    expect(previewOf(live, [member({}, {})]).changes).toMatchObject([{ fields: ['data.mode'] }]);
  });

  it('in place of the object if it has a resourceVersion', () => {
    expect(fieldsOf(both, settings({ mine: 'a' }, { resourceVersion: '1' }))).toEqual(['data.theirs']);
  });

  it('with no change for defaults, other spellings or injected containers', () => {
    const ports = [{ containerPort: 80 }];
    const sent = web({ container: { ...cpu('0.5'), ports } });
    const containers = [
      {
        name: 'app',
        image: 'shop/app:1',
        ...cpu('500m'),
        ports: [{ containerPort: 80, protocol: 'TCP' }],
        imagePullPolicy: 'IfNotPresent',
      },
      { name: 'proxy', image: 'proxy' },
    ];
    expect(fieldsOf(applied(web({ spec: { containers, dnsPolicy: 'ClusterFirst' } }), sent), sent)).toEqual([]);
  });
});

describe('the pods that a workload would get', () => {
  const quota = (hard: JsonObject) => make('v1', 'ResourceQuota', 'shop/compute', { spec: { hard } });
  const range = (limit: JsonObject) =>
    make('v1', 'LimitRange', 'shop/range', { spec: { limits: [{ type: 'Container', ...limit }] } });
  const namespace = (level?: string) =>
    make('v1', 'Namespace', 'shop', {}, { labels: level ? { 'pod-security.kubernetes.io/enforce': level } : {} });
  const autoscaler = make('autoscaling/v2', 'HorizontalPodAutoscaler', 'shop/web', {
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } },
  });
  const apart = {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'web' } } },
      ],
    },
  };
  const small = { container: cpu('1') };
  const [own, ...pods] = app('shop/web', small);
  const base = [applied(own!), ...pods, node('a'), node('b'), namespace()];
  it.each<[string, KubeObject[], KubeObject[], string[]]>([
    ['fit a quota', [quota({ 'requests.cpu': '4' })], [web({ container: cpu('2') })], []],
    [
      'outgrow it',
      [quota({ 'requests.cpu': '4' }), ...app('shop/other', small)],
      [web({ container: cpu('2') })],
      ['over-quota web'],
    ],
    ['are left without room', [], [quota({ pods: '1' })], ['over-quota web']],
    ['lack what a quota requires', [], [quota({ 'limits.memory': '1Gi' })], ['over-quota web']],
    ['get it from a LimitRange', [range({ default: { memory: '64Mi' } })], [quota({ 'limits.memory': '1Gi' })], []],
    ['request more than a default limit', [], [range({ default: { cpu: '500m' } })], ['refused-by-limit-range web']],
    ['are under a minimum', [], [range({ min: { cpu: '2' } })], ['refused-by-limit-range web']],
    ['meet Pod Security', [], [namespace('baseline')], []],
    ['break it', [], [namespace('restricted')], ['refused-by-pod-security web']],
    ['fit no Node', [], [web({ container: cpu('5') })], ['no-node web']],
    ['ask for an absent label', [], [web({ ...small, spec: { nodeSelector: { disk: 'ssd' } } })], ['no-node web']],
    ['keep apart on too few Nodes', [], [web({ ...small, replicas: 3, spec: { affinity: apart } })], ['no-node web']],
    ['keep apart on enough', [], [web({ ...small, spec: { affinity: apart } })], []],
    ['leave an autoscaler without a request', [autoscaler], [web()], ['autoscaler-without-request web']],
    ['are scaled against an autoscaler', [autoscaler], [web({ ...small, replicas: 1 })], ['taken-back web']],
  ])('%s', (_, more, manifests, rules) => expect(previewOf([...base, ...more], manifests).rules).toEqual(rules));
});

it('tells an immutable field, and a hand edit that would be overwritten', () => {
  const other = { ...web(), spec: app('shop/other')[0]!.spec };
  expect(previewOf(app('shop/web'), [other]).rules).toEqual(['immutable-field web']);
  const edited = managed(applied(settings({ mode: 'hot' }), settings({ mode: 'a' })), [
    'kubectl-edit',
    'Update',
    { 'f:data': { 'f:mode': {} } },
  ]);
  expect(previewOf([edited], [settings({ mode: 'a' })]).introduced).toMatchObject([
    { rule: 'overwrites-hand-edit', live: 'hot', managers: ['kubectl-edit'] },
  ]);
});

it('deletes what goes with an object, and restarts a workload that loses a pod', () => {
  const live = [...app('shop/web'), service('shop/web')];
  expect(previewOf(live, [], { delete: [WEB] })).toMatchObject({
    rules: ['selects-nothing web'],
    changes: { length: 4 },
    restarts: [],
  });
  expect(previewOf(live, [], { delete: ['core/Pod/shop/web-0'] })).toMatchObject({ rules: [], restarts: [WEB] });
});

it.each([true, false])('deletes what a repository no longer declares, if prune is %s', (prune) => {
  const [, name] = /([^/]+)$/.exec(KUSTOMIZATION)!;
  const labels = {
    'kustomize.toolkit.fluxcd.io/name': name!,
    'kustomize.toolkit.fluxcd.io/namespace': KUSTOMIZATION.split('/')[2]!,
  };
  const cluster = clusterOf([kustomization({ prune }), member({ labels })]);
  const changed = [{ object: manifest(settings({})), file: 'a.yaml', lines: 1, release: KUSTOMIZATION }];
  cluster.graph.apply({ type: 'desired', changed, removed: [], problems: [] }, NOW);
  const { changes, unknown } = previewOf([], [], { desired: true }, cluster);
  expect(changes.map(({ type, pruned }) => [type, pruned])).toEqual([
    ['created', undefined],
    ...(prune ? [['deleted', true]] : []),
  ]);
  expect(unknown).toHaveLength(prune ? 0 : 1);
});

describe('a drain', () => {
  const on = (name: string, options: Parameters<typeof app>[1]) =>
    app(`shop/${name}`, { ...options, spec: { nodeName: 'a', ...options?.spec } });
  const budget = (disruptionsAllowed: number) =>
    make('policy/v1', 'PodDisruptionBudget', 'shop/web', {
      spec: { selector: { matchLabels: { app: 'web' } } },
      status: { disruptionsAllowed },
    });
  it.each<[string, KubeObject[], string[]]>([
    ['stops a workload that is all on the Node', on('web', {}), ['drain-no-replica web']],
    ['is paced by a budget', [...on('web', {}), budget(1)], []],
    ['is blocked by one', [...on('web', {}), budget(0)], ['drain-blocked web']],
    ['leaves pods without room', [...on('web', { container: cpu('3') }), budget(2)], ['drain-no-node web']],
  ])('%s', (_, live, rules) => {
    expect(previewOf([node('a'), node('b'), ...live], [], { drain: ['core/Node/_/a'] })).toMatchObject({
      rules,
      restarts: [WEB],
    });
  });
});

describe('removed APIs', () => {
  const old = make('batch/v1beta1', 'CronJob', 'shop/nightly');
  const live = make(
    'batch/v1',
    'CronJob',
    'shop/nightly',
    {},
    { managedFields: [{ manager: 'deployer', apiVersion: 'batch/v1beta1', fieldsV1: {} }] },
  );
  const running = (kubeletVersion: string) => make('v1', 'Node', 'a', { status: { nodeInfo: { kubeletVersion } } });

  it('are told with who uses them, from the version that removes them', () => {
    const messages = (upgradeTo: number) =>
      previewOf([live, record(1, 'deployed', [old]), running('v1.23.4')], [], { upgradeTo }).introduced.map(
        ({ message }) => message,
      );
    expect(messages(24)).toEqual([]);
    expect(messages(25)).toEqual([
      'Helm release shop has CronJob nightly as batch/v1beta1, which Kubernetes 1.25 removes. Use batch/v1',
      'deployer wrote CronJob nightly as batch/v1beta1, which Kubernetes 1.25 removes. Use batch/v1',
    ]);
  });

  it.each([
    ['v1.24.0', 0],
    ['v1.25.0', 1],
  ])('are findings in a cluster of %s: %i', (version, count) => {
    const cluster = clusterOf([live, record(1, 'deployed', [old]), running(version)]);
    expect(findings(cluster.read(), []).filter(({ rule }) => rule === 'unserved-api')).toHaveLength(count);
  });
});

it('names the namespace of each finding, and one that does not exist', () => {
  const result = previewOf(app('shop/web'), [web({ container: READS }), make('v1', 'ConfigMap', 'shpo/settings')]);
  expect(previewText(result, [])).toContain('warning  shop: Deployment web needs');
  expect(result.unknown).toContainEqual(expect.stringContaining('Namespace shpo does not exist'));
});

it.each([previewText, previewMarkdown])('gives no all-clear when something could not be read', (format) => {
  const text = format(previewOf([], []), ['web.yaml:6: a quote is never closed']);
  expect(text).toContain('The preview is incomplete.');
  expect(text).not.toContain('No problem');
});
