import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createGraph } from '@/lib/analysis';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { GraphReader } from '@/lib/analysis/health/reader';
import { make } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { Coverage, SourceEvent } from '@/lib/k8s/source-event';
import { MISSING_GRACE_MS } from '@/lib/store/rule-context';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { packedCluster } from '@/lib/testing/packed-cluster';
import { driftReport, driftSummary } from './report';
import { driftSettings } from './settings';
import { desire, helmRecord, object, owns } from './testing/drifting';

const WEB = 'apps/Deployment/shop/web';
const web = (replicas: number, metadata?: JsonObject) =>
  object('apps/v1/Deployment', `spec: {replicas: ${replicas}}`, metadata);
const applied = (declared: KubeObject) => ({ annotations: { [LAST_APPLIED]: JSON.stringify(declared) } });
const HPA = object(
  'autoscaling/v2/HorizontalPodAutoscaler',
  'spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}',
);
const widget = (size: string, metadata?: JsonObject) =>
  object('example.com/v1/Widget', `spec: {size: ${size}}`, metadata);
const WIDGET_CRD = object(
  'apiextensions.k8s.io/v1/CustomResourceDefinition',
  `spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {size: {pattern: "[KMGTPE]i"}}}}}}}]}`,
  { name: 'widgets.example.com', namespace: undefined },
);
const NO_SECRETS: Scope = { key: 'no secrets', allows: (kind) => kind !== 'core/Secret' };
const declaredIn = (db: ClusterView) => driftReport(db, WEB)?.fields.map(({ declared, change }) => declared ?? change);
const coverage = (kind: string, status: Coverage['status'], more = {}): SourceEvent => ({
  type: 'coverage',
  coverage: { kind, namespace: null, status, ...more },
});

describe('declarations', () => {
  it('count in the order --desired, Helm, last-applied', () => {
    const cluster = clusterOf([web(9, applied(web(1)))]);
    expect(declaredIn(cluster.read())).toEqual([1]);
    cluster.upsert([helmRecord(1, 'deployed', [web(2)])]);
    expect(declaredIn(cluster.read())).toEqual([2]);
    cluster.graph.apply(desire(web(3)), NOW);
    expect(declaredIn(cluster.read())).toEqual([3]);
  });

  it.each([
    ['failed', [3], ['helm-unsettled', 'blame-unavailable']],
    ['pending-upgrade', [], ['helm-unsettled']],
    ['uninstalled', [], []],
  ])('follow the newest revision when it is %s', (status, declared, codes) => {
    const db = clusterOf([helmRecord(10, status, [web(3)]), helmRecord(9, 'deployed', [web(2)]), web(9)]).read();
    expect(declaredIn(db)).toEqual(declared);
    expect(driftSummary(db).notices.map(({ code }) => code)).toEqual(codes);
  });

  it('take neither revision for drift after a failed upgrade, and miss nothing that only the failed one has', () => {
    const added = { ...web(1), metadata: { ...web(1).metadata, name: 'added' } };
    const records = [helmRecord(2, 'failed', [web(3), added]), helmRecord(1, 'deployed', [web(2)])];
    const drifted = (replicas: number) => driftSummary(clusterOf([...records, web(replicas)]).read()).drifted.length;
    expect([2, 3, 9].map(drifted)).toEqual([0, 0, 1]);
  });

  it('leave out an annotation that was copied, or that a later applier outdated', () => {
    const managedFields = [
      owns('kubectl-client-side-apply', [`metadata>annotations>${LAST_APPLIED}`]),
      owns('argocd-controller', ['spec>replicas'], { operation: 'Apply', time: '2026-01-01T11:00:00Z' }),
    ];
    for (const metadata of [
      applied(web(1, { name: 'other' })),
      applied(web(1, { namespace: 'other' })),
      { ...applied(web(1)), managedFields },
      { annotations: { [LAST_APPLIED]: '{' } },
    ]) {
      expect(declaredIn(clusterOf([web(9, metadata)]).read())).toEqual([]);
    }
  });

  it("give a new release's objects a moment to arrive", () => {
    const cluster = clusterOf([]);
    cluster.upsert([helmRecord(1, 'deployed', [web(2)])]);
    expect(declaredIn(cluster.read())).toEqual([]);
    expect(cluster.read().nextDeadline).toBe(NOW + MISSING_GRACE_MS);
    expect(declaredIn(cluster.read(NOW + MISSING_GRACE_MS))).toEqual(['absent']);
  });

  it('do not miss a Job that was declared to be cleaned up', () => {
    const cluster = clusterOf([
      helmRecord(1, 'deployed', [object('batch/v1/Job', 'spec: {ttlSecondsAfterFinished: 0}')]),
    ]);
    expect(cluster.read().notable()).toEqual([]);
  });

  it('are unreadable, not absent, for as long as their kind is unseen', () => {
    const { graph, read } = clusterOf([], { complete: false });
    graph.apply(desire(web(1)), NOW);
    graph.apply(coverage('apps/Deployment', 'forbidden'), NOW);
    expect([read().notable(), read().unreadable.length]).toEqual([[], 1]);
    graph.apply(coverage('apps/Deployment', 'synced'), NOW);
    expect([read().notable(), read().unreadable]).toEqual([[WEB], []]);
  });

  it('make strays of neither owned, system nor Helm objects', () => {
    const named = (type: string, name: string, metadata = {}) => object(type, '{}', { name, ...metadata });
    const cluster = clusterOf([
      web(1),
      named('v1/ConfigMap', 'stray'),
      named('v1/ConfigMap', 'elsewhere', { namespace: 'other' }),
      named('v1/ConfigMap', 'kube-root-ca.crt'),
      named('v1/ServiceAccount', 'default'),
      named('v1/Pod', 'owned', { ownerReferences: [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }] }),
      named('v1/PersistentVolumeClaim', 'data-0', { managedFields: [owns('kube-controller-manager', ['spec'])] }),
      named('v1/ConfigMap', 'charted'),
      helmRecord(1, 'deployed', [named('v1/ConfigMap', 'charted')]),
    ]);
    cluster.graph.apply(desire(web(1)), NOW);
    expect(driftSummary(cluster.read()).drifted).toEqual(['core/ConfigMap/shop/stray']);
  });
});

it('shows a viewer nothing from outside their scope', () => {
  const { reader, graph } = clusterOf([web(9), helmRecord(1, 'deployed', [web(2)])]);
  graph.apply(desire(object('v1/Secret', '{}', { name: 'hidden' })), NOW);
  const db = reader.read(NO_SECRETS, NOW);
  expect(driftSummary(db, 'shop')).toMatchObject({
    compared: { helm: 0, file: 0 },
    notices: [{ code: 'helm-unavailable' }, { code: 'blame-unavailable' }],
  });
  expect(declaredIn(db)).toEqual(['undeclared']);
  expect([driftReport(db, 'core/Secret/shop/hidden'), db.unreadable]).toEqual([undefined, []]);
});

it('survives an annotation that nests without end', () => {
  const endless = JSON.stringify(web(1)).replace(
    '"replicas":1',
    `"selector":${'{"a":'.repeat(3e4)}1${'}'.repeat(3e4)}`,
  );
  const db = clusterOf([web(1, { annotations: { [LAST_APPLIED]: endless } })]).read();
  expect(driftReport(db, WEB)?.notices).toContainEqual(expect.objectContaining({ code: 'not-comparable' }));
});

it('counts what ignore rules hide', () => {
  const settings = driftSettings.parse({ ignore: [{ field: 'spec.replicas' }] });
  const db = clusterOf([web(9, applied(web(1)))], { drift: { settings } }).read();
  expect(driftSummary(db, 'shop')).toMatchObject({
    drifted: [],
    ignored: { fields: 1, objects: [{ id: WEB, fields: 1 }] },
  });
  expect(driftSummary(db, 'other').ignored.fields).toBe(0);
});

it('decompresses one object for one event, and no pod of a workload', () => {
  const config = (index: number, value: string) => object('v1/ConfigMap', `data: {a: ${value}}`, { name: `c${index}` });
  const configs = Array.from({ length: 50 }, (_, index) => config(index, 'a'));
  const cluster = packedCluster(configs);
  cluster.graph.apply(desire(...configs), NOW);
  cluster.read();
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'web' }];
  const unpacked = cluster.unpackedBy(() => {
    cluster.upsert([
      config(7, 'b'),
      object('v1/Pod', '{}', { ownerReferences, managedFields: [owns('kubelet', ['status'])] }),
    ]);
    expect(cluster.read().findingsOf('core/ConfigMap/shop/c7')).toHaveLength(1);
  });
  expect(unpacked).toEqual(['core/ConfigMap/shop/c7']);
});

it('gives the same answer step by step as from scratch, in any order', () => {
  const upsertOrDelete = (...versions: KubeObject[]): SourceEvent[] => [
    ...versions.map((version): SourceEvent => ({ type: 'upsert', object: version })),
    { type: 'delete', id: idOf(versions[0]!) },
  ];
  const undesire = (id: string): SourceEvent => ({ type: 'desired', changed: [], removed: [id], problems: [] });
  // Within a row the last event counts. Rows are independent of each other.
  const rows: SourceEvent[][] = [
    upsertOrDelete(
      web(9, applied(web(1))),
      web(2),
      web(9, { managedFields: [owns('helm', ['spec>paused']), owns('k9s', ['spec>replicas'])] }),
    ),
    upsertOrDelete(HPA),
    upsertOrDelete(WIDGET_CRD),
    upsertOrDelete(widget('1Gi', { namespace: undefined })),
    upsertOrDelete(helmRecord(1, 'deployed', [web(2), widget('1024Mi')])),
    upsertOrDelete(helmRecord(2, 'failed', [web(3)]), helmRecord(2, 'pending-upgrade', [])),
    [desire(web(4)), desire(web(9)), undesire(WEB)],
    [desire(widget('1024Mi')), undesire('example.com/Widget/shop/web')],
    [coverage('*', 'synced'), coverage('*', 'removed')],
    [coverage('apps/Deployment', 'forbidden'), coverage('apps/Deployment', 'synced')],
    [
      coverage('example.com/Widget', 'synced', { resource: { version: 'v1', plural: 'widgets', namespaced: false } }),
      coverage('example.com/Widget', 'removed'),
    ],
  ];
  const answer = (reader: GraphReader) =>
    [EVERYTHING, NO_SECRETS].map((scope) => {
      const db = reader.read(scope, NOW + MISSING_GRACE_MS);
      const summary = driftSummary(db);
      return [summary, summary.drifted.map((id) => [db.findingsOf(id), driftReport(db, id)])];
    });
  const fresh = () => {
    const graph = createGraph();
    graph.apply({ type: 'connection', connection: { status: 'connected' } }, NOW);
    return { graph, reader: new GraphReader(graph) };
  };
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(rows.length - 1), fc.nat(11)), { maxLength: 30, size: 'max' }), (steps) => {
      const [live, rebuilt] = [fresh(), fresh()];
      const last = new Map<number, SourceEvent>();
      for (const [row, choice] of steps) {
        last.set(row, rows[row]![choice % rows[row]!.length]!);
        live.graph.apply(last.get(row)!, NOW);
        answer(live.reader);
      }
      for (const event of [...last.values()].reverse()) rebuilt.graph.apply(event, NOW);
      expect(answer(live.reader)).toEqual(answer(rebuilt.reader));
    }),
    { seed: 4, numRuns: 100 },
  );
});

it('waits while a first list pours in, and then compares all that came', () => {
  const settings = (mode: string, metadata = {}) =>
    make('v1', 'ConfigMap', 'shop/settings', { data: { mode } }, metadata);
  const { graph, read } = clusterOf([
    settings('b', { annotations: { [LAST_APPLIED]: JSON.stringify(settings('a')) } }),
  ]);
  const rules = () =>
    read()
      .findingsOf('core/ConfigMap/shop/settings')
      .map(({ rule }) => rule);
  graph.isFilling = true;
  expect(rules()).toEqual([]);
  graph.isFilling = false;
  expect(rules()).toEqual(['drift']);
});
