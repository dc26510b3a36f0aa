// These need the lab's helm, and no control plane.
import { execFile } from 'node:child_process';
import { copyFile, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import type { V1ClusterRole, V1Deployment, V1Ingress, V1Service } from '@kubernetes/client-node';
import { expect, it, onTestFinished } from 'vitest';
import { findBinaries } from '@/lab/binaries/binaries';
import { isExecutable } from '@/lab/binaries/programs';
import { objects } from '@/lib/testing/cluster';
import manifest from '@/package.json' with { type: 'json' };
import { runCli } from '@/server/cli/testing/run-cli';

const CHART = join(import.meta.dirname, 'helm', 'driftmap');
const OIDC = 'auth.mode=oidc,auth.oidc.issuer=https://id.example.com,auth.oidc.clientId=map';
const INGRESS = 'ingress.enabled=true,ingress.host=map.example.com';

async function render(...values: string[]) {
  const sets = ['image.repository=registry.example.com/driftmap', ...values].map((each) =>
    each.startsWith('--') ? each : `--set=${each}`,
  );
  const { helm } = await findBinaries();
  const { stdout } = await promisify(execFile)(helm, ['template', 'driftmap', CHART, '-n=ops', ...sets]);
  const all = objects(stdout);
  const ofKind = <T>(kind: string) => all.filter((object) => object.kind === kind) as T[];
  const pod = ofKind<V1Deployment>('Deployment')[0]!.spec!.template.spec!;
  return { kinds: all.map(({ kind }) => kind), ofKind, pod, container: pod.containers[0]! };
}

it("by default runs this version's image, read-only, and exposes nothing", async () => {
  const { kinds, container, ofKind } = await render();
  expect(container.image).toBe(`registry.example.com/driftmap:${manifest.version}`);
  expect(container.securityContext?.readOnlyRootFilesystem).toBe(true);
  expect(kinds).not.toContain('Ingress');
  expect(ofKind<V1Service>('Service')).toMatchObject([{ spec: { type: 'ClusterIP', ports: [{ name: 'http' }] } }]);
  expect(ofKind<V1Deployment>('Deployment')[0]!.spec!.strategy).toEqual({ type: 'Recreate' });
});

it('grants nothing cluster-wide for namespaces with a token', async () => {
  const { kinds, container } = await render('rbac.namespaces={a,b}');
  expect(kinds.filter((kind) => kind.includes('Role')).sort()).toEqual(['Role', 'Role', 'RoleBinding', 'RoleBinding']);
  expect(container.args).toEqual(expect.arrayContaining(['--namespace=a', '--namespace=b']));
});

it('grants custom kinds for listing alone', async () => {
  const { ofKind } = await render(
    'rbac.customKinds[0].group=a.io,rbac.customKinds[1].group=b.io,rbac.customKinds[1].resources={cs}',
  );
  expect(ofKind<V1ClusterRole>('ClusterRole')[0]!.rules).toEqual(
    expect.arrayContaining([
      { apiGroups: ['a.io'], resources: ['*'], verbs: ['list', 'watch'] },
      { apiGroups: ['b.io'], resources: ['cs'], verbs: ['list', 'watch'] },
    ]),
  );
});

it('signs in by OIDC behind an Ingress, with flags that exist and a secret that is no argument', async () => {
  const claims =
    'auth.oidc.scopes={email,groups},auth.oidc.userClaim=email,auth.oidc.userPrefix=-,auth.oidc.groupsClaim=groups,auth.oidc.groupsPrefix=oidc:';
  const { kinds, container, ofKind } = await render(
    OIDC,
    INGRESS,
    claims,
    'auth.oidc.secretName=sso,history.enabled=false',
  );
  expect(container.args).toEqual(
    expect.arrayContaining(['--public-url=https://map.example.com', '--oidc-scopes=email,groups']),
  );
  expect(container.env).toEqual([
    { name: 'DRIFTMAP_OIDC_CLIENT_SECRET', valueFrom: { secretKeyRef: { name: 'sso', key: 'client-secret' } } },
  ]);
  expect(kinds).not.toContain('Secret');
  expect(ofKind<V1Ingress>('Ingress')[0]!.spec!.tls).toEqual([{ hosts: ['map.example.com'] }]);
  // The flags are parsed before the command is looked for, so nothing starts.
  expect((await runCli([...container.args!, 'nothing'])).stderr).toContain("unknown command 'nothing'");
});

const folders = (process.env.PATH ?? '').split(delimiter);
const promtool = folders.map((folder) => join(folder, 'promtool')).find(isExecutable);

it.skipIf(promtool === undefined && !process.env.CI)(
  'offers alert rules that promtool accepts, and that fire',
  async () => {
    const folder = await mkdtemp(join(tmpdir(), 'driftmap-rules-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    await copyFile(join(import.meta.dirname, 'alert-rules.test.yaml'), join(folder, 'test.yaml'));
    for (const isMonitored of [true, false]) {
      const { ofKind } = await render(`prometheusRule.enabled=true,serviceMonitor.enabled=${isMonitored}`);
      await writeFile(join(folder, 'rules.yaml'), JSON.stringify(ofKind<{ spec: object }>('PrometheusRule')[0]!.spec));
      for (const args of [
        ['check', 'rules', 'rules.yaml'],
        ['test', 'rules', 'test.yaml'],
      ])
        expect((await promisify(execFile)('promtool', args, { cwd: folder })).stdout).toContain('SUCCESS');
    }
  },
);

it("keeps a webhook's URL out of the ConfigMap", async () => {
  await expect(render('config.notify[0].url=https://hooks.example.com/x')).rejects.toThrow('Use urlEnv');
  const { kinds } = await render('config.notify[0].url=http://alertmanager:9093,config.notify[0].format=alertmanager');
  expect(kinds).toContain('ConfigMap');
});

it('points the ServiceMonitor at a Service of its own', async () => {
  const { ofKind, container } = await render('serviceMonitor.enabled=true');
  type Monitor = { spec: { selector: { matchLabels: Record<string, string> }; endpoints: { port: string }[] } };
  const { selector, endpoints } = ofKind<Monitor>('ServiceMonitor')[0]!.spec;
  const selected = ofKind<V1Service>('Service').filter(({ metadata }) =>
    Object.entries(selector.matchLabels).every(([key, value]) => metadata!.labels![key] === value),
  );
  expect(selected).toMatchObject([{ spec: { ports: [{ name: endpoints[0]!.port, targetPort: 'metrics' }] } }]);
  const port = container.ports!.find(({ name }) => name === 'metrics')!;
  expect(container.args).toContain(`--metrics-port=${port.containerPort}`);
});

it('runs replicas on a database, with a budget and without a claim', async () => {
  const { kinds, container, ofKind } = await render('replicas=3,database.secretName=db');
  expect(ofKind<V1Deployment>('Deployment')[0]!.spec).toMatchObject({
    replicas: 3,
    strategy: { type: 'RollingUpdate' },
  });
  expect(ofKind('PodDisruptionBudget')).toMatchObject([{ spec: { maxUnavailable: 1 } }]);
  expect(container.env).toContainEqual({
    name: 'DRIFTMAP_HISTORY_URL',
    valueFrom: { secretKeyRef: { name: 'db', key: 'url' } },
  });
  expect(kinds).not.toContain('PersistentVolumeClaim');
  expect((await render('database.secretName=db')).kinds).not.toContain('PodDisruptionBudget');
});

it.each(['--api-versions=security.openshift.io/v1', 'openshift=true'])(
  'leaves the ids to OpenShift with %s',
  async (value) => {
    expect((await render(value)).pod.securityContext).toEqual({
      runAsNonRoot: true,
      fsGroupChangePolicy: 'OnRootMismatch',
      seccompProfile: { type: 'RuntimeDefault' },
    });
  },
);

it.each([
  ['replicas=2', 'needs a database'],
  ['kubeconfig.secretName=others', 'needs kubeconfig.contexts'],
  ['extraArgs={--history-url=postgres://db}', 'must not hold a secret'],
  ['image.repository=', 'image.repository is needed'],
  ['auth.mode=none', /auth.mode/],
  ['rbac.secret=true', /secret/],
  ['rbac.customKinds[0].group=*', /customKinds/],
  ['rbac.customKinds[0].group=,rbac.logs=true', /customKinds/],
  ['auth.mode=proxy', 'auth.proxy.trusted'],
  [OIDC, 'needs publicUrl or an Ingress'],
  [`auth.mode=oidc,${INGRESS}`, 'needs auth.oidc.issuer'],
  ['ingress.enabled=true', 'ingress.host is needed'],
  ['extraArgs={--auth-token=0123456789abcdef}', 'must not hold a secret'],
])('refuses %s', async (values, words) => {
  await expect(render(values)).rejects.toMatchObject({ stderr: expect.stringMatching(words) });
});

it("mounts the team's walkthroughs from values or from a ConfigMap, and not from both", async () => {
  const [files, existing] = ['tours.files.orders\\.md=text', 'tours.existingConfigMap=ours'];
  const { container, pod, ofKind } = await render(files);
  expect(container.args).toContain('--tours=/tours');
  expect(container.volumeMounts).toContainEqual({ name: 'tours', mountPath: '/tours', readOnly: true });
  expect(pod.volumes).toContainEqual({ name: 'tours', configMap: { name: 'driftmap-tours' } });
  expect(ofKind('ConfigMap')).toMatchObject([{ metadata: { name: 'driftmap-tours' }, data: { 'orders.md': 'text' } }]);
  expect((await render(existing)).pod.volumes).toContainEqual({ name: 'tours', configMap: { name: 'ours' } });
  await expect(render(files, existing)).rejects.toThrow('not both');
});
