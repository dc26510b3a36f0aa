import { expect, it } from 'vitest';
import { owns } from '@/lib/analysis/drift/testing/drifting';
import type { JsonObject } from '@/lib/k8s/json';
import {
  application,
  compared,
  NOTHING,
  object,
  REMOTE,
  repository,
  settings,
  web,
} from '@/server/sources/desired/testing/repository';

const CHART = {
  'chart/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
  'chart/values.yaml': { a: 'default', b: 'default', c: 'default', d: 'default', e: 'default' },
  'chart/crds/crd.yaml': object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'things.example.com'),
  'chart/templates/hook.yaml': settings('hook', {}, { annotations: { 'helm.sh/hook': 'pre-install' } }),
  'chart/templates/a.yaml': [
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n  labels:',
    '    app.kubernetes.io/instance: {{ .Release.Name }}\ndata:',
    ...['a', 'b', 'c', 'd', 'e'].map((key) => `  ${key}: {{ .Values.${key} | quote }}`),
  ].join('\n'),
};

it('reads a directory by its settings, into the destination', async () => {
  const repo = await repository({
    'app/a.yaml': [settings('a', {}), object('example.com/v1', 'Issuer', 'global'), settings('other/b', {})],
    'app/deep/er/c.json': JSON.stringify(settings('c', { value: 'wanted' }), undefined, 1),
    'app/deep/test-d.yaml': settings('d', {}),
    'app/e.yml': settings('e', {}),
    'app/hook.yaml': settings('hook', {}, { annotations: { 'argocd.argoproj.io/hook': 'PreSync' } }),
    'app/skipped.yaml': '# +argocd:skip-file-rendering\nkind: {{ .kind }}',
    'flat/f.yaml': settings('f', {}),
    'flat/deep/g.yaml': settings('g', {}),
  });
  const { drift, said, count } = await compared(repo, [
    application('deep', { path: 'app', directory: { recurse: true, include: '{*.yaml,*.json}', exclude: '*/test-*' } }),
    application('flat', { path: 'flat' }),
    ...['shop/a', 'other/b', 'shop/f'].map((place) => settings(place, {})),
    ...[settings('shop/c', { value: 'edited' }), object('example.com/v1', 'Issuer', 'global')],
  ]);
  expect([drift(), said(), count()]).toEqual([
    ['ConfigMap c data.value <- app/deep/er/c.json: "value": "wanted"'],
    NOTHING,
    5,
  ]);
});

it('edits a kustomization, also by .argocd-source.yaml, and adds the tracking annotation', async () => {
  const repo = await repository({
    'app/kustomization.yaml': {
      resources: ['web.yaml'],
      images: [{ name: 'web', newName: 'mirror/web', newTag: 'v1' }],
    },
    'app/web.yaml': web('web', { image: 'web' }, { replicas: 1 }),
    'app/.argocd-source-shop.yaml': { kustomize: { images: ['web=*:v2'] } },
  });
  const kustomize = {
    nameSuffix: '-eu',
    replicas: [{ name: 'web', count: '2' }],
    commonLabels: { app: '$ARGOCD_APP_NAME' },
    labelWithoutSelector: true,
  };
  const resources = [{ group: 'apps', kind: 'Deployment', namespace: 'shop', name: 'web-eu' }];
  const metadata = {
    labels: { app: 'shop' },
    annotations: { 'argocd.argoproj.io/tracking-id': 'shop:apps/Deployment:shop/web-eu' },
  };
  const { drift, said, apply } = await compared(repo, [
    application('shop', { path: 'app', kustomize }, {}, { resources }),
    settings('argocd/argocd-cm', { 'application.resourceTrackingMethod': 'annotation' }),
    web('shop/web-eu', { image: 'mirror/web:v2' }, { replicas: 2 }, metadata),
  ]);
  expect([drift(), said()]).toEqual([[], NOTHING]);
  apply(web('shop/web-eu', { image: 'web' }, { replicas: 2 }, { labels: metadata.labels }));
  expect(drift()).toEqual([
    expect.stringContaining('tracking-id'),
    'Deployment web-eu spec.template.spec.containers[name=app].image <- app/.argocd-source-shop.yaml: - web=*:v2',
  ]);
});

it("renders a chart with an Application's values, in Argo CD's order", async () => {
  const helm = {
    releaseName: 'web',
    skipCrds: true,
    ignoreMissingValueFiles: true,
    valueFiles: ['missing.yaml', '$values/env/eu.yaml'],
    values: 'b: hidden by valuesObject\ne: hidden',
    valuesObject: { b: 'object', c: 'object' },
    parameters: [{ name: 'c', value: 'one,two' }],
    fileParameters: [{ name: 'd', path: '/env/d.txt' }],
  };
  const sources = [
    { repoURL: REMOTE, path: 'chart', helm },
    { repoURL: `${REMOTE}.git`, ref: 'values' },
  ];
  const shop = application(
    'shop',
    {},
    { source: undefined, sources },
    { resources: [{ kind: 'ConfigMap', namespace: 'shop', name: 'web' }] },
  );
  const repo = await repository({
    ...CHART,
    'env/eu.yaml': { a: 'file', b: 'file' },
    'env/d.txt': 'text',
    'shop.yaml': shop,
  });
  // Tracking by label overwrites the chart's own.
  const marks = { labels: { 'app.kubernetes.io/instance': 'shop' } };
  const { drift, said, count, apply } = await compared(repo, [
    shop,
    settings('shop/web', { a: 'file', b: 'object', c: 'one,two', d: 'text', e: 'default' }, marks),
  ]);
  expect([drift(), said(), count()]).toEqual([[], NOTHING, 1]);
  apply(settings('shop/web', { a: '', b: '', c: '', d: 'text', e: '' }, marks));
  expect(drift()).toEqual([
    'ConfigMap web data.a <- env/eu.yaml: a: file',
    'ConfigMap web data.b <- shop.yaml: b: object',
    'ConfigMap web data.c <- shop.yaml: value: one,two',
    'ConfigMap web data.e <- chart/values.yaml: e: default',
  ]);
});

it('says once what it does not run or fetch', async () => {
  const remote = {
    repoURL: 'https://charts.example.com',
    chart: 'db',
    helm: { valueFiles: ['$values/app/values.yaml'] },
  };
  const repo = await repository({
    'app/a.jsonnet': '{}',
    'app/b.yaml': settings('b', {}),
    'app/values.yaml': { a: 1 },
    'umbrella/Chart.yaml': {
      apiVersion: 'v2',
      name: 'u',
      version: '1.0.0',
      dependencies: [{ name: 'db', version: '1.0.0', repository: 'https://charts.example.com' }],
    },
  });
  const { drift, said } = await compared(repo, [
    application('jsonnet', { path: 'app' }),
    ...['one', 'two'].map((name) => application(name, { path: 'app', plugin: { name: 'cdk8s' } })),
    application('remote', {}, { sources: [remote, { repoURL: REMOTE, ref: 'values' }] }),
    application('umbrella', { path: 'umbrella' }),
    application('far', { path: 'app' }, { destination: { name: 'production', namespace: 'far' } }),
    settings('shop/b', {}),
  ]);
  expect(drift()).toEqual([]);
  expect(said()).toEqual({
    failures: [
      'Application argocd/jsonnet could not be compared in full: Jsonnet is not run.',
      'Application argocd/one and Application argocd/two could not be compared in full: a config management plugin is not run.',
      'Application argocd/remote could not be compared in full: a remote chart is not fetched.',
      expect.stringMatching(/umbrella .* dependency is not in its charts folder/),
    ],
    warnings: ['Application argocd/far could not be compared in full: the destination is another cluster.'],
  });
});

it.each([
  ['in-cluster', {}],
  ['prod', { annotations: { 'argocd.argoproj.io/tracking-id': 'a:/ConfigMap:shop/a' } }],
  [
    'prod',
    { labels: { 'app.kubernetes.io/instance': 'a' }, managedFields: [owns('argocd-controller', ['data>value'])] },
  ],
])('takes the destination %s for this cluster, where a member has %j', async (name, marks) => {
  const repo = await repository({ 'a/a.yaml': settings('a', { value: 'wanted' }), 'b/b.yaml': settings('b', {}) });
  const deploying = (app: string, path: string, cluster: string) =>
    application(
      app,
      { path },
      { destination: { name: cluster, namespace: 'shop' } },
      { resources: [{ kind: 'ConfigMap', namespace: 'shop', name: path }] },
    );
  const { drift, said } = await compared(repo, [
    ...[deploying('a', 'a', name), deploying('b', 'b', name), deploying('far', 'a', 'edge')],
    settings('shop/a', { value: 'edited' }, marks),
  ]);
  expect(drift()).toEqual([
    'ConfigMap a data.value <- a/a.yaml: value: wanted',
    'ConfigMap b absent <- b/b.yaml: apiVersion: v1',
  ]);
  expect(said().warnings).toEqual([expect.stringMatching(/^Application argocd\/far could .* another cluster/)]);
});

const git = (settings: JsonObject) => ({ git: { repoURL: REMOTE, ...settings } });
const FOLDERS = git({ directories: [{ path: 'apps/*' }, { path: 'apps/off', exclude: true }] });
const applicationSet = (generator: JsonObject, name: string, path: string, goTemplate = false) => {
  const template = { metadata: { name }, spec: application('any', { path }).spec };
  return object('argoproj.io/v1alpha1', 'ApplicationSet', 'argocd/all', {
    spec: { goTemplate, generators: [generator], template },
  });
};
const APPS = Object.fromEntries(['a', 'b', 'off'].map((name) => [`apps/${name}/all.yaml`, settings(name, {})]));

it.each([
  ['a list', applicationSet({ list: { elements: [{ app: 'a' }, { app: 'b' }] } }, '{{app}}', 'apps/{{ app }}')],
  ['folders', applicationSet(FOLDERS, '{{path.basename}}', '{{path}}')],
  [
    'folders and a Go template',
    applicationSet(FOLDERS, '{{index .path.segments 1 | lower}}', '{{ .path.path }}', true),
  ],
  ['files', applicationSet(git({ files: [{ path: 'config/**/app.json' }] }), '{{app.name}}', 'apps/{{app.name}}')],
  [
    'a matrix',
    applicationSet(
      {
        matrix: {
          generators: [{ list: { elements: [{ in: 'apps' }] } }, git({ directories: [{ path: '{{.in}}/?' }] })],
        },
      },
      '{{.path.basename}}',
      '{{.in}}/{{.path.basename}}',
      true,
    ),
  ],
])('generates the Applications of an ApplicationSet from %s', async (_, set) => {
  const config = JSON.stringify(['a', 'b'].map((name) => ({ app: { name } })));
  const repo = await repository({ ...APPS, 'argocd/set.yaml': set, 'config/eu/app.json': config });
  const { drift, said, count } = await compared(repo, [settings('shop/a', {})]);
  expect([drift(), said().failures, count()]).toEqual([
    ['ConfigMap b absent <- apps/b/all.yaml: apiVersion: v1'],
    [],
    2,
  ]);
});

it.each([
  ['another generator', applicationSet({ clusters: {} }, '{{name}}', 'apps/{{name}}')],
  ['a template with logic', applicationSet(FOLDERS, '{{if .x}}a{{end}}', '{{.path.path}}', true)],
])('says once that an ApplicationSet with %s is not comparable', async (_, set) => {
  const { drift, said } = await compared(await repository({ ...APPS, 'set.yaml': set }), []);
  expect([drift(), said().failures]).toEqual([[], [expect.stringMatching(/^ApplicationSet argocd\/all could not/)]]);
});
