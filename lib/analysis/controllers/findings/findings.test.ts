import { describe, expect, it } from 'vitest';
import {
  definition,
  deployment,
  lease,
  made,
  ownedBy,
  resource,
  wrote,
  ago,
} from '@/lib/analysis/controllers/testing/objects';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { findings, incidents } from '@/lib/analysis/incidents/findings';
import type { KubeObject } from '@/lib/k8s/identity';
import { clusterOf, NOW } from '@/lib/testing/cluster';

const MINUTE = 60_000;
const account = (name: string) => made('v1', 'ServiceAccount', name);
const sentences = (objects: KubeObject[], options = {}) =>
  incidents(clusterOf(objects, options).read()).map(({ sentence }) => sentence);
const said = (db: ClusterView, rule: string) =>
  findings(db, []).flatMap((each) => (each.rule === rule ? `${each.severity}: ${each.message}` : []));

describe('a controller that is down', () => {
  const cache = (metadata = {}) => resource('acme.dev', 'Cache', 'one', 'cache-operator', metadata);
  const base = [definition('acme.dev', 'Cache'), account('cache-operator'), cache()];
  const expired = lease('cache-lock', 'elsewhere', 300, 'cache-operator');
  const heartbeat = lease('other', 'other', 1);

  it('is reported when it is scaled to zero, or known only by a Lease that has expired', () => {
    const opening = 'Nothing reconciles 1 Cache because controller cache-operator is down';
    expect(sentences([...base, deployment('cache-operator', 0)])).toEqual([
      `${opening}: Deployment cache-operator is scaled to zero`,
    ]);
    expect(sentences([...base, expired, heartbeat])).toEqual([
      `${opening}: Lease cache-lock was last renewed at 2026-01-01T11:55:00Z`,
    ]);
  });

  it.each<[string, KubeObject[], object?]>([
    ['it has no objects', [...base.slice(0, 2), deployment('acme-operator', 0), account('acme-operator')]],
    ['nothing of it can be seen', base],
    ['it is restarting', [...base, deployment('cache-operator', 1, 0)]],
    ['it runs outside the cluster', [...base, deployment('cache-operator', 0), lease('cache-operator', 'laptop', 1)]],
    ['no later renewal of any Lease has arrived', [...base, expired]],
    ['renewals are not recorded', [...base, expired, heartbeat], { hasHeartbeats: false }],
    ['its Lease is older than its pods', [...base, expired, heartbeat, deployment('cache-operator')]],
    [
      'another has taken over',
      [...base, expired, lease('new', 'x', 1, 'new-operator'), resource('acme.dev', 'Cache', 'two', 'new-operator')],
    ],
  ])('is not reported when %s', (_name, objects, options) => {
    expect(sentences(objects, options)).toEqual([]);
  });

  it('is the cause of a deletion that waits for its finalizer', () => {
    const managedFields = [wrote('cache-operator', 'metadata.finalizers'), wrote('cache-operator', 'status.a')];
    const deleted = cache({ deletionTimestamp: ago(5), finalizers: ['acme.dev/cleanup'], managedFields });
    expect(sentences([...base, deleted, deployment('cache-operator', 0)])).toEqual([
      expect.stringMatching(/^Cache one cannot finish being deleted because its controller cache-operator is down/),
    ]);
  });

  it('is one incident with the failure of its own workload and its stalled resources', () => {
    const operator = deployment('cache-operator', 1, 0);
    const conditions = [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }];
    const failing = { ...operator, status: { ...(operator.status as object), conditions } };
    const [incident, ...others] = incidents(clusterOf([...base, cache({ generation: 2 }), failing]).read());
    expect(others).toEqual([]);
    expect(incident?.sentence).toMatch(/cache-operator.*\. While it is down, nothing reconciles 1 Cache$/);
    expect(incident?.findings.map(({ rule }) => rule).sort()).toEqual(['controller-down', 'degraded', 'stalled']);
    expect(incident?.affected).toContain('acme.dev/Cache/ops/one');
  });
});

describe('an orphan', () => {
  const owner = made('v1', 'Secret', 'owner');
  const child = made('v1', 'ConfigMap', 'child', { ownerReferences: [ownedBy(owner)] });
  const opening = 'ConfigMap child is an orphan: its owner, Secret owner,';

  it('is left to the garbage collector for two minutes', () => {
    const cluster = clusterOf([child, owner]);
    cluster.remove(owner);
    expect(said(cluster.read(NOW + MINUTE), 'orphan')).toEqual([]);
    expect(cluster.read(NOW + MINUTE).nextDeadline).toBe(NOW + 2 * MINUTE);
    expect(said(cluster.read(NOW + 2 * MINUTE), 'orphan')).toEqual([
      `warning: ${opening} does not exist, and the garbage collector has not removed it`,
    ]);
    cluster.upsert([owner]);
    expect(said(cluster.read(NOW + 3 * MINUTE), 'orphan')).toEqual([]);
  });

  it('is only information at first sight, and does not attach to a namesake', () => {
    const namesake = made('v1', 'Secret', 'owner', { uid: 'another' });
    expect(said(clusterOf([child, namesake]).read(), 'orphan')).toEqual([
      `info: ${opening} has been replaced by another of that name`,
    ]);
  });

  it('is none in a partial dump, or while one of its owners is left', () => {
    expect(said(clusterOf([child], { complete: false }).read(NOW + 10 * MINUTE), 'orphan')).toEqual([]);
    const second = made('v1', 'Secret', 'second');
    const shared = made('v1', 'ConfigMap', 'child', { ownerReferences: [ownedBy(owner), ownedBy(second)] });
    expect(said(clusterOf([shared, second]).read(NOW + 10 * MINUTE), 'orphan')).toEqual([]);
  });
});

describe('two controllers claim one object', () => {
  const contests = (...objects: KubeObject[]) => said(clusterOf(objects).read(), 'contested');
  const writtenBy = (managedFields: object[], metadata = {}) =>
    made('v1', 'ConfigMap', 'a', { managedFields, ...metadata } as never);

  it('as its controlling owners', () => {
    const owners = [made('v1', 'Secret', 'x'), made('v1', 'Secret', 'y')];
    expect(contests(...owners, made('v1', 'ConfigMap', 'a', { ownerReferences: owners.map(ownedBy) }))).toEqual([
      'warning: ConfigMap a names both Secret x and Secret y as its controller',
    ]);
  });

  it('as controlling owners, of which one has no namespace', () => {
    const owners = [made('v1', 'Secret', 'x'), made('v1', 'Namespace', 'ops', { namespace: undefined })];
    const db = clusterOf([...owners, made('v1', 'ConfigMap', 'a', { ownerReferences: owners.map(ownedBy) })]).read();
    const contest = findings(db, []).find(({ rule }) => rule === 'contested');
    expect(contest?.related).toEqual(['core/Secret/ops/x', 'core/Namespace/_/ops']);
  });

  it('by owning one field, which different fields or a person do not amount to', () => {
    expect(contests(writtenBy([wrote('left', 'data.x'), wrote('right', 'data.x')]))).toEqual([
      'info: left and right both own data.x of ConfigMap a. They agree on its value for now',
    ]);
    expect(contests(writtenBy([wrote('left', 'data.x'), wrote('right', 'data.y'), wrote('helm', 'data.x')]))).toEqual(
      [],
    );
    const inItem = (manager: string, key: string) =>
      wrote(manager, '', { fieldsV1: { 'f:items': { 'k:{"name":"app"}': { '.': {}, 'f:name': {}, [key]: {} } } } });
    expect(contests(writtenBy([inItem('left', 'f:image'), inItem('right', 'f:env')]))).toEqual([]);
  });

  it('as Argo CD and Flux, while both still have it', () => {
    const object = writtenBy([wrote('argocd-controller', 'data.x'), wrote('kustomize-controller', 'data.x')], {
      labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': 'ops' },
      annotations: { 'argocd.argoproj.io/tracking-id': 'shop:/ConfigMap:ops/a' },
    });
    const application = made('argoproj.io/v1alpha1', 'Application', 'shop');
    expect(contests(object, application, made('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'apps'))).toEqual([
      "warning: Argo CD Application shop and Flux Kustomization apps both apply ConfigMap a, and each will undo the other's changes",
    ]);
    expect(contests(object, application)).toEqual([expect.stringMatching(/^info/)]);
  });

  it('as its autoscalers', () => {
    const spec = { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } };
    const scalers = ['cpu', 'queue'].map((name) =>
      made('autoscaling/v2', 'HorizontalPodAutoscaler', name, {}, { spec }),
    );
    expect(contests(deployment('web'), ...scalers)).toEqual([
      'warning: Autoscalers cpu and queue each set the replicas of Deployment web',
    ]);
    expect(contests(deployment('web'), scalers[0]!)).toEqual([]);
  });
});
