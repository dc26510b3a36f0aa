import { expect, it } from 'vitest';
import { driftReport } from '@/lib/analysis/drift/report';
import { object, owns, reportOf } from '@/lib/analysis/drift/testing/drifting';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { clusterOf } from '@/lib/testing/cluster';

const APPLICATION = object(
  'argoproj.io/v1alpha1/Application',
  `
spec:
  source: { repoURL: "https://ann:token@example.com/shop.git", path: prod, targetRevision: main }
  syncPolicy: { automated: { selfHeal: true } }
status:
  sync: { status: Synced, revision: abc }
  resources: [{ kind: ConfigMap, namespace: shop, name: web, status: OutOfSync }]`,
  { name: 'shop', namespace: 'argocd' },
);
const FLUX = [
  object(
    'kustomize.toolkit.fluxcd.io/v1/Kustomization',
    `
spec: { path: ./prod, sourceRef: { kind: GitRepository, name: web } }
status: { lastAppliedRevision: "main@sha1:abc", conditions: [{ type: Ready, status: "False", reason: BuildFailed }] }`,
  ),
  object(
    'source.toolkit.fluxcd.io/v1/GitRepository',
    'spec: {url: "https://example.com/shop.git", ref: {branch: main}}',
  ),
];

function report(metadata: JsonObject, beside: KubeObject[]) {
  return reportOf(object('v1/ConfigMap', 'data: {a: a}', metadata), object('v1/ConfigMap', 'data: {a: b}', metadata), {
    beside,
  });
}
const tracked = (name: string) => ({
  annotations: { 'argocd.argoproj.io/tracking-id': `shop:/ConfigMap:shop/${name}` },
});

it.each([tracked('web'), { labels: { 'app.kubernetes.io/instance': 'shop' } }])(
  "shows Argo CD's word for %j",
  (mark) => {
    const { gitOps, fields } = report({ ...mark, managedFields: [owns('argocd-controller', ['data>a'])] }, [
      APPLICATION,
    ]);
    expect(gitOps).toMatchObject({
      owner: 'argoproj.io/Application/argocd/shop',
      sources: [{ url: 'https://example.com/shop.git', path: 'prod', targetRevision: 'main' }],
      sync: 'OutOfSync',
      revision: 'abc',
      selfHeals: true,
    });
    expect(fields[0]?.undo?.by).toBe('Argo CD Application shop');
  },
);

it("takes neither a copied mark nor a chart's label for Argo CD's", () => {
  expect(report(tracked('other'), [APPLICATION]).gitOps).toBeUndefined();
  expect(
    report({ name: 'other', labels: { 'app.kubernetes.io/instance': 'shop' } }, [APPLICATION]).gitOps,
  ).toBeUndefined();
});

it("shows Flux's word, or only its name where its resources cannot be seen", () => {
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'web', 'kustomize.toolkit.fluxcd.io/namespace': 'shop' };
  expect(report({ labels }, FLUX).gitOps).toMatchObject({
    sources: [{ url: 'https://example.com/shop.git', path: './prod', targetRevision: 'main' }],
    sync: 'BuildFailed',
    revision: 'main@sha1:abc',
  });
  expect(report({ labels }, []).gitOps).toEqual({
    tool: 'Flux',
    kind: 'Kustomization',
    name: 'web',
    sources: [],
    selfHeals: false,
  });
});

it('says of a hand edit that Flux reverts it, and speaks of no restore', () => {
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'web', 'kustomize.toolkit.fluxcd.io/namespace': 'shop' };
  const managedFields = [
    owns('kustomize-controller', ['data>a'], { operation: 'Apply' }),
    owns('kubectl-edit', ['data>b']),
  ];
  const live = object('v1/ConfigMap', 'data: {a: a, b: b}', { labels, managedFields });
  const ready = object(
    'kustomize.toolkit.fluxcd.io/v1/Kustomization',
    'status: {conditions: [{type: Ready, status: "True", message: "Applied revision: abc"}]}',
  );
  expect(driftReport(clusterOf([live, ready]).read(), idOf(live))).toMatchObject({
    gitOps: { sync: 'Ready', message: undefined },
    fields: [{ undo: { reason: 'Flux Kustomization web will undo this edit.' } }],
  });
});
