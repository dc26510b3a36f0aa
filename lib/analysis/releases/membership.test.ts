import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { object } from '@/lib/analysis/drift/testing/drifting';
import { GraphReader } from '@/lib/analysis/health/reader';
import { findings } from '@/lib/analysis/incidents/findings';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { releases } from '@/lib/views/releases/releases';
import { unfoldedGraph } from '@/lib/views/unfolded-graph';
import {
  APP,
  application,
  BY_FLUX_HELM,
  BY_HELM,
  BY_KUSTOMIZATION,
  FLUX_RELEASE,
  fluxRelease,
  KUSTOMIZATION,
  kustomization,
  record,
  RELEASE,
  SETTINGS,
  settings,
  tracked,
} from './testing/releases';

/** Asked from both ends, which must agree. */
function deployers(objects: KubeObject[], { id = SETTINGS, complete = true } = {}): string[] {
  const db = clusterOf(objects, { complete }).read();
  const incoming = db.incoming(id).flatMap(({ type, from }) => (type === 'deploys' ? from : []));
  const outgoing = unfoldedGraph(db, []).edges.flatMap(({ type, from, to }) =>
    type === 'deploys' && to === id ? from : [],
  );
  expect(outgoing.toSorted()).toEqual(incoming.toSorted());
  return incoming;
}

const TENANTS = 'argoproj.io/Application/team/shop';
const tenants = application({}, {}, { namespace: 'team' });
const elsewhere = application({ destination: { name: 'prod' } });
const listing = (status: string) =>
  application({}, { resources: [{ kind: 'ConfigMap', namespace: 'shop', name: 'web', status }] });

describe('Argo CD', () => {
  it.each<[string, KubeObject[], string[]]>([
    [
      'a bare name means the Application beside the controller',
      [tenants, application(), settings({ annotations: tracked() })],
      [APP],
    ],
    ["and never a tenant's", [tenants, settings({ annotations: tracked() })], []],
    [
      "a qualified name means the tenant's",
      [tenants, application(), settings({ annotations: tracked('team_shop:/ConfigMap:shop/web') })],
      [TENANTS],
    ],
    [
      'the tracking id counts before it is listed',
      [application({}, { resources: [] }), settings({ annotations: tracked() })],
      [APP],
    ],
    [
      'a copy in another namespace is none',
      [application(), settings({ annotations: tracked('shop:/ConfigMap:other/web') })],
      [],
    ],
    ['nor is a copy of another kind', [application(), settings({ annotations: tracked('shop:/Secret:shop/web') })], []],
    [
      'a label of any key counts with the listing',
      [listing('OutOfSync'), settings({ labels: { 'acme.io/app': 'shop' } })],
      [APP],
    ],
    [
      "a label alone is a chart's",
      [application({}, { resources: [] }), settings({ labels: { 'app.kubernetes.io/instance': 'shop' } })],
      [],
    ],
    ['what it has never applied is none', [listing('OutOfSync'), settings()], []],
    ['what it lists and lacks is one', [listing('OutOfSync')], [APP]],
    [
      'what it lists in another cluster is none here',
      [elsewhere, settings({ labels: { 'app.kubernetes.io/instance': 'shop' } })],
      [],
    ],
    ['unless that cluster is this one by another name', [elsewhere, settings({ annotations: tracked() })], [APP]],
  ])('%s', (_, objects, expected) => expect(deployers(objects)).toEqual(expected));

  it("takes a cluster-scoped object's id with the destination's namespace", () => {
    const annotations = tracked('shop:rbac.authorization.k8s.io/ClusterRole:shop/web');
    const role = object('rbac.authorization.k8s.io/v1/ClusterRole', '{}', { namespace: undefined, annotations });
    expect(deployers([application(), role], { id: idOf(role) })).toEqual([APP]);
  });
});

describe('a Kustomization', () => {
  const other = kustomization({}, {}, { name: 'other' });
  it.each<[string, KubeObject[], string[]]>([
    ['deploys its inventory', [kustomization(), settings()], [KUSTOMIZATION]],
    [
      'and not what has only its labels',
      [kustomization({}, { inventory: { entries: [] } }), settings({ labels: BY_KUSTOMIZATION })],
      [],
    ],
    [
      'yields to the one that the labels name',
      [kustomization(), other, settings({ labels: BY_KUSTOMIZATION })],
      [KUSTOMIZATION],
    ],
    [
      'has no members here with a kubeConfig',
      [kustomization({ kubeConfig: { secretRef: { name: 'prod' } } }), settings()],
      [],
    ],
  ])('%s', (_, objects, expected) => expect(deployers(objects)).toEqual(expected));

  it('reads the colons of an RBAC name', () => {
    const inventory = { entries: [{ id: '_system__web_rbac.authorization.k8s.io_ClusterRole' }] };
    expect(
      deployers([kustomization({}, { inventory })], { id: 'rbac.authorization.k8s.io/ClusterRole/_/system:web' }),
    ).toEqual([KUSTOMIZATION]);
  });
});

describe('Helm', () => {
  const [member, rendered] = [settings({ annotations: BY_HELM }), [settings()]];
  const underFlux = settings({ annotations: BY_HELM, labels: BY_FLUX_HELM });
  it.each<[string, KubeObject[], string[]]>([
    ['deploys its manifest', [record(1, 'deployed', rendered), member], [RELEASE]],
    [
      'and what a failed upgrade has left out of it',
      [record(1, 'deployed', rendered), record(2, 'failed', []), member],
      [RELEASE],
    ],
    [
      'but not what an earlier revision had',
      [record(1, 'superseded', rendered), record(2, 'deployed', []), member],
      [],
    ],
    ['nor what an uninstall kept', [record(1, 'uninstalled', rendered), member], []],
    [
      'nor what another release has taken',
      [record(1, 'deployed', rendered), settings({ annotations: { ...BY_HELM, 'meta.helm.sh/release-name': 'new' } })],
      [],
    ],
    [
      'under Flux, both deploy it',
      [fluxRelease(), record(1, 'deployed', rendered), underFlux],
      [FLUX_RELEASE, RELEASE],
    ],
    ['a copy of the labels is no member', [fluxRelease(), record(1, 'deployed', []), underFlux], []],
  ])('%s', (_, objects, expected) => expect(deployers(objects)).toEqual(expected));

  it('is known by its annotations where Secrets cannot be read, but not by their copies', () => {
    expect(deployers([member], { complete: false })).toEqual([RELEASE]);
    const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }];
    expect(deployers([settings({ annotations: BY_HELM, ownerReferences })], { complete: false })).toEqual([]);
    expect(clusterOf([member], { complete: false }).read().node(RELEASE)).toMatchObject({
      presence: 'implied',
      state: 'unknown',
    });
  });

  it('links a HelmRelease to a release that installs into another namespace', () => {
    const secret = record(1, 'deployed', [], { release: 'team-shop', targetNamespace: 'team' });
    expect(
      deployers([fluxRelease({ targetNamespace: 'team' }), secret], { id: 'helm.sh/Release/shop/team-shop' }),
    ).toEqual([FLUX_RELEASE]);
  });

  it('is a node of the graph even without members', () => {
    const db = clusterOf([record(3, 'deployed', [], { chart: 'shop-1.0.0' })]).read();
    expect(unfoldedGraph(db, ['shop']).nodes).toContainEqual(
      expect.objectContaining({
        id: RELEASE,
        presence: 'implied',
        state: 'converged',
        summary: 'shop-1.0.0 · revision 3',
      }),
    );
    expect(unfoldedGraph(db, ['other']).nodes).toEqual([]);
  });
});

it('gives from its caches what a new reader would, for any viewer', () => {
  const variants = [
    ...[application(), application({}, { health: { status: 'Degraded' } }), listing('OutOfSync'), elsewhere, tenants],
    application({ ignoreDifferences: [{ kind: 'ConfigMap', jsonPointers: ['/data'] }] }),
    ...[kustomization(), kustomization({}, { inventory: { entries: [] } }), kustomization({}, {}, { name: 'other' })],
    ...[
      fluxRelease(),
      fluxRelease({ releaseName: 'other' }),
      fluxRelease({ driftDetection: { ignore: [{ paths: [''] }] } }),
    ],
    ...['deployed', 'failed', 'superseded', 'uninstalled'].flatMap((status) => [
      record(1, status, [settings()]),
      record(2, status, []),
    ]),
    ...[
      {},
      { annotations: tracked() },
      { annotations: BY_HELM, labels: BY_FLUX_HELM },
      { labels: BY_KUSTOMIZATION },
    ].map((marks) => settings(marks, { mode: 'b' })),
    object('apps/v1/Deployment', 'spec: {replicas: 1}', { uid: 'web' }),
  ];
  const noSecrets: Scope = {
    key: 'view',
    allows: (kind, namespace) => namespace === 'shop' && kind !== 'core/Secret',
    namespaces: ['shop'],
  };
  const steps = fc.array(fc.tuple(fc.constantFrom(...variants), fc.integer({ min: 0, max: 4 })), {
    minLength: 5,
    maxLength: 15,
  });
  fc.assert(
    fc.property(steps, (writes) => {
      const cluster = clusterOf([]);
      for (const [each, choice] of writes) {
        if (choice === 0) cluster.remove(each);
        else cluster.upsert([each]);
        const fresh = new GraphReader(cluster.graph);
        for (const scope of [EVERYTHING, noSecrets]) {
          const [cached, anew] = [cluster.reader, fresh].map((reader) => {
            const db = reader.read(scope, NOW);
            return [unfoldedGraph(db, []), releases(db, []), findings(db, [])];
          });
          expect(cached).toEqual(anew);
        }
      }
    }),
    { seed: 14, numRuns: 50 },
  );
});
