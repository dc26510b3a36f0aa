import { execFile } from 'node:child_process';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import type { Lab } from '@/lab/lab';
import { installShop } from '@/lab/shop/shop';
import { sharedLab } from '@/lab/testing/shared-lab';
import { waitUntil } from '@/lab/wait';
import { createGraph } from '@/lib/analysis';
import { against } from '@/lib/analysis/drift/baselines/against';
import { Baseline } from '@/lib/analysis/drift/baselines/baseline';
import { driftOf } from '@/lib/analysis/drift/drift-table';
import { driftReport, driftSummary, type DriftSummary } from '@/lib/analysis/drift/report';
import { helmReleases } from '@/lib/analysis/releases/helm-index';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import { createEngine } from '@/server/cli/source-options';
import type { Engine } from '@/server/engine/engine';
import {
  AWKWARD,
  configMap,
  deployment,
  GADGET,
  GADGET_CRD,
  HAND_EDITS,
  MARKER,
  QUIET,
  secret,
} from './testing/manifests';
import { APPLIERS, EDITS, manifests } from './testing/restore-cases';
import { chart, patch } from './testing/tools';

let lab: Lab;
let engine: Engine;
let desired: string;
let driftOfShop: DriftSummary;

const read = (scope = EVERYTHING) => engine.read(scope);
const report = (id: string, scope?: Scope) => driftReport(read(scope), id);
const told = (id: string, scope?: Scope) =>
  report(id, scope)?.fields.map(({ change, field, managers }) =>
    [change, field, ...managers].filter(Boolean).join(' '),
  );
const expectDrift = (id: string, fields: string[]) =>
  vi.waitFor(() => expect(told(id)?.sort()).toEqual(fields.toSorted()), { timeout: 60_000 });
const kubectlIn = (namespace: string) => (args: string | string[], input?: string) =>
  lab.kubectl(['-n', namespace, ...(typeof args === 'string' ? args.split(' ') : args)], { input });

async function namespace(name: string) {
  await lab.kubectl(['create', 'namespace', name]);
  return kubectlIn(name);
}

const shell = (command = 'false') => promisify(execFile)('sh', ['-c', command], { env: lab.env, cwd: lab.folder });

/** Runs the one command that every finding of the object carries. */
async function restore(id: string) {
  const commands = (driftOf(read()).get(id)?.findings ?? []).map((finding) => finding.restore);
  expect(new Set(commands)).toEqual(new Set([report(id)!.restore]));
  await shell(commands[0]);
  await expectDrift(id, []);
}

/** The objects of `manifests`, once the engine has caught up with them. */
async function settled(namespace: string) {
  const { items } = JSON.parse(await kubectlIn(namespace)('get service/web configmap/web deployment/web -o json')) as {
    items: KubeObject[];
  };
  const versionOf = (object?: KubeObject) => Number(object?.metadata.resourceVersion);
  await waitUntil('the engine to catch up', () =>
    items.every((item) => versionOf(read().topology.body(idOf(item))) >= versionOf(item)),
  );
  return items;
}

beforeAll(async () => {
  lab = await sharedLab('cluster');
  await installShop(lab);
  desired = join(lab.folder, 'desired');
  await mkdir(desired);
  await writeFile(join(desired, 'crd.yaml'), GADGET_CRD);
  await lab.apply(GADGET_CRD);
  await lab.kubectl(['wait', '--for=condition=Established', 'crd/gadgets.example.com']);
  engine = (await createEngine({ kubeconfig: lab.kubeconfig, desired: [desired] }))!;
  await engine.start().firstSync();
  driftOfShop = driftSummary(read());
});

afterAll(() => engine.stop());

it('finds no drift in the healthy shop', () => {
  expect(driftOfShop).toMatchObject({ drifted: [], notices: [], compared: { file: 1 } });
  expect(driftOfShop.compared['last-applied']).toBeGreaterThan(30);
});

describe.concurrent('drift', () => {
  const APP = 'spec.template.spec.containers[name=app]';

  it('excuses what the server, admission and controllers do', async ({ expect }) => {
    const kubectl = await namespace('quiet');
    await waitUntil('the ServiceAccount', () => read().presence('core/ServiceAccount/quiet/default') === 'present');
    await kubectl('apply -f -', `${QUIET}\n---\n${deployment('quiet')}`);
    const webhook = 'mutatingwebhookconfiguration/quiet';
    await Promise.all([
      kubectl([
        ...patch(webhook, [{ op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: 'Y2E=' }]),
        '--field-manager=cainjector',
      ]),
      kubectl('rollout restart deployment/web'),
      kubectl(
        patch('deployment/web', [
          {
            op: 'move',
            from: '/spec/template/spec/containers/0/env/0',
            path: '/spec/template/spec/containers/0/env/1',
          },
        ]),
      ),
    ]);
    await kubectl('scale deployment/web --replicas=3');
    const shown = (id: string) => report(id)?.shown.map(({ excuse, field }) => `${excuse} ${field}`);
    await expect.poll(() => shown('apps/Deployment/quiet/web')).toEqual(['autoscaler spec.replicas']);
    const webhookId = 'admissionregistration.k8s.io/MutatingWebhookConfiguration/_/quiet';
    await expect
      .poll(() => shown(webhookId))
      .toEqual(['injected webhooks[name=quiet.example.com].clientConfig.caBundle']);
    const role = 'rbac.authorization.k8s.io/ClusterRole/_/quiet';
    await expect
      .poll(() => read().topology.body(role)?.rules)
      .toSatisfy((rules) => Array.isArray(rules) && rules.length > 0);
    await expect
      .poll(() => shown('core/Pod/quiet/bare')?.join())
      .toMatch(/admission spec\.volumes\[name=kube-api-access/);
    expect(driftSummary(read(), 'quiet')).toMatchObject({ drifted: [], compared: { 'last-applied': 5 } });
    expect([told(role), told(webhookId)]).toEqual([[], []]);
  });

  it('names each hand edit with its manager, and every restore command clears it', async ({ expect }) => {
    const kubectl = await namespace('edited');
    const id = 'apps/Deployment/edited/web';
    await kubectl('apply -f -', deployment('edited'));
    await kubectl('scale deployment/web --replicas=5');
    await kubectl('set env deployment/web DEBUG=1');
    await kubectl('set serviceaccount deployment/web other');
    await kubectl(patch('deployment/web', HAND_EDITS));
    await expectDrift(id, [
      'changed spec.replicas kubectl',
      'changed spec.strategy.type kubectl-patch',
      `added ${APP}.env[name=DEBUG] kubectl-set`,
      'added spec.template.spec.serviceAccountName kubectl-set',
      `changed ${APP}.image kubectl-patch`,
      `changed ${APP}.args kubectl-patch`,
      `removed ${APP}.readinessProbe`,
      `added ${APP}.livenessProbe.exec.command kubectl-patch`,
      `removed ${APP}.env[name=MODE].value`,
      `added ${APP}.env[name=MODE].valueFrom.fieldRef.fieldPath kubectl-patch`,
      `removed ${APP}.securityContext.allowPrivilegeEscalation`,
      'added spec.template.spec.containers[name=debug] kubectl-patch',
      'added spec.template.spec.tolerations[0] kubectl-patch',
    ]);
    const finding = (field: string) =>
      read()
        .findingsOf(id)
        .find((each) => each.field === field);
    expect(finding('spec.replicas')).toMatchObject({ rule: 'drift', severity: 'warning', declared: 2, live: 5 });
    expect(finding('spec.replicas')).not.toHaveProperty('since');
    expect(finding(`${APP}.image`)?.since).toMatch(/^\d{4}-/);
    await restore(id);
    await kubectl('diff -f -', deployment('edited'));
  });

  it('restores awkward values exactly', async ({ expect }) => {
    const kubectl = await namespace('awkward');
    const id = 'core/ConfigMap/awkward/app';
    await kubectl('apply -f -', configMap('awkward', AWKWARD));
    const edits = Object.fromEntries(Object.keys(AWKWARD).map((key, index) => [key, index % 2 ? null : 'edited']));
    await kubectl(patch('configmap/app', { data: edits, metadata: { annotations: { 'example.com/note': "it's" } } }));
    await expect.poll(() => told(id)?.length).toBe(Object.keys(AWKWARD).length + 1);
    await restore(id);
    expect(JSON.parse(await kubectl('get configmap/app -o json'))).toHaveProperty('data', AWKWARD);
  });

  it('follows --desired as its files change', async ({ expect }) => {
    const kubectl = await namespace('git');
    const [id, file] = ['core/ConfigMap/git/app', join(desired, 'app.yaml')];
    // The server reads an apply as YAML, and so takes U+0085 for a line break.
    const data = { ...AWKWARD, unicode: AWKWARD.unicode.replace('\u0085', '') };
    await writeFile(file, configMap('git', data));
    await expectDrift(id, ['absent']);
    expect(read().notable()).toContain(id);
    await restore(id);

    await writeFile(file, configMap('git', { ...data, empty: 'now set', quotes: undefined }));
    await expectDrift(id, ['changed data.empty kubectl', 'added data.quotes kubectl']);
    expect(read().findingsOf(id)[0]).toMatchObject({ declared: 'now set', live: '', location: { file, line: 9 } });

    await kubectl('create configmap stray');
    await expect
      .poll(() => read().findingsOf('core/ConfigMap/git/stray'))
      .toMatchObject([{ rule: 'drift', severity: 'info' }]);
    expect(driftSummary(read(), 'git').drifted).toEqual([id, 'core/ConfigMap/git/stray']);

    await writeFile(file, 'kind: [');
    await expect.poll(() => read().unreadable).toMatchObject([{ message: expect.stringContaining(`${file}:1`) }]);
    await rm(file);
    await expect.poll(() => read().unreadable).toEqual([]);
    expect(driftSummary(read(), 'git').drifted).toEqual([]);
  });

  it('reports hand edits as such under server-side apply with no declaration', async ({ expect }) => {
    const kubectl = await namespace('ssa');
    await kubectl('apply --server-side -f -', deployment('ssa'));
    await kubectl('rollout restart deployment/web');
    await kubectl('scale deployment/web --replicas=1');
    await kubectl('set env deployment/web DEBUG=1');
    await expectDrift('apps/Deployment/ssa/web', [
      'edited spec.replicas kubectl',
      `edited ${APP}.env[name=DEBUG] kubectl-set`,
    ]);
    expect(report('apps/Deployment/ssa/web')?.declaration).toEqual({ type: 'none' });
  });

  it('compares a Helm release, its custom resources too, and names the revision', async ({ expect }) => {
    const kubectl = await namespace('helm');
    const [web, gadget] = ['apps/Deployment/helm/web', 'example.com/Gadget/helm/one'];
    await lab.helm([
      'install',
      'shop',
      await chart(lab.folder, 'shop', `${deployment()}\n---\n${GADGET}`),
      '-n',
      'helm',
    ]);
    await expect
      .poll(() => report(gadget)?.declaration)
      .toMatchObject({ type: 'helm', revision: 1, status: 'deployed' });
    await kubectl(
      patch('gadget/one', [
        { op: 'replace', path: '/spec/parts', value: [{ id: 'b' }, { id: 'a', size: '2Gi' }] },
        { op: 'replace', path: '/spec/memory', value: '1Gi' },
      ]),
    );
    await expectDrift(gadget, ['changed spec.parts[id=a].size kubectl-patch']);
    await restore(gadget);

    await kubectl('delete deployment/web');
    await expectDrift(web, ['absent']);
    await restore(web);
    await kubectl('set image deployment/web app=example.com/web:2');
    await expectDrift(web, [`changed ${APP}.image kubectl-set`]);
    const noSecrets: Scope = { key: 'no secrets', allows: (kind) => kind !== 'core/Secret' };
    expect(told(web, noSecrets)).toEqual([`edited ${APP}.image kubectl-set`]);
    expect(report(web, noSecrets)?.notices).toMatchObject([{ code: 'helm-unavailable' }]);
    await restore(web);

    const refused = await chart(
      lab.folder,
      'refused',
      `${deployment().replace('replicas: 2', 'replicas: -1')}\n---\n${GADGET}`,
    );
    await expect(lab.helm(['upgrade', 'shop', refused, '-n', 'helm'])).rejects.toThrow('UPGRADE FAILED');
    // The server refused that value, so the Deployment is as the last deployed revision left it.
    await expect
      .poll(() => report(web)?.shown)
      .toMatchObject([{ field: 'spec.replicas', declared: -1, excuse: 'unapplied' }]);
    expect(report(web)).toMatchObject({ declaration: { revision: 2, status: 'failed' }, fields: [] });
  });

  it("names a Secret's keys, and shows no value or digest anywhere", async ({ expect }) => {
    const kubectl = await namespace('secrets');
    const make = (name: string, values: Record<string, string>) => secret(name, 'secrets', values);
    const both = { password: MARKER, old: `${MARKER}-old` };
    await writeFile(join(desired, 'secret.yaml'), make('file', { password: MARKER }));
    await kubectl('apply --server-side -f -', make('file', both));
    await kubectl('apply -f -', make('applied', both));
    const folder = await chart(lab.folder, 'vault', make('helm', { password: '{{ .Values.password }}' }));
    await lab.helm(['install', 'vault', folder, '-n', 'secrets', '--set', `password=${MARKER}`]);
    const drift = (name: string) =>
      told(`core/Secret/secrets/${name}`)?.filter((each) => !each.startsWith('undeclared'));
    await expect.poll(() => report('core/Secret/secrets/helm')?.declaration.type).toBe('helm');
    expect([drift('helm'), drift('applied')]).toEqual([[], []]);

    await kubectl('apply -f -', make('applied', { password: MARKER }));
    await kubectl(patch('secret/helm', { stringData: { password: `${MARKER}-edited` } }));
    await expect
      .poll(() => ['file', 'applied', 'helm'].map(drift))
      .toEqual([
        ['added data.old'],
        ['added data.old kubectl-client-side-apply'],
        ['changed data.password kubectl-patch'],
      ]);
    const db = read();
    const ids = db.topology.everythingIn('secrets').map(({ id }) => id);
    const served = JSON.stringify(ids.map((id) => [db.findingsOf(id), driftReport(db, id)]));
    expect(served).not.toMatch(/driftmap-digest|"restore"|"declared"|"live"/);
    const kept = JSON.stringify([
      ids.map((id) => db.topology.body(id)),
      helmReleases(db.topology).map(({ manifests }) => [...manifests]),
    ]);
    for (const spelling of [MARKER, btoa(MARKER).slice(0, 16)]) expect(served + kept).not.toContain(spelling);
    expect(ids).toContain('core/Secret/secrets/sh.helm.release.v1.vault.v1');
  });
});

describe.concurrent('a restore', () => {
  const contentOf = ({ spec, data }: KubeObject) => ({ spec, data });

  async function deployed(name: string, applier: keyof typeof APPLIERS) {
    const { apply, declaration } = APPLIERS[applier];
    const kubectl = await namespace(name);
    const deploy = async (version: 1 | 2) => {
      if (declaration === 'file') await writeFile(join(desired, `${name}.yaml`), manifests(name, version));
      await apply(lab, name, manifests(name, version));
    };
    await deploy(1);
    const before = await settled(name);
    const ids = before.map(idOf);
    await waitUntil('the declarations', () => ids.every((id) => report(id)?.declaration.type === declaration));
    return { kubectl, deploy, before, ids };
  }

  function baselineOf(objects: KubeObject[]) {
    const baseline = new Baseline({ name: 'before', at: Date.now(), objects: objects.length }, createGraph());
    for (const object of objects) baseline.add({ type: 'upsert', object });
    return (id: string) => driftReport(against(read(), baseline), id)!;
  }

  async function expectUpgraded(name: string) {
    const [service, config, web] = await settled(name);
    expect(service).toHaveProperty('spec.ports', [{ name: 'http', port: 81, protocol: 'TCP', targetPort: 8082 }]);
    expect(config).toHaveProperty('data.only', '2');
    expect(web).toHaveProperty('spec.template.spec.containers.0.image', 'example.com/web:2');
    expect(JSON.stringify(web?.spec)).not.toMatch(/OLD|cpu/);
  }

  it.for(Object.keys(APPLIERS) as (keyof typeof APPLIERS)[])(
    'undoes edits that depend on each other, and leaves %s able to change and drop those fields',
    async (applier, { expect }) => {
      const { kubectl, deploy, before, ids } = await deployed(applier, applier);
      for (const edit of EDITS) await kubectl(edit);
      await settled(applier);
      const alone = ids.flatMap((id) => report(id)!.fields.filter((each) => each.restore));
      expect(alone.map(({ field }) => field)).toEqual(['data.only', 'spec.template.spec.containers[name=app].image']);
      await Promise.all(ids.map(restore));
      // A last-applied annotation goes with its object.
      if (APPLIERS[applier].declaration !== 'last-applied') {
        await kubectl('delete configmap/web');
        await expectDrift(ids[1]!, ['absent']);
        await restore(ids[1]!);
      }
      expect((await settled(applier)).map(contentOf)).toEqual(before.map(contentOf));
      await deploy(2);
      await expectUpgraded(applier);
    },
  );

  it('to a baseline does the same, and creates a deleted object again', async ({ expect }) => {
    const { kubectl, deploy, before, ids } = await deployed('saved', 'helm-4');
    const since = baselineOf(before);
    for (const edit of EDITS) await kubectl(edit);
    await settled('saved');
    await kubectl('delete configmap/web');
    await expect.poll(() => since('core/ConfigMap/saved/web').fields).toMatchObject([{ change: 'absent' }]);
    await Promise.all(ids.map((id) => shell(since(id).restore)));
    expect((await settled('saved')).map(contentOf)).toEqual(before.map(contentOf));
    await deploy(2);
    await expectUpgraded('saved');

    // The release now says otherwise, so a return to the baseline is drift from it, and no rewrite by admission.
    // Its record comes by the watch of Secrets, which may be behind that of the objects.
    await expect.poll(() => report(ids[1]!)?.declaration).toMatchObject({ revision: 2, status: 'deployed' });
    await Promise.all(ids.map((id) => shell(since(id).restore)));
    await settled('saved');
    expect(ids.flatMap((id) => since(id).fields)).toEqual([]);
    await expectDrift('core/ConfigMap/saved/web', ['changed data.only']);
    await deploy(2);
    await expectUpgraded('saved');
  });

  it('of one field works alone, and a stale command changes nothing', async ({ expect }) => {
    const { kubectl, deploy } = await deployed('single', 'helm-4');
    const id = 'apps/Deployment/single/web';
    await kubectl('set env deployment/web OLD-');
    await kubectl('set image deployment/web app=example.com/web:edited');
    await settled('single');
    const commands = report(id)!.fields.map((field) => field.restore);
    expect(commands).toHaveLength(2);
    for (const command of commands) await shell(command);
    await expectDrift(id, []);
    await expect(shell(commands[0])).rejects.toThrow();
    expect((await settled('single'))[2]).toHaveProperty('spec.template.spec.containers.0.env.length', 3);
    await deploy(2);
  });

  it('leaves a masked value alone, and says what to do about one that has drifted', async ({ expect }) => {
    const kubectl = await namespace('masked');
    const id = 'apps/Deployment/masked/web';
    const text = deployment()
      .replace('--fast,', `--fast, --password=${MARKER},`)
      .replace('env: [', `env: [{ name: DB_PASSWORD, value: ${MARKER} }, `);
    const folder = await chart(lab.folder, 'masked', text);
    await lab.helm(['install', 'web', folder, '-n', 'masked']);
    const app = '/spec/template/spec/containers/0';
    await kubectl(
      patch('deployment/web', [
        { op: 'replace', path: `${app}/args/0`, value: '--slow' },
        { op: 'replace', path: `${app}/env/0/value`, value: `${MARKER}-new` },
        { op: 'remove', path: `${app}/env/1` },
      ]),
    );
    await expect.poll(() => told(id)?.length).toBe(3);
    const [finding] = driftOf(read()).get(id)?.findings ?? [];
    expect(finding?.restore).not.toMatch(new RegExp(`${MARKER}|digest|redacted`));
    expect(finding?.restoreNote).toMatch(
      /DB_PASSWORD.*helm upgrade for release web in masked again, with --force-conflicts/,
    );
    await shell(finding?.restore);
    await expectDrift(id, [
      'changed spec.template.spec.containers[name=app].env[name=DB_PASSWORD].value kubectl-patch',
    ]);
    expect(JSON.parse(await kubectl('get deployment/web -o json'))).toHaveProperty(
      'spec.template.spec.containers.0.args',
      ['--fast', `--password=${MARKER}`, '--port=80'],
    );
    await lab.helm(['upgrade', 'web', folder, '-n', 'masked', '--force-conflicts']);
    await expectDrift(id, []);
  });

  it('is not held up by the length of an argument', async ({ expect }) => {
    const kubectl = await namespace('large');
    const text = 'line\n'.repeat(30_000);
    await kubectl('apply -f -', configMap('large', { text }));
    await kubectl(patch('configmap/app', { data: { text: 'edited' } }));
    await expectDrift('core/ConfigMap/large/app', ['changed data.text kubectl-patch']);
    const script = join(lab.folder, 'large.sh');
    await writeFile(script, report('core/ConfigMap/large/app')!.restore!);
    await shell(`sh ${script}`);
    expect(JSON.parse(await kubectl('get configmap/app -o json'))).toHaveProperty('data.text', text);
  });
});

it("takes a custom kind's schema from OpenAPI where its CRD cannot be read", async () => {
  const kubectl = await namespace('limited');
  await kubectl('apply -f -', GADGET);
  await kubectl(patch('gadget/one', [{ op: 'replace', path: '/spec/memory', value: '1Gi' }]));
  await kubectl('create role gadgets --verb=get,list,watch --resource=gadgets.example.com');
  await kubectl('create rolebinding gadgets --role=gadgets --user=alice');
  const file = join(lab.folder, 'limited.yaml');
  await writeFile(file, configMap('limited', {}));
  const limited = (await createEngine({
    kubeconfig: lab.kubeconfigFor('alice'),
    namespace: ['limited'],
    desired: [file],
  }))!;
  await limited.start().firstSync();
  await limited.stop();
  const db = limited.read(EVERYTHING);
  expect(driftReport(db, 'example.com/Gadget/limited/one')).toMatchObject({
    declaration: { type: 'last-applied' },
    fields: [{ change: 'undeclared' }],
  });
  expect(driftSummary(db).notices.map(({ code }) => code)).toEqual(['unreadable', 'helm-unavailable']);
  expect(db.unreadable).toMatchObject([{ message: expect.stringMatching(/ConfigMap app .* may not list/) }]);
});
