import { describe, expect, it } from 'vitest';
import { fixture, id } from '@/lib/kinds/testing/fixture';
import { clusterOf } from '@/lib/testing/cluster';
import { askWhoCan, type Typed } from './ask';
import { objectAccess, type Writer } from './object-access';
import { parseSubject } from './parse-subject';
import { ruleLines } from './rule-lines';

const role = (verbs: string, resources: string, more = ''): string =>
  `{verbs: [${verbs}], apiGroups: ["*"], resources: [${resources}], ${more}}`;
const binds = (name: string, subject: string): string =>
  `{roleRef: {kind: ClusterRole, name: ${name}}, subjects: [{${subject}}]}`;
const crd = (kind: string, plural: string, more: string): string =>
  `CustomResourceDefinition ${plural}.example.com: {spec: {group: example.com, names: {kind: ${kind}, plural: ${plural}, shortNames: [${plural.slice(0, 2)}]}, ${more}}}`;

const db = clusterOf(
  fixture(`
${crd('Mouse', 'mice', 'scope: Cluster, versions: [{name: v1}]')}
${crd('Goose', 'geese', 'scope: Namespaced, versions: [{name: v1, subresources: {status: {}}}]')}
example.com/Mouse _/m, example.com/Goose g, example.org/Goose g, example.org/Gadget g: {status: {}}
Deployment web, Deployment db: {spec: {template: {spec: {serviceAccountName: web}}}, status: {}}
ConfigMap settings, Namespace shop, Node n1, ServiceAccount web: {}
ClusterRole edit: {rules: [${role('patch, delete', 'deployments, configmaps, namespaces, nodes, mice, geese')}]}
ClusterRole scale: {rules: [${role('update', '"*/scale"', 'resourceNames: [web]')}]}
ClusterRole status: {rules: [${role('update', '"*/status"')}]}
ClusterRole odd: {rules: [{verbs: [get], apiGroups: [a.io], resources: [things, twins]}, {verbs: [get], apiGroups: [b.io], resources: [twins]}]}
RoleBinding ada: ${binds('edit', 'kind: User, name: ada')}
RoleBinding web: ${binds('scale', 'kind: ServiceAccount, name: web')}
ClusterRoleBinding ops: ${binds('edit', 'kind: Group, name: ops')}
ClusterRoleBinding system:vpa: ${binds('status', 'kind: ServiceAccount, name: vpa, namespace: kube-system')}
ClusterRoleBinding system:controller:status: ${binds('status', 'kind: ServiceAccount, name: controller, namespace: kube-system')}
ClusterRoleBinding add-on: ${binds('status', 'kind: ServiceAccount, name: add-on, namespace: kube-system')}
ClusterRoleBinding system:all: ${binds('status', 'kind: Group, name: "system:authenticated"')}
`),
).read();

const ask = (resource: string, more: Partial<Typed> = {}) =>
  askWhoCan(db, { verb: 'delete', resource, namespaces: [], ...more });

describe('a typed question', () => {
  const DEPLOYMENTS = { group: 'apps', resource: 'deployments', namespaces: 'any' };
  it.each<[string, Partial<Typed>, object]>([
    ['deploy', {}, DEPLOYMENTS],
    ['Deployment', { verb: 'GET' }, { ...DEPLOYMENTS, verb: 'get' }],
    ['deployments.v1.apps/scale', {}, { ...DEPLOYMENTS, subresource: 'scale' }],
    ['po/log', { namespaces: ['shop'] }, { group: '', resource: 'pods', subresource: 'log', namespaces: ['shop'] }],
    ['secrets', { clusterWide: true }, { resource: 'secrets', namespaces: [] }],
    ['endpoints', {}, { group: '', resource: 'endpoints' }],
    ['events', {}, { group: '', resource: 'events' }],
    ['netpol', {}, { group: 'networking.k8s.io', resource: 'networkpolicies' }],
    ['pods.metrics.k8s.io', {}, { group: 'metrics.k8s.io', resource: 'pods' }],
    ['users', { verb: 'impersonate' }, { group: '', resource: 'users', namespaces: [] }],
    ['nodes', { namespaces: ['shop'] }, { namespaces: [] }],
    ['ns', { name: 'shop' }, { namespaces: ['shop'] }],
    ['ns', { verb: 'create' }, { namespaces: [] }],
    ['clusterroles', { verb: 'bind', namespaces: ['shop'] }, { namespaces: ['shop'] }],
    ['mi', {}, { group: 'example.com', resource: 'mice', namespaces: [] }],
    ['*', { verb: '*' }, { group: '*', resource: '*' }],
    ['/metrics', { verb: 'get' }, { path: '/metrics' }],
  ])('%s %j is understood', (resource, more, question) => {
    expect(ask(resource, more)).toMatchObject({ question, warnings: [] });
  });

  it.each<[string, Partial<Typed>, string]>([
    ['goose', {}, 'taken as geese.example.com. There is also gooses.example.org'],
    ['gadget', {}, 'inferred to be gadgets.example.org'],
    ['things', {}, 'no kind for things.a.io'],
    ['widgets.c.io', {}, 'no kind for widgets.c.io'],
    ['pods/web-1', {}, '--name'],
    ['pods', { verb: 'remove' }, 'only a wildcard grants it'],
  ])('%s %j is answered with a warning', (resource, more, warning) => {
    expect(ask(resource, more)).toMatchObject({ warnings: [expect.stringContaining(warning)] });
  });

  it.each<[string, Partial<Typed>, string]>([
    ['deploymnts', {}, 'no resource called "deploymnts"'],
    ['twins', {}, 'several groups'],
    ['pods/', {}, 'is not RESOURCE'],
    ['pods,secrets', {}, 'is not RESOURCE'],
    ['pods', { verb: 'get,list' }, 'is not one verb'],
    ['/metrics', { name: 'a' }, 'is a URL'],
  ])('%s %j is refused', (resource, more, message) => {
    expect(ask(resource, more)).toHaveProperty('message', expect.stringContaining(message));
  });
});

describe('access to an object', () => {
  const lines = (writers?: Writer[]) => writers?.map(({ node, can }) => `${node.name}: ${can.join()}`);
  const access = (shorthand: string) => objectAccess(db, id(shorthand))!;

  it('counts every way to change it, by its name', () => {
    const people = ['ops: patch,delete', 'ada: patch,delete'];
    expect(lines(access('Deployment web').change)).toEqual([...people, 'web: scale']);
    expect(lines(access('Deployment db').change)).toEqual(people);
    expect(lines(access('Namespace shop').change)).toEqual(people);
    expect(lines(access('Node n1').change)).toEqual(['ops: patch,delete']);
  });

  it('finds the status in its subresource, in the object, or nowhere', () => {
    expect(lines(access('example.com/Goose g').status)).toContain('controller: update');
    expect(lines(access('example.com/Mouse _/m').status)).toEqual(['ops: patch']);
    expect(access('ConfigMap settings').status).toBeUndefined();
  });

  it('takes neither an add-on nor everybody for a part of Kubernetes', () => {
    const own = access('Deployment web').status?.map(({ node, kubernetesOwn }) => [node.name, kubernetesOwn]);
    expect(Object.fromEntries(own ?? [])).toEqual({
      'system:authenticated': false,
      'add-on': false,
      vpa: false,
      controller: true,
    });
  });

  it('gives a workload the rights of its ServiceAccount', () => {
    const { identity } = access('Deployment web');
    expect(identity?.roles).toMatchObject([
      { role: id('ClusterRole scale'), stock: false, via: [{ binding: id('RoleBinding web'), namespace: 'shop' }] },
      { role: id('ClusterRole status'), stock: true, through: id('Group system:authenticated') },
    ]);
    expect(ruleLines(identity!.roles[0]!.rules)).toEqual([
      { verbs: 'update', groups: [{ group: 'any group', targets: ['*/scale named web'] }] },
    ]);
    expect(access('ServiceAccount gone').warnings).toEqual([expect.stringContaining('does not exist')]);
    expect(objectAccess(db, id('ConfigMap gone'))).toBeUndefined();
  });
});

it('reads an identity in each of its spellings', () => {
  const web = id('ServiceAccount web');
  for (const text of ['sa/web', 'ServiceAccount/shop/web', 'system:serviceaccount:shop:web', web])
    expect(parseSubject(text, ['shop'])).toBe(web);
  expect(parseSubject('user/https://idp/a/b#ada', [])).toBe('rbac.authorization.k8s.io/User/_/https://idp/a/b#ada');
  expect(parseSubject('group/org/team/ops', [])).toBe('rbac.authorization.k8s.io/Group/_/org/team/ops');
  expect(parseSubject('sa/web', [])).toHaveProperty('message', 'sa/web does not say its namespace.');
  expect(parseSubject('ada', [])).toHaveProperty('message', '"ada" does not name an identity.');
});
