import { describe, expect, it } from 'vitest';
import { createGraph, type AnalysedGraphOptions } from '@/lib/analysis';
import { driftReport } from '@/lib/analysis/drift/report';
import { DEFAULT_DRIFT_SETTINGS } from '@/lib/analysis/drift/settings';
import { object, owns } from '@/lib/analysis/drift/testing/drifting';
import { findings } from '@/lib/analysis/incidents/findings';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { formatDigest } from '@/lib/k8s/redaction';
import type { Coverage } from '@/lib/k8s/source-event';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { against } from './against';
import { Baseline } from './baseline';
import { baselineSummary } from './summary';

const EVERYWHERE: Coverage = { kind: '*', namespace: null, status: 'synced' };

function since(
  saved: KubeObject[],
  live: KubeObject[],
  options: AnalysedGraphOptions & { seen?: Coverage; complete?: boolean } = {},
) {
  const events = [
    ...saved.map((each) => ({ type: 'upsert' as const, object: each })),
    { type: 'coverage' as const, coverage: options.seen ?? EVERYWHERE },
  ];
  const baseline = new Baseline({ name: 'v1', at: NOW, objects: saved.length }, createGraph());
  for (const event of events) baseline.add(event);
  const cluster = clusterOf(live, options);
  const read = () => against(cluster.read(), baseline);
  return {
    ...cluster,
    read,
    drift: () => findings(read(), []).filter(({ rule }) => rule === 'drift'),
    notices: (...namespaces: string[]) => baselineSummary(read(), namespaces)!.notices,
  };
}

const by = (manager: string, ...paths: string[]) => ({ managedFields: [owns(manager, paths)] });
const config = (data: string, metadata = {}) => object('v1/ConfigMap', `data: ${data}`, metadata);
const secret = (key: string, digest: string) => object('v1/Secret', `data: { token: '${formatDigest(key, digest)}' }`);
const deployment = (replicas: number, container = '', metadata = {}) =>
  object(
    'apps/v1/Deployment',
    `spec: { replicas: ${replicas}, template: { spec: { containers: [{ name: app, ${container} }] } } }`,
    metadata,
  );
const pod = (name: string) =>
  object('v1/Pod', '{}', { name, ownerReferences: [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'web' }] });

describe('drift from a baseline', () => {
  it('has both values, the manager, the time and a restore command, and clears when it is undone', () => {
    const cluster = since([config('{ mode: fast }')], [config('{ mode: fast }')]);
    expect(cluster.drift()).toEqual([]);
    cluster.upsert([config('{ mode: slow }', by('kubectl-edit', 'data>mode'))]);
    expect(cluster.drift()).toMatchObject([
      {
        severity: 'warning',
        message: 'ConfigMap web has data.mode set to "slow" by kubectl-edit since baseline v1, where it was "fast"',
        field: 'data.mode',
        declared: 'fast',
        live: 'slow',
        managers: ['kubectl-edit'],
        since: '2026-01-01T10:00:00Z',
      },
    ]);
    expect(driftReport(cluster.read(), 'core/ConfigMap/shop/web')!.fields[0]!.restore).toContain('"value":"fast"');
    cluster.upsert([config('{ mode: fast }')]);
    expect(cluster.drift()).toEqual([]);
  });

  it('follows objects that come and go', () => {
    const [old, fresh] = [config('{}'), config('{}', { name: 'system:new', ...by('kubectl-create', 'data') })];
    const cluster = since([old], [old]);
    expect(cluster.drift()).toEqual([]);
    cluster.remove(old);
    cluster.upsert([fresh]);
    expect(cluster.drift().map(({ severity, message }) => `${severity}: ${message}`)).toEqual([
      'warning: ConfigMap system:new was created by kubectl-create since baseline v1',
      'warning: ConfigMap web was deleted since baseline v1',
    ]);
    cluster.remove(fresh);
    expect(cluster.drift()).toMatchObject([{ object: idOf(old) }]);
  });

  it('takes a struct that a script added as one difference', () => {
    const probe = 'livenessProbe: { httpGet: { path: /up, port: 80 } }';
    const { drift } = since([deployment(1)], [deployment(1, probe, by('OpenAPI-Generator', 'spec>template'))]);
    expect(drift()).toMatchObject([{ field: 'spec.template.spec.containers[name=app].livenessProbe' }]);
  });

  it("names a Secret's changed key, and no digest", () => {
    const { drift } = since([secret('aa', '11')], [secret('aa', '22')]);
    expect(drift()).toMatchObject([{ field: 'data.token' }]);
    expect(JSON.stringify(drift())).not.toContain('digest');
  });

  it('cannot compare Secrets under another key', () => {
    const { drift, notices } = since([secret('aa', '11')], [secret('bb', '22')]);
    expect([drift(), notices()]).toMatchObject([[], [{ code: 'not-comparable' }]]);
  });

  it('obeys ignore rules', () => {
    const settings = { ...DEFAULT_DRIFT_SETTINGS, ignore: [{ field: 'data.a' }] };
    const { drift } = since([config('{ a: x, b: x }')], [config('{ a: z, b: z }')], { drift: { settings } });
    expect(drift()).toMatchObject([{ field: 'data.b' }]);
  });
});

describe('is quiet about', () => {
  const service = (address: string) => object('v1/Service', `spec: { clusterIP: ${address} }`);
  const lease = (time: string) => object('coordination.k8s.io/v1/Lease', `spec: { renewTime: ${time} }`);
  const node = (spec: string, metadata = {}) =>
    object('v1/Node', `spec: ${spec}`, { namespace: undefined, ...metadata });
  const tainted = node('{ taints: [{ key: not-ready }] }', by('kube-controller-manager', 'spec>taints'));
  const noted = (beat: string) =>
    config('{}', { annotations: { beat }, ...by('operator', 'metadata>annotations>beat') });

  it.each<[string, KubeObject[], KubeObject[]]>([
    ['status', [object('v1/Service', 'status: { a: 1 }')], [object('v1/Service', 'status: { a: 2 }')]],
    ['the new address of a Service that was made again', [service('10.0.0.1')], [service('10.0.0.2')]],
    ['replaced pods', [pod('a')], [pod('b')]],
    ['Leases', [lease('a')], [lease('b')]],
    ['a taint that a controller sets', [node('{}')], [tainted]],
    ['a taint that a controller lifts', [tainted], [node('{}')]],
    ['a new Node', [], [node('{}')]],
    ["a controller's annotation", [noted('a')], [noted('b')]],
    ['what comes with a namespace', [], [object('v1/ServiceAccount', '{}', { name: 'default' })]],
    ['a Job that expired', [object('batch/v1/Job', 'spec: { ttlSecondsAfterFinished: 1 }')], []],
  ])('%s', (_, saved, live) => expect(since(saved, live).drift()).toEqual([]));

  it('replicas, for as long as an autoscaler sets them', () => {
    const target = 'spec: { scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web } }';
    const hpa = object('autoscaling/v2/HorizontalPodAutoscaler', target);
    const cluster = since([deployment(1), hpa], [deployment(5), hpa]);
    expect(cluster.drift()).toEqual([]);
    cluster.remove(hpa);
    expect(cluster.drift().map(({ field }) => field)).toEqual(['spec.replicas', undefined]);
  });
});

describe('claims nothing', () => {
  it('where the baseline could not see', () => {
    const live = [config('{}'), config('{}', { namespace: 'other' })];
    const { drift, notices } = since([], live, { seen: { ...EVERYWHERE, namespace: 'shop' } });
    expect(drift()).toMatchObject([{ object: 'core/ConfigMap/shop/web' }]);
    expect([notices(), notices('shop')]).toMatchObject([[{ code: 'unseen' }], []]);
  });

  it('where the source cannot see now, until it can', () => {
    const { drift, notices, graph } = since([config('{}')], [], { complete: false });
    expect([drift(), notices(), notices('other')]).toMatchObject([[], [{ code: 'unreadable' }], []]);
    graph.apply({ type: 'coverage', coverage: EVERYWHERE }, NOW);
    expect([drift().length, notices()]).toEqual([1, []]);
  });
});
