import { describe, expect, it } from 'vitest';
import {
  APP,
  application,
  BY_FLUX_HELM,
  BY_HELM,
  BY_KUSTOMIZATION,
  fluxRelease,
  KUSTOMIZATION,
  kustomization,
  record,
  settings,
  tracked,
} from '@/lib/analysis/releases/testing/releases';
import { LAST_APPLIED, type DesiredObject } from '@/lib/k8s/declaration';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { driftReport } from './report';
import { desire, object, owns, reportOf } from './testing/drifting';

const LATER = { time: '2026-01-01T11:00:00Z' };
const APPLY = { operation: 'Apply' };
const CONTAINER = 'spec>template>spec>containers>k:{"name":"app"}';
const deployment = (containers: string, metadata: JsonObject = {}, replicas = 1) =>
  object(
    'apps/v1/Deployment',
    `spec: {replicas: ${replicas}, template: {spec: {containers: ${containers}}}}`,
    metadata,
  );
const fieldsOf = (differences: { field?: string }[]) => differences.map(({ field }) => field);
const reportIn = (live: KubeObject, ...beside: KubeObject[]) =>
  driftReport(clusterOf([live, ...beside]).read(), idOf(live))!;

describe('what the tool ignores', () => {
  const declared = deployment('[{name: app, image: a, args: [x, y]}]');
  const live = deployment(
    '[{name: first, image: f}, {name: app, image: b, args: [x, z]}]',
    {
      labels: BY_FLUX_HELM,
      managedFields: [
        owns('scaler', ['spec>replicas']),
        owns('injector', ['spec>template>spec>containers>k:{"name":"first"}>.']),
      ],
    },
    5,
  );
  const [ARGS, IMAGE, REPLICAS] = [
    'spec.template.spec.containers[name=app].args',
    'spec.template.spec.containers[name=app].image',
    'spec.replicas',
  ];
  const ignoring = (entry: JsonObject) =>
    application({ ignoreDifferences: [{ group: 'apps', kind: 'Deployment', ...entry }] });
  const argoSettings = (data: JsonObject) => [
    application(),
    settings({ name: 'argocd-cm', namespace: 'argocd' }, data),
  ];
  const flux = (target?: JsonObject) =>
    fluxRelease({ driftDetection: { ignore: [{ paths: ['/spec/replicas'], target }] } });

  it.each<[string, KubeObject[], string[]]>([
    ['a pointer, with all below it', [ignoring({ jsonPointers: ['/spec/template'] })], [ARGS, IMAGE]],
    [
      'a pointer to an item that has moved',
      [ignoring({ jsonPointers: ['/spec/template/spec/containers/0/image'] })],
      [IMAGE],
    ],
    [
      'a jq path',
      [ignoring({ jqPathExpressions: ['.spec.template.spec.containers[] | select(.name == "app") | .image'] })],
      [IMAGE],
    ],
    [
      'the one argument that differs',
      [ignoring({ jqPathExpressions: ['.spec.template.spec.containers[].args[1]'] })],
      [ARGS],
    ],
    ['not another argument', [ignoring({ jqPathExpressions: ['.spec.template.spec.containers[].args[0]'] })], []],
    ['a manager', [ignoring({ group: '*', kind: '*', managedFieldsManagers: ['scaler'] })], [REPLICAS]],
    ['not in another group', [ignoring({ group: '', jsonPointers: ['/spec'] })], []],
    ['not under another name', [ignoring({ name: 'db', jsonPointers: ['/spec'] })], []],
    [
      'argocd-cm, for a kind',
      argoSettings({ 'resource.customizations.ignoreDifferences.apps_Deployment': 'jsonPointers: [/spec/replicas]' }),
      [REPLICAS],
    ],
    [
      'argocd-cm, for all',
      argoSettings({ 'resource.customizations.ignoreDifferences.all': 'managedFieldsManagers: [scaler]' }),
      [REPLICAS],
    ],
    [
      'argocd-cm, in the older form',
      argoSettings({
        'resource.customizations': 'apps/Deployment: {ignoreDifferences: "jsonPointers: [/spec/replicas]"}',
      }),
      [REPLICAS],
    ],
    ['not argocd-cm that is no YAML', argoSettings({ 'resource.customizations.ignoreDifferences.all': '[' }), []],
    ['a HelmRelease', [flux()], [REPLICAS]],
    [
      'its target',
      [flux({ kind: 'Deployment|Job', name: 'w.*', labelSelector: 'helm.toolkit.fluxcd.io/name in (shop, b),!x' })],
      [REPLICAS],
    ],
    ['not another target', [flux({ name: 'we' })], []],
    ['not by another label', [flux({ annotationSelector: 'a=b' })], []],
  ])('%s', (_, beside, hidden) => {
    const { fields, ignored } = reportOf(declared, live, { beside });
    expect(fieldsOf(ignored)).toEqual(hidden);
    expect(fieldsOf(fields)).toEqual([REPLICAS, ARGS, IMAGE].filter((field) => !hidden.includes(field)));
  });

  it('says by whom, and leaves the field out of the restore', () => {
    const { ignored, restore } = reportOf(declared, live, { beside: [ignoring({ jsonPointers: ['/spec/replicas'] })] });
    const by = { object: APP, name: 'Argo CD Application shop', field: 'spec.ignoreDifferences[0]' };
    expect(ignored).toMatchObject([{ rule: { field: '/spec/replicas' }, by }]);
    expect(restore).toContain('image');
    expect(restore).not.toContain('replicas');
  });

  it('says so when it cannot read an expression', () => {
    const { notices } = reportOf(declared, live, { beside: [ignoring({ jqPathExpressions: ['.. | .image'] })] });
    expect(notices).toMatchObject([{ message: expect.stringContaining('ignores .. | .image') }]);
  });
});

describe('whether the tool will undo an edit', () => {
  const HEALING = application({ syncPolicy: { automated: { selfHeal: true } } });
  const DETECTING = fluxRelease({ driftDetection: { mode: 'enabled' } });
  const flag = (key: string, value: string) => ({ [`kustomize.toolkit.fluxcd.io/${key}`]: value });
  it.each<[string, KubeObject, JsonObject, string, string[]]>([
    ['Argo CD with selfHeal', HEALING, {}, 'kubectl-edit', ['data.mode']],
    ['Argo CD without', application({ syncPolicy: { automated: {} } }), {}, 'kubectl-edit', []],
    ['Flux, after kubectl', kustomization(), {}, 'kubectl-edit', ['data.extra', 'data.mode']],
    ['Flux, after another tool', kustomization(), {}, 'k9s', ['data.mode']],
    ['Flux, when told to merge', kustomization(), { annotations: flag('ssa', 'Merge') }, 'kubectl-edit', ['data.mode']],
    ['Flux, under IfNotPresent', kustomization(), { annotations: flag('ssa', 'IfNotPresent') }, 'kubectl-edit', []],
    ['Flux, under the label Ignore', kustomization(), { labels: flag('ssa', 'ignore') }, 'kubectl-edit', []],
    ['Flux, when disabled', kustomization(), { labels: flag('reconcile', 'disabled') }, 'kubectl-edit', []],
    ['Flux, when suspended', kustomization({ suspend: true }), {}, 'kubectl-edit', []],
    [
      'Flux, when it cannot build',
      kustomization({}, { conditions: [{ type: 'Ready', status: 'False', reason: 'BuildFailed' }] }),
      {},
      'kubectl-edit',
      [],
    ],
    ['a HelmRelease that detects drift', DETECTING, { labels: BY_FLUX_HELM }, 'kubectl-edit', ['data.mode']],
    [
      'one that only warns',
      fluxRelease({ driftDetection: { mode: 'warn' } }),
      { labels: BY_FLUX_HELM },
      'kubectl-edit',
      [],
    ],
    [
      'a member that opts out',
      DETECTING,
      { labels: { ...BY_FLUX_HELM, 'helm.toolkit.fluxcd.io/driftDetection': 'disabled' } },
      'kubectl-edit',
      [],
    ],
  ])('%s', (_, release, metadata, manager, undone) => {
    const live = settings(
      { ...metadata, managedFields: [owns(manager, ['data>mode', 'data>extra'])] },
      { mode: 'b', extra: 'x' },
    );
    const { fields } = reportOf(settings(metadata), live, { beside: [release] });
    expect(fields).toHaveLength(2);
    expect(fieldsOf(fields.filter(({ undo }) => undo?.reason.includes('will undo')))).toEqual(undone);
  });
});

describe('who applies, and who writes for a person', () => {
  it.each(['helm', 'helm-controller', 'argocd-controller', 'terraform-provider-helm_v2'])(
    'tells a hand edit beside %s',
    (applier) => {
      const live = settings({ managedFields: [owns(applier, ['data>a']), owns('kubectl-edit', ['data>mode'])] });
      expect(reportIn(live).fields).toMatchObject([{ change: 'edited', field: 'data.mode' }]);
    },
  );

  it.each(['argocd-server', 'flux', 'flux-client-side-apply', 'gitops-server'])('takes %s for a person', (manager) => {
    const live = settings({
      managedFields: [owns('kustomize-controller', ['data>a'], APPLY), owns(manager, ['data>mode'])],
    });
    expect(reportIn(live).fields).toMatchObject([{ change: 'edited', managers: [manager] }]);
  });

  it('takes a request for a sync for no edit', () => {
    const asked = 'reconcile.fluxcd.io/requestedAt';
    const managedFields = [
      owns('kustomize-controller', ['spec'], APPLY),
      owns('flux', [`metadata>annotations>${asked}`]),
      owns('argocd-server', ['operation']),
    ];
    expect(reportIn(kustomization({}, {}, { annotations: { [asked]: 'now' }, managedFields })).fields).toEqual([]);
    expect(
      reportIn({ ...application({}, {}, { managedFields }), operation: { sync: { prune: true } } }).fields,
    ).toEqual([]);
  });

  it.each([
    ['helm-controller', ['status>conditions'], { subresource: 'status' }],
    ['helm-controller', ['metadata>finalizers'], {}],
    ['argocd-application-controller', ['status>sync'], {}],
  ])('takes what %s writes in %j for no apply', (manager, paths, more) => {
    const annotations = { [LAST_APPLIED]: JSON.stringify(fluxRelease({ interval: '5m' })) };
    const managedFields = [
      owns('kubectl-client-side-apply', [`metadata>annotations>${LAST_APPLIED}`]),
      owns(manager, paths, { ...more, ...LATER }),
      owns('script', ['spec>interval']),
    ];
    const { declaration, fields, restore } = reportIn(
      fluxRelease({ interval: '1h' }, {}, { annotations, managedFields }),
    );
    expect([declaration.type, ...fieldsOf(fields)]).toEqual(['last-applied', 'spec.interval']);
    expect(restore).toContain('--field-manager=kubectl-client-side-apply');
  });

  it.each([
    ['helm', 'argocd-controller', ['data.old']],
    ['kubectl-client-side-apply', 'kustomize-controller', ['data.old']],
    ['argocd-controller', 'helm', ['data.old']],
    ['helm', 'helm-controller', []],
    ['some-operator', 'argocd-controller', []],
  ])('after %s and then %s, what is left behind is drift: %j', (earlier, later, expected) => {
    const managedFields = [owns(earlier, ['data>mode', 'data>old']), owns(later, ['metadata>labels>x'], LATER)];
    expect(fieldsOf(reportOf(settings(), settings({ managedFields }, { mode: 'a', old: 'x' })).fields)).toEqual(
      expected,
    );
  });

  it("does not compare with Helm's record once Argo CD has taken over", () => {
    const annotations = { ...BY_HELM, [LAST_APPLIED]: JSON.stringify(settings({}, { mode: 'new' })) };
    const managedFields = [
      owns('helm', ['metadata>labels>x']),
      owns('argocd-controller', ['data>mode', `metadata>annotations>${LAST_APPLIED}`], LATER),
    ];
    const report = reportIn(
      settings({ annotations, managedFields }, { mode: 'new' }),
      record(1, 'deployed', [settings()]),
    );
    expect(report).toMatchObject({ declaration: { type: 'last-applied' }, fields: [] });
  });
});

describe('an admission rewrite', () => {
  const [SENT, COMMIT] = [deployment('[{name: app, image: a}]'), 'c0ffee'.repeat(6)];
  const rewritten = (manager: string, metadata: JsonObject = {}, more: JsonObject = {}) =>
    deployment('[{name: app, image: mirror/a}]', {
      ...metadata,
      managedFields: [owns(manager, [`${CONTAINER}>image`, `metadata>annotations>${LAST_APPLIED}`], more)],
    });
  const applied = (sent: KubeObject) => ({ annotations: { [LAST_APPLIED]: JSON.stringify(sent) } });
  const OTHER = deployment('[{name: app, image: older}]');
  const source = { path: 'a' };
  const synced = (revision: string, more: JsonObject = {}, sync: JsonObject = {}) =>
    application(
      { source },
      { operationState: { phase: 'Succeeded', operation: { sync }, syncResult: { revision, source, ...more } } },
    );
  const reconciled = kustomization(
    { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } },
    { lastAppliedRevision: `main@sha1:${COMMIT}` },
  );
  const variables = (time: string) =>
    settings({ name: 'vars', namespace: 'flux-system', managedFields: [owns('script', ['data>mode'], { time })] });
  const IN_IMAGE = { substituted: [['spec', 'template', 'spec', 'containers', '0', 'image']] };
  const byFlux = rewritten('kustomize-controller', { labels: BY_KUSTOMIZATION }, APPLY);
  const byArgo = rewritten('argocd-controller', { annotations: tracked('shop:apps/Deployment:shop/web') }, APPLY);

  it.each<[string, KubeObject, KubeObject[], boolean, Partial<DesiredObject>?]>([
    ["Argo CD's annotation", rewritten('argocd-controller', applied(SENT)), [], true],
    ['an annotation with another value', rewritten('argocd-controller', applied(OTHER)), [], false],
    ['an annotation that a restore copied', rewritten('velero', applied(SENT)), [], false],
    ["the record of Flux's Helm", rewritten('helm-controller'), [record(1, 'deployed', [SENT])], true],
    ['a record with another value', rewritten('helm'), [record(1, 'deployed', [OTHER])], false],
    ['the commit that Flux applied', byFlux, [kustomization({}, { lastAppliedRevision: `main@sha1:${COMMIT}` })], true],
    ['another commit', byFlux, [kustomization({}, { lastAppliedRevision: 'main@sha1:other' })], false],
    ['the commit that Argo CD synced', byArgo, [synced(COMMIT)], true],
    ['a sync with other parameters', byArgo, [synced(COMMIT, { source: { path: 'b' } })], false],
    ['a sync with unknown parameters', byArgo, [synced(COMMIT, { source: undefined })], false],
    ['a sync of local files', byArgo, [synced(COMMIT, {}, { manifests: ['{}'] })], false],
    ['a dry run', byArgo, [synced(COMMIT, {}, { dryRun: true })], false],
    ['a sync of another overlay or other values', byArgo, [synced(COMMIT)], false, { release: undefined }],
    ['a Kustomization of another overlay', byFlux, [reconciled], false, { release: undefined }],
    ["a Kustomization of another cluster's folder", byFlux, [reconciled], false, { hasOwnSettings: true }],
    ['a variable that has changed since', byFlux, [reconciled, variables(LATER.time)], false, IN_IMAGE],
    ['a variable of unknown age', byFlux, [reconciled], false, IN_IMAGE],
    ['a variable that is older', byFlux, [reconciled, variables('2026-01-01T09:00:00Z')], true, IN_IMAGE],
    ['a variable in another field', byFlux, [reconciled], true, { substituted: [['spec', 'replicas']] }],
  ])('by %s', (_, live, beside, isRewrite, rendering = {}) => {
    const cluster = clusterOf([live, ...beside]);
    const release = live === byFlux ? KUSTOMIZATION : APP;
    const changed = [{ object: SENT, file: 'web.yaml', lines: 1, commit: COMMIT, release, ...rendering }];
    cluster.graph.apply({ type: 'desired', changed, removed: [], problems: [] }, NOW);
    const { fields, shown } = driftReport(cluster.read(), idOf(live))!;
    expect([fields.length, shown.map(({ excuse }) => excuse)]).toEqual(isRewrite ? [0, ['admission']] : [1, []]);
  });

  it.each([
    ['100m', 0],
    ['0.1', 0],
    ['200m', 1],
  ])("by Autopilot's note, where %s is declared", (cpu, drifted) => {
    const sized = (size: string) => [{ name: 'app', requests: { cpu: size } }];
    const note = JSON.stringify({ input: { containers: sized('100m') }, output: { containers: sized('250m') } });
    const withCpu = (size: string, metadata = {}) =>
      deployment(`[{name: app, resources: {requests: {cpu: "${size}"}}}]`, metadata);
    expect(
      reportOf(withCpu(cpu), withCpu('250m', { annotations: { 'autopilot.gke.io/resource-adjustment': note } })).fields,
    ).toHaveLength(drifted);
  });
});

describe('replicas that an autoscaler left', () => {
  const scaler = (name: string) =>
    object(
      'autoscaling/v2/HorizontalPodAutoscaler',
      `spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ${name}}}`,
    );
  it.each<[string, KubeObject[], JsonObject[], string[]]>([
    ['are no second drift when it was aimed elsewhere', [scaler('other')], [], []],
    ['nor when it was deleted', [], [owns('kube-controller-manager', ['spec>replicas'], { subresource: 'scale' })], []],
    ['are drift when a person has set them since', [], [owns('kubectl-edit', ['spec>replicas'])], ['spec.replicas']],
  ])('%s', (_, beside, writers, expected) => {
    const live = object('apps/v1/Deployment', 'spec: {replicas: 2, paused: true}', {
      managedFields: [owns('kustomize-controller', ['spec>paused'], APPLY), ...writers],
    });
    const cluster = clusterOf([live, ...beside]);
    cluster.graph.apply(desire(object('apps/v1/Deployment', 'spec: {paused: true}'), scaler('web')), NOW);
    expect(fieldsOf(driftReport(cluster.read(), idOf(live))!.fields)).toEqual(expected);
  });
});
