import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { driftReport, driftSummary } from '@/lib/analysis/drift/report';
import { owns } from '@/lib/analysis/drift/testing/drifting';
import type { JsonObject } from '@/lib/k8s/json';
import { MARKER } from '@/server/sources/desired/testing/manifests';
import {
  byFlux,
  compared,
  gitRepository,
  kustomization,
  NOTHING,
  object,
  repository,
  settings,
  web,
} from '@/server/sources/desired/testing/repository';

const CIPHERTEXT = 'ENC[AES256_GCM,data:abc=,iv:x,tag:y,type:str]';
const IGNORE = { 'kustomize.toolkit.fluxcd.io/ssa': 'Ignore' };
const secret = (place: string, stringData: JsonObject, more?: JsonObject) =>
  object('v1', 'Secret', place, { stringData, ...more });

it("builds with a Kustomization's settings, and names the file of each field", async () => {
  const shop = kustomization('shop', {
    path: './apps/shop',
    targetNamespace: 'shop',
    namePrefix: 'eu-',
    components: ['../../components/scale'],
    commonMetadata: { labels: { team: 'a' } },
    images: [{ name: 'web', newTag: 'v2' }],
    patches: [{ target: { kind: 'Deployment' }, patch: '- op: add\n  path: /spec/minReadySeconds\n  value: 5\n' }],
    postBuild: {
      substitute: { APP: 'web' },
      substituteFrom: [
        { kind: 'ConfigMap', name: 'vars' },
        { kind: 'Secret', name: 'none', optional: true },
      ],
    },
  });
  const repo = await repository(
    {
      'cluster/shop.yaml': shop,
      'apps/shop/kustomization.yaml': { namePrefix: 'replaced-', resources: ['../../shared/web.yaml'] },
      'shared/web.yaml': web('web', { image: 'web:v1', workingDir: '/${REGION}/${APP}' }, { replicas: 1 }),
      'components/scale/kustomization.yaml': {
        kind: 'Component',
        resources: ['env.yaml'],
        patches: [{ path: 'more.yaml' }],
      },
      'components/scale/more.yaml': object('apps/v1', 'Deployment', 'web', { spec: { replicas: '${REPLICAS:=3}' } }),
      'components/scale/env.yaml': [
        settings('${APP}', { script: 'echo $${HOME}' }),
        settings(
          'raw',
          { script: '${APP}' },
          { annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } },
        ),
      ],
      'apps/unused/web.yaml': web('unused', {}),
    },
    'git@git.example.com:acme/fleet.git',
  );
  const marks = byFlux('shop', { team: 'a' });
  const { drift, said, count, apply } = await compared(repo, [
    ...[gitRepository(), shop, settings('flux-system/vars', { REGION: 'eu', APP: 'weaker' })],
    web('shop/eu-web', { image: 'web:v2', workingDir: '/eu/web' }, { replicas: 3, minReadySeconds: 5 }, marks),
    settings('shop/eu-web', { script: 'echo ${HOME}' }, marks),
    settings(
      'shop/eu-raw',
      { script: '${APP}' },
      { ...marks, annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } },
    ),
    settings('shop/of-another-repository', {}, byFlux('other')),
  ]);
  expect([drift(), said(), count()]).toEqual([[], NOTHING, 3]);

  apply(
    web(
      'shop/eu-web',
      { image: 'web:v3', workingDir: '/' },
      { replicas: 9, minReadySeconds: 0 },
      byFlux('shop', { team: 'b' }),
    ),
  );
  apply(settings('shop/left-behind', {}, marks));
  expect(drift()).toEqual([
    'Deployment eu-web metadata.labels.team <- cluster/shop.yaml: team: a',
    'Deployment eu-web spec.minReadySeconds <- cluster/shop.yaml: value: 5',
    'Deployment eu-web spec.replicas <- components/scale/more.yaml: replicas: ${REPLICAS:=3}',
    'Deployment eu-web spec.template.spec.containers[name=app].image <- cluster/shop.yaml: - name: web',
    'Deployment eu-web spec.template.spec.containers[name=app].workingDir <- shared/web.yaml: workingDir: /${REGION}/${APP}',
    'ConfigMap left-behind undeclared',
  ]);
});

it('lists the files of a folder that has no kustomization, but for those of .sourceignore', async () => {
  const repo = await repository({
    '.sourceignore': '/*\n!/apps/shop\n*.local.yaml\n',
    'apps/shop/deep/a.yml': settings('shop/a', { value: '${KEPT}' }),
    'apps/shop/b/kustomization.yaml': { namespace: 'shop', resources: ['b.yaml'] },
    'apps/shop/b/b.yaml': settings('b', {}),
    'apps/shop/b/unlisted.yaml': settings('shop/unlisted', {}),
    'apps/shop/mine.local.yaml': settings('shop/mine', {}),
    'apps/shop/skipped.yaml': settings('shop/skipped', { a: 'unused' }, { annotations: IGNORE }),
    'apps/shop/never-made.yaml': settings('shop/never-made', {}, { labels: IGNORE }),
    'apps/other/c.yaml': settings('shop/c', {}),
  });
  const { drift, said, count } = await compared(repo, [
    ...[gitRepository(), kustomization('all', { path: './' })],
    ...[settings('shop/a', { value: '${KEPT}' }, byFlux('all')), settings('shop/b', {}, byFlux('all'))],
    ...[settings('shop/skipped', { a: 'by hand' }), settings('shop/opted-out', {}, { annotations: IGNORE })],
  ]);
  expect([drift(), said(), count()]).toEqual([[], NOTHING, 2]);
});

it("compares a Secret's variable by its digest, and shows it nowhere", async () => {
  const repo = await repository({
    'app/all.yaml': [
      settings('shop/app', { host: 'www.${DOMAIN}', dashed: '${DOMAIN/-/.}', both: '${DOMAIN}:${PORT}', plain: 'a' }),
      settings('shop/for-${PORT}', { a: 'a' }),
      secret('shop/db', { password: CIPHERTEXT, user: 'shop', token: '${TOKEN}' }, { sops: { version: '3.9.0' } }),
      web('shop/web', {
        args: ['--host=${DOMAIN}'],
        env: [{ name: 'DB_PASSWORD', value: '${TOKEN}' }],
        ports: [{ containerPort: '${PORT}', name: 'http' }],
        resources: { limits: { cpu: '${CPU}' } },
      }),
    ],
  });
  const TOKEN = 'hunter2-Zq9-credential';
  const dashed = MARKER.replace('-', '.');
  const live = (host: string, plain = 'a') =>
    settings('shop/app', { host, dashed, both: `${MARKER}:8080`, plain }, byFlux('app'));
  const running = (host: string, value: string, name: string, cpu: string) =>
    web(
      'shop/web',
      {
        args: [`--host=${host}`],
        env: [{ name: 'DB_PASSWORD', value }],
        ports: [{ containerPort: 8080, name }],
        resources: { limits: { cpu } },
      },
      {},
      byFlux('app'),
    );
  const db = (token: string) =>
    secret('shop/db', { password: MARKER, user: 'shop', token }, { metadata: byFlux('app') });
  const variables = (DOMAIN: string, PORT = '8080') =>
    object('v1', 'Secret', 'flux-system/vars', {
      data: { DOMAIN: btoa(DOMAIN), TOKEN: btoa(TOKEN), PORT: btoa(PORT), CPU: btoa('0.5') },
    });
  const { drift, said, apply, reports, read, engine } = await compared(repo, [
    ...[gitRepository(), variables(MARKER), live(`www.${MARKER}`), db(TOKEN), running(MARKER, TOKEN, 'http', '500m')],
    kustomization('app', { path: 'app', postBuild: { substituteFrom: [{ kind: 'Secret', name: 'vars' }] } }),
    settings('shop/for-8080', { a: 'a' }, byFlux('app')),
  ]);
  expect(drift()).toEqual([]);
  expect(said()).toEqual({
    failures: [],
    warnings: ['Secret shop/db could not be compared in full: a declared value is encrypted with SOPS.'],
  });
  const stored = JSON.stringify([...engine.feed.events()].filter(({ type }) => type === 'desired'));
  expect(stored).not.toMatch(new RegExp(`${MARKER}|${dashed}|${TOKEN}|${btoa(TOKEN)}`));
  const tenant = engine.read({ key: 'shop', namespaces: ['shop'], allows: (_, namespace) => namespace === 'shop' });
  expect(driftReport(tenant, 'core/ConfigMap/shop/app')?.shown).toHaveLength(3);

  apply(live('www.elsewhere', 'b'));
  expect(drift()).toEqual([
    'ConfigMap app data.host <- app/all.yaml: host: www.${DOMAIN}',
    'ConfigMap app data.plain <- app/all.yaml: plain: a',
  ]);
  expect(reports()[0]?.restore).toContain('/data/plain');
  expect(reports()[0]?.restore).not.toMatch(/host|dashed/);
  apply(db('other'));
  apply(running('other', 'swordfish-Zq9-other', 'web', '1'));
  const fields = () => reports().flatMap((report) => report.fields.map(({ field }) => field?.replace(/.*app\]\./, '')));
  expect(fields()).toEqual([
    ...['args', 'env[name=DB_PASSWORD].value', 'ports[containerPort=8080,protocol=TCP].name', 'resources.limits.cpu'],
    ...['data.host', 'data.plain', 'data.token'],
  ]);
  expect(JSON.stringify([reports(), driftSummary(read())])).not.toMatch(
    new RegExp(`${MARKER}|${TOKEN}|digest:|zzunknown`),
  );

  // A name that no live object has would give the Secret's value away.
  apply(variables('elsewhere', '9090'));
  await expect.poll(fields).not.toContain('data.host');
  expect(said().failures).toEqual([
    "Kustomization flux-system/app could not be compared in full: an object's name comes from a Secret.",
  ]);
  expect(JSON.stringify([reports(), driftSummary(read())])).not.toContain('9090');
});

it('compares a plain variable where the source has only the digests of the Secret', async () => {
  const repo = await repository({
    'app/a.yaml': [
      settings('shop/app', { same: 'www.${DOMAIN}', other: '${DOMAIN}', dashed: '${DOMAIN/./-}' }),
      web('shop/web', { args: ['${DOMAIN}'] }),
    ],
  });
  const { drift, said, apply, engine } = await compared(repo, [
    ...[
      gitRepository(),
      kustomization('app', { path: 'app', postBuild: { substituteFrom: [{ kind: 'Secret', name: 'vars' }] } }),
    ],
    settings('shop/app', { same: 'www.a.b', other: 'x', dashed: 'a-b' }, byFlux('app')),
    web('shop/web', { args: ['a.b'] }, {}, byFlux('app')),
  ]);
  apply(engine.redactor.object(object('v1', 'Secret', 'flux-system/vars', { data: { DOMAIN: btoa('a.b') } })));
  await expect.poll(drift).toEqual(['ConfigMap app data.other <- app/a.yaml: other: ${DOMAIN}']);
  expect(said().failures).toEqual([
    'ConfigMap shop/app could not be compared in full: a declared value comes from a Secret.',
  ]);
});

it('compares what it can when the Secret of the variables is not in the dump', async () => {
  const repo = await repository({
    'app/a.yaml': settings('shop/app', { known: '${KNOWN}', other: '${OTHER:=default}' }),
  });
  const substituteFrom = [
    { kind: 'ConfigMap', name: 'vars' },
    { kind: 'Secret', name: 'vars' },
  ];
  const live = [
    ...[gitRepository(), kustomization('app', { path: 'app', postBuild: { substituteFrom } })],
    ...[settings('flux-system/vars', { KNOWN: 'a' }), settings('shop/app', { known: 'b', other: 'c' }, byFlux('app'))],
  ];
  const { drift, said } = await compared(repo, live, { isComplete: false });
  expect(drift()).toEqual(['ConfigMap app data.known <- app/a.yaml: known: ${KNOWN}']);
  expect(said()).toEqual({ failures: [], warnings: [expect.stringContaining('a variable has no known value')] });
});

it("does not guess the name of a Secret that is generated from SOPS's files", async () => {
  const repo = await repository({
    'app/kustomization.yaml': {
      namespace: 'shop',
      resources: ['web.yaml'],
      secretGenerator: [{ name: 'env', envs: ['a.env'] }],
    },
    'app/a.env': `PASSWORD=${CIPHERTEXT}\nsops_version=3.9.0\n`,
    'app/web.yaml': web('web', { envFrom: [{ secretRef: { name: 'env' } }] }),
  });
  const { drift, said } = await compared(repo, [
    ...[gitRepository(), kustomization('app', { path: 'app' })],
    web('shop/web', { envFrom: [{ secretRef: { name: 'env-abcdefghij' } }] }, {}, byFlux('app')),
    secret('shop/env-abcdefghij', { PASSWORD: 'x' }, { metadata: byFlux('app') }),
  ]);
  expect([drift(), said().failures, said().warnings.length]).toEqual([[], [], 2]);
});

it('follows an ArtifactGenerator, and an OCI artifact that was made of a folder', async () => {
  const repo = await repository({
    'apps/base/a.yaml': settings('shop/a', { value: 'wanted' }),
    'apps/eu/kustomization.yaml': { resources: ['../common/a.yaml'] },
    'packed/infra/b.yaml': settings('shop/b', { value: 'wanted' }),
  });
  const copy = [
    { from: '@repo/apps/base/**', to: '@artifact/common/' },
    { from: '@repo/apps/eu/', to: '@artifact/' },
  ];
  const { drift, said } = await compared(repo, [
    gitRepository(),
    object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'flux-system/split', {
      spec: { sources: [{ alias: 'repo', kind: 'GitRepository', name: 'fleet' }], artifacts: [{ name: 'apps', copy }] },
    }),
    kustomization('a', { path: './eu', sourceRef: { kind: 'ExternalArtifact', name: 'apps' } }),
    kustomization('b', { path: './infra', sourceRef: { kind: 'OCIRepository', name: 'packed' } }),
    kustomization('c', { path: './', sourceRef: { kind: 'OCIRepository', name: 'vendor' } }),
    ...['a', 'b'].map((name) => settings(`shop/${name}`, { value: 'edited' }, byFlux(name))),
  ]);
  expect(drift()).toEqual([
    'ConfigMap a data.value <- apps/base/a.yaml: value: wanted',
    'ConfigMap b data.value <- packed/infra/b.yaml: value: wanted',
  ]);
  expect(said()).toEqual(NOTHING);
});

it("renders a HelmRelease's chart with its values", async () => {
  const release = (name: string, spec: JsonObject) =>
    object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', `flux-system/${name}`, {
      spec: { chart: { spec: { chart: './chart', sourceRef: { kind: 'GitRepository', name: 'fleet' } } }, ...spec },
    });
  const web = release('web', {
    targetNamespace: 'shop',
    values: { a: 'inline' },
    valuesFrom: [
      { kind: 'ConfigMap', name: 'values' },
      { kind: 'Secret', name: 'values', valuesKey: 'c', targetPath: 'c' },
    ],
  });
  const repo = await repository({
    'web.yaml': web,
    'chart/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
    'chart/values.yaml': { a: 'default', b: 'default', c: 'default' },
    'chart/templates/a.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  a: {{ .Values.a }}
  b: {{ .Values.b }}
  c: {{ .Values.c | b64enc }}
`,
  });
  const labels = { 'helm.toolkit.fluxcd.io/name': 'web', 'helm.toolkit.fluxcd.io/namespace': 'flux-system' };
  const { drift, said } = await compared(repo, [
    ...[gitRepository(), web, release('hidden', { valuesFrom: [{ kind: 'Secret', name: 'values' }] })],
    settings('flux-system/values', { 'values.yaml': 'a: weaker\nb: from' }),
    secret('flux-system/values', { c: MARKER, 'values.yaml': `a: ${MARKER}` }),
    settings('shop/shop-web', { a: 'edited', b: 'from', c: btoa(MARKER) }, { labels }),
  ]);
  expect(drift()).toEqual(['ConfigMap shop-web data.a <- web.yaml: a: inline']);
  expect(said().failures).toEqual([
    'HelmRelease flux-system/hidden could not be compared in full: its values come from a Secret.',
    'ConfigMap shop/shop-web could not be compared in full: a declared value comes from a Secret.',
  ]);
});

it("names the parent's file for what its patch of the children sets", async () => {
  const inner = [{ target: { kind: 'ConfigMap' }, patch: stringify(settings('any', { mode: 'shared' })) }];
  const common = { patches: inner, commonMetadata: { labels: { team: 'a' } } };
  const target = { kind: 'Kustomization', labelSelector: '!own' };
  const root = kustomization('root', {
    path: 'apps',
    patches: [{ target, patch: stringify(kustomization('any', common)) }],
  });
  const child = (name: string, spec: JsonObject, metadata?: JsonObject) => {
    const each = kustomization(name, { path: name, ...spec });
    return { ...each, metadata: { ...each.metadata, ...metadata } };
  };
  const repo = await repository({
    'cluster/ks.yaml': root,
    'apps/a.yaml': child('a', {}),
    'apps/b.yaml': child('b', common, { labels: { own: 'yes' } }),
    ...Object.fromEntries(['a', 'b'].map((name) => [`${name}/all.yaml`, settings(`shop/${name}`, { mode: 'base' })])),
  });
  const { drift } = await compared(repo, [
    ...[gitRepository(), root, child('a', common, byFlux('root')), child('b', common, byFlux('root', { own: 'yes' }))],
    ...['a', 'b'].map((name) => settings(`shop/${name}`, { mode: 'edited' }, byFlux(name, { team: 'x' }))),
  ]);
  expect(drift()).toEqual([
    'ConfigMap a data.mode <- cluster/ks.yaml: mode: shared',
    'ConfigMap a metadata.labels.team <- cluster/ks.yaml: team: a',
    'ConfigMap b data.mode <- apps/b.yaml: mode: shared',
    'ConfigMap b metadata.labels.team <- apps/b.yaml: team: a',
  ]);
});

it('takes only what the same overlay and variables gave for a rewrite by admission', async () => {
  const variables = { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] };
  const spec = (name: string) => ({ path: `apps/${name}`, postBuild: variables });
  const repo = await repository(
    Object.fromEntries(
      ['prod', 'staging'].flatMap((name) => [
        [`apps/${name}/a.yaml`, settings('shop/a', { plain: name, zone: '${ZONE}' })],
        [`clusters/${name}/apps.yaml`, kustomization('apps', spec(name))],
      ]),
    ),
  );
  const status = {
    lastAppliedRevision: `main@sha1:${repo.git('rev-parse', 'HEAD')}`,
    conditions: [{ type: 'Ready', status: 'True' }],
    inventory: { entries: [{ id: 'shop_a__ConfigMap' }] },
  };
  const managedFields = [owns('kustomize-controller', ['data>plain', 'data>zone'], { operation: 'Apply' })];
  const live = [
    ...[gitRepository(), kustomization('apps', spec('staging'), status), settings('flux-system/vars', { ZONE: 'new' })],
    settings('shop/a', { plain: 'rewritten', zone: 'old' }, { ...byFlux('apps'), managedFields }),
  ];
  const fieldsIn = async (path: string) =>
    (await compared(repo, live, { path })).reports().flatMap(({ fields }) => fields.map(({ field }) => field));
  expect(await fieldsIn('')).toEqual(['data.zone']);
  expect(await fieldsIn('apps/prod')).toContain('data.plain');
  expect(await fieldsIn('clusters/prod')).toEqual(['data.plain', 'data.zone', 'spec.path']);
});
