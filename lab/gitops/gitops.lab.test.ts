// The tests follow one story, in order: deployed, a new commit, edited by hand, a failed upgrade, deleted.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Lab } from '@/lab/lab';
import { sharedLab } from '@/lab/testing/shared-lab';
import { driftReport, driftSummary } from '@/lib/analysis/drift/report';
import { deployedBy } from '@/lib/analysis/releases/membership';
import { Field } from '@/lib/k8s/field';
import { idOf } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { Finding } from '@/lib/k8s/wire';
import type { Impact } from '@/lib/views/impact/impact';
import type { Revisions } from '@/lib/views/releases/revisions';
import type { ChangePage, ObjectChange } from '@/lib/views/timeline/timeline';
import type { Clusters } from '@/server/engine/clusters';
import { Engine } from '@/server/engine/engine';
import { historyFor } from '@/server/history/for-source';
import { KEY, until } from '@/server/history/testing/watched';
import { createBackend } from '@/server/http/backend';
import { oneCluster } from '@/server/http/testing/in-thread';
import { openCluster } from '@/server/sources/cluster/cluster-source';
import { Cluster, reference } from './cluster';
import { Repository } from './repository';
import { createDeployers, DEPLOYERS, type Deployer, type DeployerName } from './testing/deployers';
import { coloured, FILES } from './testing/small-repository';

let lab: Lab;
let repository: Repository;
let deployers: Record<DeployerName, Deployer>;
let engine: Engine;
let clusters: Clusters | undefined;
let person: Cluster;

const db = () => engine.read(EVERYTHING);
const settingsIn = (namespace: string) => reference('v1', 'ConfigMap', namespace, 'settings');
const membersIn = (namespace: string) => [
  reference('apps/v1', 'Deployment', namespace, 'web'),
  reference('v1', 'ConfigMap', namespace, 'kept'),
  settingsIn(namespace),
];

async function text(route: string, query = '') {
  const response = await createBackend(clusters!).respond(route, new Request(`http://localhost/?${query}`));
  const body = await response.text();
  expect(response.status, body).toBe(200);
  return body;
}
const ask = async <T>(route: string, query = '') => JSON.parse(await text(route, query)) as T;

beforeAll(async () => {
  lab = await sharedLab('api-server');
  person = new Cluster(lab.client, 'kubectl-edit');
  repository = await Repository.create(lab, 'https://git.example.com/team/web');
  await repository.commit(FILES);
  deployers = await createDeployers(lab, repository);
  for (const name of DEPLOYERS) await deployers[name].deploy();

  const desired = { paths: [repository.folder], defaultNamespace: 'default', env: lab.env };
  engine = new Engine((await openCluster({ kubeconfig: lab.kubeconfig, namespaces: [] }))!, {
    digestKey: KEY,
    desired,
  });
  const history = historyFor(engine, join(lab.folder, 'data'), { maxAgeMs: 1e9, maxBytes: 1e9 })!;
  clusters = oneCluster(engine, history);
  await engine.firstSync();
  await until(() => history.status.from !== undefined);
});

afterAll(() => clusters?.close());

describe('untouched', () => {
  it.each<[DeployerName, string, string]>([
    ['kustomization', 'kustomize-controller Apply', 'file'],
    ['helmrelease-3', 'helm-controller Update', 'file'],
    ['helmrelease-4', 'helm-controller Apply', 'file'],
    ['argo-directory', 'argocd-controller Update', 'file'],
    ['argo-kustomize', 'argocd-controller Apply', 'file'],
    ['argo-helm', 'argocd-controller Update', 'file'],
    ['helm-3', 'helm Update', 'helm'],
    ['helm-4', 'helm Apply', 'helm'],
  ])('%s has its members, written by %s and declared by a %s', async (name, writer, declaration) => {
    for (const member of membersIn(name)) {
      const entries = new Field((await person.read(member)).metadata.managedFields).items();
      expect(entries.map(({ stringMap }) => `${stringMap.manager} ${stringMap.operation}`)).toEqual([writer]);
      expect(deployedBy(db().topology, idOf(member))[0]?.from).toBe(deployers[name].id);
      expect(driftReport(db(), idOf(member))?.declaration.type).toBe(declaration);
    }
  });

  it('nothing has drifted', () => {
    expect(driftSummary(db())).toMatchObject({ drifted: [], notices: [] });
    expect(db().unreadable).toEqual([]);
  });
});

describe('a new commit', () => {
  const fields = [{ field: 'data.colour', before: 'green', after: 'blue' }];

  async function entriesOf(name: DeployerName) {
    const page = await ask<ChangePage>('changes', 'events=none&limit=500');
    // A HelmChart's new artifact is the source's change, and comes before the revision.
    return (page.entries as ObjectChange[]).filter(
      ({ object }) => object === deployers[name].id || (object.split('/')[2] === name && !object.includes('HelmChart')),
    );
  }

  beforeAll(async () => {
    await repository.commit(coloured('blue', '1.0.1'));
    for (const name of DEPLOYERS) await deployers[name].deploy();
  });

  it.each(DEPLOYERS)('is one entry of the timeline under %s, and a revision with its fields', async (name) => {
    const { id } = deployers[name];
    const object = idOf(settingsIn(name));
    const isHelm = name.startsWith('helm');
    const revision = { name: isHelm ? '2' : expect.stringContaining(repository.head.slice(0, 7)), outcome: 'deployed' };
    await expect
      .poll(() => entriesOf(name))
      .toMatchObject([{ object: isHelm ? `helm.sh/Release/${name}/web` : id, revision }]);
    const { revisions } = await ask<Revisions>('revisions', `id=${id}`);
    expect(revisions[0]).toMatchObject(revision);
    expect(revisions[0]?.changes).toMatchObject([{ object, type: 'changed', fields }]);
    // Helm's first record is superseded by now, so it had to be fetched.
    if (isHelm) expect(revisions[1]?.changes?.map((change) => change.object).sort()).toEqual(membersIn(name).map(idOf));
  });

  it('leaves no drift', async () => {
    await expect.poll(() => driftSummary(db()).drifted).toEqual([]);
  });
});

it.each<[DeployerName, string | undefined, string[]]>([
  ['kustomization', 'overlay/colour.yaml', ['colour', 'extra']],
  ['helmrelease-3', 'chart/templates/settings.yaml', ['colour']],
  ['helmrelease-4', 'chart/templates/settings.yaml', []],
  ['argo-directory', 'plain/settings.yaml', ['colour']],
  ['argo-kustomize', 'overlay/colour.yaml', []],
  ['argo-helm', 'chart/templates/settings.yaml', ['colour']],
  ['helm-3', undefined, []],
  ['helm-4', undefined, []],
])('tells a hand edit under %s with its file, and whether it will be undone', async (name, file, undone) => {
  const edit = { colour: 'red', extra: 'added' };
  await person.merge(settingsIn(name), { data: edit });
  const drift = () => driftReport(db(), idOf(settingsIn(name)))?.fields ?? [];
  await expect.poll(drift).toMatchObject([
    { field: 'data.colour', declared: 'blue', live: 'red', managers: ['kubectl-edit'] },
    { field: 'data.extra', change: 'added', managers: ['kubectl-edit'] },
  ]);
  expect(drift()[0]?.location?.file.replace(/.*checkout-\w+\//, '')).toBe(file);
  const foretold = drift().flatMap(({ field, undo }) => (undo?.reason.includes('will undo') ? field : []));

  await deployers[name].reconcile();
  const live = new Field((await person.read(settingsIn(name))).data).stringMap;
  expect(Object.entries(edit).flatMap(([key, value]) => (live[key] === value ? [] : key))).toEqual(undone);
  expect(foretold).toEqual(undone.map((key) => `data.${key}`));
  await expect.poll(drift).toHaveLength(2 - undone.length);
});

describe('an upgrade that fails with a message that quotes a Secret', () => {
  const password = 'plum tree 4711!';
  // Helm 4 would otherwise stop at its conflict with the hand edit.
  beforeAll(() => Promise.all(DEPLOYERS.map((name) => person.merge(settingsIn(name), { data: { colour: 'blue' } }))));

  async function expectInNoAnswer(name: DeployerName) {
    const { id } = deployers[name];
    const questions = [
      ...['object', 'revisions', 'impact'].map((route) => [route, `id=${id}`]),
      ['object', `id=core/Secret/${name}/sh.helm.release.v1.web.v3`],
      ...['releases', 'findings', 'graph', 'report'].map((route) => [route, `namespace=${name}`]),
      ['changes', `namespace=${name}&limit=500`],
    ];
    const leaks = [];
    for (const [route = '', query] of questions) {
      const answer = await text(route, query);
      const at = Math.max(answer.indexOf(password), answer.indexOf(btoa(password)));
      if (at >= 0) leaks.push(`${route}?${query}: ${answer.slice(Math.max(0, at - 300), at)}`);
    }
    expect(leaks).toEqual([]);
  }

  it.each([
    ['helm-3', 'helm3'],
    ['helm-4', 'helm'],
  ] as const)('is a finding under %s, and the value is in no answer', async (name, helm) => {
    const args = ['upgrade', 'web', join(repository.folder, 'chart'), '-n', name, '--set', `password=${password}`];
    await expect(lab[helm](args)).rejects.toHaveProperty('stderr', expect.stringContaining(password));
    await expect
      .poll(async () => (await ask<{ findings: Finding[] }>('findings', `namespace=${name}`)).findings)
      .toContainEqual(expect.objectContaining({ rule: 'release-failed', object: deployers[name].id }));
    const { revisions } = await ask<Revisions>('revisions', `id=${deployers[name].id}`);
    expect(revisions.map(({ outcome }) => outcome)).toEqual(['failed', 'deployed', 'deployed']);
    await expectInNoAnswer(name);
  });

  it("tells a HelmRelease's failure too", async () => {
    const name = 'helmrelease-3';
    const release = reference('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, 'web');
    const stringData = { 'values.yaml': JSON.stringify({ password }) };
    await person.create({ ...reference('v1', 'Secret', name, 'values'), stringData });
    await person.merge(release, { spec: { valuesFrom: [{ kind: 'Secret', name: 'values' }] } });
    await deployers[name].reconcile();
    const { status, metadata } = await person.read(release);
    expect(JSON.stringify(status)).toContain(password);
    await expect.poll(() => db().topology.body(idOf(release))?.metadata.resourceVersion).toBe(metadata.resourceVersion);
    await expect.poll(() => db().topology.get(`core/Secret/${name}/sh.helm.release.v1.web.v3`)).toBeDefined();
    expect(db().node(idOf(release)).state).toMatch(/degraded|stalled/);
  });

  it("keeps the value out of a HelmRelease's status", () => expectInNoAnswer('helmrelease-3'));
});

it.each(DEPLOYERS)('foretells what deleting %s deletes', async (name) => {
  const members = membersIn(name);
  const { deletion } = await ask<Impact>('impact', `id=${deployers[name].id}`);
  const foretold = deletion.groups.flatMap(({ effect, entries }) =>
    effect === 'pruned' ? entries.map(({ node }) => node.id) : [],
  );
  await deployers[name].delete();
  const left = await Promise.all(members.map((member) => person.get(member)));
  const deleted = members.filter((_, index) => left[index] === undefined).map(idOf);
  expect(deleted).toHaveLength(name === 'argo-kustomize' ? 0 : 2);
  expect(members.map(idOf).filter((id) => foretold.includes(id))).toEqual(deleted);
});
