import { describe, expect, it } from 'vitest';
import { nameWithKind } from '@/lib/k8s/identity';
import type { SourceInfo } from '@/lib/k8s/source-info';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { impact, type Scenario } from './impact';

const VERSIONS: Record<string, string> = {
  Deployment: 'apps/v1',
  ReplicaSet: 'apps/v1',
  StatefulSet: 'apps/v1',
  DaemonSet: 'apps/v1',
  CronJob: 'batch/v1',
  Ingress: 'networking.k8s.io/v1',
  Role: 'rbac.authorization.k8s.io/v1',
  RoleBinding: 'rbac.authorization.k8s.io/v1',
  HorizontalPodAutoscaler: 'autoscaling/v2',
};

function doc(kind: string, name: string, rest = '', metadata = 'namespace: a') {
  return `---\n{apiVersion: ${VERSIONS[kind] ?? 'v1'}, kind: ${kind}, metadata: {name: ${name}, ${metadata}}, ${rest}}\n`;
}

function ownedBy(...owners: string[]) {
  const references = owners.map((owner) => {
    const [kind = '', name] = owner.split('/');
    return `{apiVersion: ${VERSIONS[kind] ?? 'v1'}, kind: ${kind}, name: ${name}, uid: uid-${name}, controller: ${owners.length === 1}}`;
  });
  return `namespace: a, ownerReferences: [${references.join()}]`;
}

const template = (spec: string) => `spec: {template: {spec: {${spec}}}}`;
const READY = `status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}`;

/** A Deployment, its ReplicaSet, two ready pods and a Service. */
function app(name: string, spec: string) {
  const pod = (index: number) =>
    doc(
      'Pod',
      `${name}-${index}`,
      `spec: {nodeName: n${index}, ${spec}}, ${READY}`,
      `labels: {app: ${name}}, ${ownedBy(`ReplicaSet/${name}-rs`)}`,
    );
  return [
    doc('Deployment', name, template(spec)),
    doc('ReplicaSet', `${name}-rs`, template(spec), ownedBy(`Deployment/${name}`)),
    pod(1),
    pod(2),
    doc('Service', name, `spec: {selector: {app: ${name}}}`),
  ].join('');
}

const ENV = 'containers: [{name: c, env: [{name: P, valueFrom: {secretKeyRef: {name: s, key: k}}}]}]';
const mounting = (...mounts: string[]) =>
  `volumes: [{name: v, secret: {secretName: s}}], containers: [{name: c, volumeMounts: [${mounts.map((mount) => `{name: v, ${mount}}`).join()}]}]`;
const SECRET = doc('Secret', 's', 'data: {k: eA==}');
const INGRESS = doc('Ingress', 'front', 'spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}');

function impactOf(input: string | ReturnType<typeof clusterOf>, id: string, source: SourceInfo['type'] = 'cluster') {
  const db = (typeof input === 'string' ? clusterOf(input) : input).read();
  return impact(db, id, source);
}

function outline({ groups }: Scenario) {
  return Object.fromEntries(
    groups.map(({ effect, entries }) => [
      effect,
      entries.map(({ node, pods }) => nameWithKind(node.id) + (pods ? ` ×${pods}` : '')),
    ]),
  );
}

describe('a Secret', () => {
  const six = [
    SECRET,
    app('web', ENV),
    doc('StatefulSet', 'db', template(mounting('mountPath: /s'))),
    doc('DaemonSet', 'agent', template(mounting('mountPath: /k, subPath: k'))),
    doc(
      'CronJob',
      'nightly',
      `spec: {jobTemplate: {${template('containers: [{name: c, envFrom: [{secretRef: {name: s, optional: true}}]}]')}}}`,
    ),
    doc('ServiceAccount', 'puller', 'imagePullSecrets: [{name: s}]'),
    doc('Ingress', 'tls', 'spec: {tls: [{secretName: s}]}'),
    doc('Deployment', 'elsewhere', template(ENV), 'namespace: b'),
  ].join('');

  it('shows six kinds of consumer, and tells a change from a deletion', () => {
    const { change, deletion } = impactOf(six, 'core/Secret/a/s');
    expect(outline(change)).toEqual({
      'env-stale': ['Deployment web ×2'],
      'next-start': ['CronJob nightly'],
      'sub-path': ['DaemonSet agent'],
      'file-updates': ['StatefulSet db'],
      'next-pull': ['ServiceAccount puller'],
      refers: ['Ingress tls'],
      downstream: ['Service web'],
    });
    expect(outline(deletion)).toEqual({
      'cannot-start': ['DaemonSet agent', 'Deployment web ×2', 'StatefulSet db'],
      'pull-fails': ['ServiceAccount puller'],
      dangling: ['Ingress tls'],
      optional: ['CronJob nightly'],
      downstream: ['Service web'],
    });
  });

  it('never says of one workload that it cannot start and that it can', () => {
    const uses = [true, false].flatMap((optional) => [
      { required: !optional, env: `{secretRef: {name: s, optional: ${optional}}}` },
      { required: !optional, volume: `secret: {secretName: s, optional: ${optional}}`, isMounted: true },
      { required: false, volume: `secret: {secretName: s, optional: ${optional}}` },
    ]);
    for (const pair of uses.flatMap((first) => uses.map((second) => [first, second]))) {
      const volumes = pair.flatMap(({ volume }, at) => (volume ? `{name: v${at}, ${volume}}` : []));
      const mounts = pair.flatMap(({ isMounted }, at) => (isMounted ? `{name: v${at}, mountPath: /${at}}` : []));
      const envFrom = pair.flatMap(({ env }) => env ?? []);
      const spec = `volumes: [${volumes.join()}], containers: [{name: c, envFrom: [${envFrom.join()}], volumeMounts: [${mounts.join()}]}]`;
      const effects = Object.keys(outline(impactOf(SECRET + app('web', spec), 'core/Secret/a/s').deletion));
      const harmless = [
        envFrom.length + mounts.length > 0 && 'optional',
        volumes.length > mounts.length && 'unmounted',
      ];
      expect(effects, spec).toEqual(
        pair.some(({ required }) => required) ? ['cannot-start', 'downstream'] : harmless.filter(Boolean),
      );
    }
  });

  it('asks for no restart of a workload that is scaled to zero', () => {
    const idle = doc('Deployment', 'idle', `spec: {replicas: 0, template: {spec: {${mounting('mountPath: /s')}}}}`);
    expect(outline(impactOf(SECRET + idle, 'core/Secret/a/s').change)).toEqual({ 'next-start': ['Deployment idle'] });
  });

  it('says both when one volume is mounted both ways, and neither when it is not mounted', () => {
    const pods =
      doc('Pod', 'both', `spec: {${mounting('mountPath: /s', 'mountPath: /k, subPathExpr: k')}}`) +
      doc('Pod', 'none', `spec: {${mounting()}}`);
    expect(outline(impactOf(SECRET + pods, 'core/Secret/a/s').change)).toEqual({
      'sub-path': ['Pod both'],
      'file-updates': ['Pod both'],
      unmounted: ['Pod none'],
    });
  });

  it('gives the path to each, and marks all that lies behind a guess', () => {
    const caller = app('shop', 'containers: [{name: c, env: [{name: WEB_URL, value: "http://web"}]}]');
    const entries = impactOf(SECRET + app('web', ENV) + INGRESS + caller, 'core/Secret/a/s').change.groups.flatMap(
      (group) => group.entries,
    );
    expect(
      entries.map(({ node, via, inferred }) => [[...via, node.id].map(nameWithKind).join(' > '), inferred]),
    ).toEqual([
      ['Deployment web', undefined],
      ['Deployment web > Service web', undefined],
      ['Deployment web > Service web > Ingress front', undefined],
      ['Deployment web > Service web > Deployment shop', true],
      ['Deployment web > Service web > Deployment shop > Service shop', true],
    ]);
    expect(entries[0]?.edges.map(({ field }) => field)).toEqual([
      'spec.template.spec.containers[name=c].env[name=P].valueFrom.secretKeyRef.name',
    ]);
  });

  it('tells an old revision from a running one', () => {
    const old = doc('ReplicaSet', 'old', `spec: {replicas: 0, template: {spec: {${ENV}}}}`, ownedBy('Deployment/web'));
    expect(outline(impactOf(SECRET + app('web', 'containers: []') + old, 'core/Secret/a/s').deletion)).toEqual({
      dormant: ['Deployment web'],
    });
    expect(outline(impactOf(SECRET + app('web', ENV) + old, 'core/Secret/a/s').deletion)).not.toHaveProperty('dormant');
  });
});

describe('a deletion', () => {
  const web = app('web', 'containers: []') + INGRESS;

  it('of a Deployment takes its pods and leaves its Service with none', () => {
    const scaler = doc(
      'HorizontalPodAutoscaler',
      'hpa',
      'spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}',
    );
    const { change, deletion } = impactOf(web + scaler, 'apps/Deployment/a/web');
    expect(outline(deletion)).toEqual({
      collected: ['ReplicaSet web-rs ×2'],
      'no-backends': ['Service web'],
      dangling: ['HorizontalPodAutoscaler hpa'],
      downstream: ['Ingress front'],
    });
    expect(deletion.deleted).toEqual([
      { kind: 'Pod', count: 2 },
      { kind: 'ReplicaSet', count: 1 },
    ]);
    expect(outline(change)['rolled-out']).toEqual(['ReplicaSet web-rs ×2']);
  });

  it('of one pod, or of its Node, goes no further than a Service that has others', () => {
    const { deletion } = impactOf(web, 'core/Pod/a/web-1');
    expect(outline(deletion)).toEqual({ 'fewer-backends': ['Service web'] });
    expect(deletion.notes).toEqual(['ReplicaSet web-rs controls it, and may make another.']);
    expect(outline(impactOf(web + doc('Node', 'n1', '', ''), 'core/Node/_/n1').deletion)).toEqual({
      stranded: ['Deployment web ×1'],
      'fewer-backends': ['Service web'],
    });
  });

  it('of a Role reaches the pods that run with it', () => {
    const binding = doc(
      'RoleBinding',
      'b',
      'roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: sa}]',
    );
    const yaml = doc('Role', 'r') + binding + doc('ServiceAccount', 'sa') + app('web', 'serviceAccountName: sa');
    expect(outline(impactOf(yaml, 'rbac.authorization.k8s.io/Role/a/r').deletion)).toEqual({
      revoked: ['RoleBinding b'],
      downstream: ['ServiceAccount sa', 'Deployment web ×2', 'Service web'],
    });
  });

  it('is undecided where another owner is unseen, and ends on circular owners', () => {
    const yaml =
      doc('ConfigMap', 'one', '', ownedBy('ConfigMap/two')) +
      doc('ConfigMap', 'two', '', ownedBy('ConfigMap/one')) +
      doc('ConfigMap', 'shared', '', ownedBy('ConfigMap/one', 'Secret/s'));
    expect(outline(impactOf(yaml, 'core/ConfigMap/a/one').deletion)).toEqual({
      collected: ['ConfigMap shared', 'ConfigMap two'],
    });
    expect(outline(impactOf(clusterOf(yaml, { complete: false }), 'core/ConfigMap/a/one').deletion)).toEqual({
      collected: ['ConfigMap two'],
      'unseen-owner': ['ConfigMap shared'],
    });
  });

  it("of a claim spares a volume that is another claim's", () => {
    const volume = doc(
      'PersistentVolume',
      'pv',
      'spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {name: holder, namespace: a}}',
      '',
    );
    const yaml =
      volume +
      ['holder', 'hopeful'].map((name) => doc('PersistentVolumeClaim', name, 'spec: {volumeName: pv}')).join('');
    expect(impactOf(yaml, 'core/PersistentVolumeClaim/a/hopeful').deletion.deleted).toEqual([]);
    expect(impactOf(yaml, 'core/PersistentVolumeClaim/a/holder').deletion.deleted).toEqual([
      { kind: 'PersistentVolume', count: 1 },
    ]);
  });

  it('counts exactly what it does not list', () => {
    const many = Array.from({ length: 250 }, (_, index) => doc('ConfigMap', `c${index}`)).join('');
    const { groups, deleted } = impactOf(doc('Namespace', 'a', '', '') + many, 'core/Namespace/_/a').deletion;
    expect(groups.map(({ total, entries }) => [total, entries.length])).toEqual([[250, 200]]);
    expect(deleted).toEqual([{ kind: 'ConfigMap', count: 250 }]);
  });
});

describe('caveats', () => {
  it('are absent when all is seen', () => {
    expect(impactOf(SECRET, 'core/Secret/a/s', 'files').caveats).toEqual([]);
  });

  it('say that files prove nothing', () => {
    expect(impactOf(clusterOf(SECRET, { complete: false }), 'core/Secret/a/s', 'files').caveats).toEqual([
      expect.stringContaining('Files prove nothing absent'),
    ]);
  });

  it('name unseen kinds and unread namespaces', () => {
    const cluster = clusterOf(SECRET, { complete: false });
    cluster.graph.apply(
      { type: 'coverage', coverage: { kind: 'batch/CronJob', namespace: null, status: 'forbidden' } },
      NOW,
    );
    cluster.graph.apply({ type: 'coverage', coverage: { kind: 'core/Pod', namespace: 'a', status: 'synced' } }, NOW);
    expect(impactOf(cluster, 'core/Secret/a/s').caveats).toEqual([
      expect.stringMatching(/: CronJob\.$/),
      expect.stringContaining('only in a.'),
    ]);
  });
});
