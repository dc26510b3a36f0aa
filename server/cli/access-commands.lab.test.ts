import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import { ApiClient } from '@/lab/api/client';
import type { Lab } from '@/lab/lab';
import { sharedLab } from '@/lab/testing/shared-lab';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { WhoCanReport } from '@/lib/analysis/rbac/ask';
import { rulesOf } from '@/lib/analysis/rbac/bindings';
import { objectAccess } from '@/lib/analysis/rbac/object-access';
import { allows, permissionsOf } from '@/lib/analysis/rbac/permissions';
import { GROUPS, NAMESPACES, randomRbac, randomRequests, USERS } from '@/lib/analysis/rbac/testing/random-rbac';
import { whoCan } from '@/lib/analysis/rbac/who-can';
import { idOf, objectId, type KubeObject } from '@/lib/k8s/identity';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, GROUP, ROLE, ROLE_BINDING } from '@/lib/k8s/kind-keys';
import type { Action } from '@/lib/k8s/rbac-rule';
import { EVERYTHING } from '@/lib/k8s/scope';
import { subjectOfUser } from '@/lib/k8s/subjects';
import { clusterOf } from '@/lib/testing/cluster';
import type { Engine } from '@/server/engine/engine';
import { createEngine } from './source-options';
import { runCli } from './testing/run-cli';

const SEEDS = [1, 2, 3];
const QUESTIONS_PER_SEED = 1000;
const AT_ONCE = 25;

type Identity = { id: string; user: string; groups: string[] };

let lab: Lab;
let client: ApiClient;
let engine: Engine;
let identities: Identity[];

/** The API server says which groups an identity has, so that the evaluator's idea of them is tested too. */
async function identify(id: string, user: string, ...flags: string[]): Promise<Identity> {
  const review = await lab.kubectl(['auth', 'whoami', '-o', 'json', `--as=${user}`, ...flags]);
  return { id, user, groups: (JSON.parse(review) as { status: { userInfo: Identity } }).status.userInfo.groups };
}

beforeAll(async () => {
  lab = await sharedLab('cluster');
  const { users } = parse(readFileSync(lab.kubeconfig, 'utf8')) as { users: [{ user: { token: string } }] };
  client = new ApiClient(lab.server, users[0].user.token, lab.servingPair().cert);
  for (const name of NAMESPACES) await client.create('/api/v1/namespaces', { metadata: { name } }, 'test');
  const kinds = [ROLE, CLUSTER_ROLE, ROLE_BINDING, CLUSTER_ROLE_BINDING];
  engine = (await createEngine({ kubeconfig: lab.kubeconfig, kinds }))!.start();
  await engine.firstSync();
  identities = await Promise.all([
    ...[...USERS, 'stranger'].map((user) => identify(subjectOfUser(user), user)),
    ...[...GROUPS, 'system:masters'].map((name) =>
      identify(objectId(GROUP, null, name), 'member', `--as-group=${name}`),
    ),
  ]);
  identities.push({
    id: subjectOfUser('system:anonymous'),
    user: 'system:anonymous',
    groups: ['system:unauthenticated'],
  });
});
afterAll(async () => {
  await engine.stop();
  client.close();
});

function collectionOf({ kind, metadata: { namespace } }: KubeObject): string {
  return `/apis/rbac.authorization.k8s.io/v1${namespace ? `/namespaces/${namespace}` : ''}/${kind.toLowerCase()}s`;
}

async function review({ user, groups }: Identity, action: Action, namespace: string | null): Promise<boolean> {
  const attributes =
    'path' in action ? { nonResourceAttributes: action } : { resourceAttributes: { ...action, namespace } };
  const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
  const answer = await client.create<{ status: { allowed: boolean } }>(
    path,
    { spec: { user, groups, ...attributes } },
    'test',
  );
  return answer.status.allowed;
}

function isNamedByWhoCan(db: ClusterView, { id, groups }: Identity, action: Action, namespace: string | null): boolean {
  const names = [id, ...groups.map((name) => objectId(GROUP, null, name))];
  const { subjects } = whoCan(db, { ...action, namespaces: namespace === null ? [] : [namespace] });
  return subjects.some((subject) => names.includes(subject.id));
}

it.each(SEEDS)('agrees with SubjectAccessReview on random roles and bindings, seed %i', async (seed) => {
  const read = () => engine.read(EVERYTHING);
  const stock = read()
    .topology.everythingIn(null)
    .map(({ id }) => read().topology.body(id)!);
  const manifests = randomRbac(seed);
  const fromFiles = clusterOf([...stock, ...manifests]).read();
  await Promise.all(manifests.map((object) => client.create(collectionOf(object), object, 'test')));
  const present = () => manifests.filter((object) => read().topology.get(idOf(object))).length;
  const gathered = (db: ClusterView) =>
    new Set(rulesOf(db, objectId(CLUSTER_ROLE, null, `top-${seed}`)).map((rule) => JSON.stringify(rule)));
  await expect.poll(present).toBe(manifests.length);
  await expect.poll(() => gathered(read())).toEqual(gathered(fromFiles));

  const requests = randomRequests(seed, QUESTIONS_PER_SEED, identities);
  const truths: boolean[] = [];
  const disagreements = async () => {
    truths.length = 0;
    for (let start = 0; start < requests.length; start += AT_ONCE) {
      const batch = requests.slice(start, start + AT_ONCE);
      truths.push(...(await Promise.all(batch.map(([who, { action, namespace }]) => review(who, action, namespace)))));
    }
    return [read(), fromFiles].flatMap((db) =>
      requests.filter(
        ([who, { action, namespace }], index) =>
          allows(permissionsOf(db, who.id), action, namespace) !== truths[index] ||
          isNamedByWhoCan(db, who, action, namespace) !== truths[index],
      ),
    );
  };
  // The authorizer has a cache of its own, which may lag. One whole round must agree.
  await expect.poll(disagreements).toEqual([]);
  const allowed = truths.filter(Boolean).length;
  console.info(`Seed ${seed}: ${allowed} of ${truths.length} requests are allowed.`);
  expect(Math.min(allowed, truths.length - allowed)).toBeGreaterThan(QUESTIONS_PER_SEED / 4);

  const bindings = manifests.filter(({ kind }) => kind.endsWith('Binding'));
  await Promise.all(bindings.map((object) => client.delete(`${collectionOf(object)}/${object.metadata.name}`)));
  await expect.poll(present).toBe(manifests.length - bindings.length);
});

it('shows on the Access tab only the rights that the server honours', async () => {
  const rbac = (kind: string, rest: string, namespace = '') =>
    `---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ${kind}, metadata: {name: tab, ${namespace}}, ${rest}}\n`;
  const binding = (user: string) => `roleRef: {kind: ClusterRole, name: tab}, subjects: [{kind: User, name: ${user}}]`;
  const rules = `rules: [{apiGroups: [""], resources: [nodes, services], verbs: [delete]},
    {apiGroups: [""], resources: [nodes, configmaps], verbs: [patch, deletecollection], resourceNames: [one]}]`;
  const yaml =
    rbac('ClusterRole', rules) +
    rbac('RoleBinding', binding('local'), 'namespace: red') +
    rbac('ClusterRoleBinding', binding('global'));
  await lab.apply(yaml);
  const places = { nodes: ['Node', null], services: ['Service', 'red'], configmaps: ['ConfigMap', 'red'] } as const;
  const objects = Object.values(places).map(
    ([kind, namespace]) => `---\n{apiVersion: v1, kind: ${kind}, metadata: {name: one, namespace: ${namespace}}}\n`,
  );
  const db = clusterOf(yaml + objects.join('')).read();

  for (const [user, count] of [
    ['local', 2],
    ['global', 4],
  ] as const) {
    const id = subjectOfUser(user);
    const honoured = async () => {
      const requests = Object.entries(places).flatMap(([resource, [, namespace]]) =>
        ['patch', 'delete', 'deletecollection'].map(async (verb) => {
          const action = { verb, group: '', resource, name: verb === 'deletecollection' ? undefined : 'one' };
          return (await review({ id, user, groups: [] }, action, namespace)) ? `${verb} ${resource}` : [];
        }),
      );
      return (await Promise.all(requests)).flat().sort();
    };
    const held = objectAccess(db, id)!.identity!.roles.flatMap((role) => role.rules);
    const ofIdentity = held.flatMap(({ verbs, resources }) =>
      verbs.flatMap((verb) => resources.map((each) => `${verb} ${each}`)),
    );
    const ofObjects = Object.entries(places).flatMap(([resource, [kind, namespace]]) => {
      const writer = objectAccess(db, objectId(`core/${kind}`, namespace, 'one'))!.change!.find(
        (each) => each.id === id,
      );
      return (writer?.can ?? []).map((verb) => `${verb} ${resource}`);
    });
    expect(ofIdentity).toHaveLength(count);
    await expect.poll(honoured).toEqual(ofIdentity.sort());
    expect(ofObjects.sort()).toEqual(ofIdentity);
  }
});

it('answers from RBAC and discovery alone, and says when bindings are forbidden', async () => {
  await lab.apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r, namespace: red}, rules: [
  {verbs: [list, watch], apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings]},
  {verbs: [patch], apiGroups: [apps], resources: ["*/scale"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: r, namespace: red},
  roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: alice}]}`);
  const ask = async (user: 'driftmap' | 'alice') => {
    const flags = ['-n', 'red', '-o', 'json', '--kubeconfig', lab.kubeconfigFor(user)];
    const { stdout, stderr } = await runCli(['who-can', 'patch', 'sts/scale', ...flags]);
    return { stderr, ids: (JSON.parse(stdout) as WhoCanReport).subjects.map(({ id }) => id) };
  };
  const [whole, partial] = await Promise.all([ask('driftmap'), ask('alice')]);
  expect(whole.stderr).toBe('');
  expect(whole.ids).toEqual(expect.arrayContaining([subjectOfUser('alice'), objectId(GROUP, null, 'system:masters')]));
  expect(partial.ids).toEqual([subjectOfUser('alice')]);
  expect(partial.stderr).toContain('not all ClusterRoleBindings can be seen');

  const listed = readFileSync(lab.auditLog, 'utf8')
    .split('\n')
    .filter((line) => line.includes('"username":"driftmap"') && line.includes('"verb":"list"'))
    .map((line) => (JSON.parse(line) as { objectRef: { resource: string } }).objectRef.resource);
  expect(new Set(listed)).toEqual(
    new Set(['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings', 'namespaces']),
  );
});
