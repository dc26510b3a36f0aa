import { describe, expect, it } from 'vitest';
import { parseId, type KubeObject } from '@/lib/k8s/identity';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE_BINDING } from '@/lib/k8s/kind-keys';
import { ruleAllows, type Action, type Rule } from '@/lib/k8s/rbac-rule';
import { fixture, id } from '@/lib/kinds/testing/fixture';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { incompleteness } from './caveats';
import { allows, permissionsOf } from './permissions';
import { whoCan, type Question } from './who-can';

const GET_PODS = { verb: 'get', group: '', resource: 'pods' };
const grants = (resource: string): string => `rules: [{verbs: [get], apiGroups: [""], resources: [${resource}]}]`;
const binds = (role: string, ...subjects: string[]): string => {
  const pair = (text: string): string => text.replace(/^(\S+) (\S+)$/, '{kind: $1, name: "$2"}');
  return `{roleRef: ${pair(role)}, subjects: [${subjects.map(pair).join(', ')}]}`;
};
const manifests = (yaml: string): KubeObject[] =>
  fixture(yaml).map((object) => ({ ...object, metadata: { ...object.metadata, uid: undefined } }));
const who = (cluster: ReturnType<typeof clusterOf>, question: Partial<Question> = {}): string[] =>
  whoCan(cluster.read(), { ...GET_PODS, namespaces: ['shop'], ...question }).subjects.map(({ id }) => parseId(id).name);

describe('a rule', () => {
  const base: Rule = { verbs: ['get'], apiGroups: [''], resources: ['pods'], resourceNames: [], nonResourceURLs: [] };
  const log = { ...GET_PODS, subresource: 'log' };
  it.each<[Partial<Rule>, Action, boolean]>([
    [{}, GET_PODS, true],
    [{}, { ...GET_PODS, verb: 'list' }, false],
    [{}, { ...GET_PODS, group: 'metrics.k8s.io' }, false],
    [{}, log, false],
    [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'] }, log, true],
    [{ resources: ['*/log'] }, log, true],
    [{ resources: ['*/log'] }, GET_PODS, false],
    [{ resources: ['pods/*'] }, log, false],
    [{ resourceNames: ['web'] }, GET_PODS, false],
    [{ resourceNames: ['web'] }, { ...GET_PODS, name: 'web' }, true],
    [{ resourceNames: ['*'] }, { ...GET_PODS, name: 'web' }, false],
    [{ resources: ['*'] }, { verb: 'get', path: '/metrics' }, false],
    [{ nonResourceURLs: ['/logs/*'] }, { verb: 'get', path: '/logs/a' }, true],
    [{ nonResourceURLs: ['/logs'] }, { verb: 'get', path: '/logs/a' }, false],
  ])('%j on %j: %s', (rule, action, allowed) => {
    expect(ruleAllows({ ...base, ...rule }, action)).toBe(allowed);
  });
});

describe('bindings', () => {
  const YAML = `
ClusterRole reader: {${grants('pods')}}
Role one: {rules: [{verbs: [get], apiGroups: [""], resources: [pods], resourceNames: [web]}]}
RoleBinding local: ${binds('ClusterRole reader', 'ServiceAccount web', 'Group system:serviceaccounts:ci')}
RoleBinding other/far: ${binds('ClusterRole reader', 'User bo')}
RoleBinding one: ${binds('Role one', 'User cy')}
ClusterRoleBinding wide: ${binds('ClusterRole reader', 'User system:serviceaccount:ops:bot', 'ServiceAccount nowhere')}
`;
  const cluster = clusterOf(fixture(YAML));

  it('count in their own namespace only', () => {
    expect(who(cluster)).toEqual(['bot', 'web', 'system:serviceaccounts:ci']);
    expect(who(cluster, { namespaces: [] })).toEqual(['bot']);
    expect(who(cluster, { namespaces: 'any' })).toContain('bo');
  });

  it('keep those who are limited to names apart', () => {
    expect(whoCan(cluster.read(), { ...GET_PODS, namespaces: ['shop'] }).namedOnly).toMatchObject([
      { id: id('User cy'), via: [{ binding: id('RoleBinding one'), names: ['web'] }] },
    ]);
    expect(who(cluster, { name: 'web' })).toContain('cy');
  });

  it('reach an identity through its implicit groups, and under its user name', () => {
    expect(permissionsOf(cluster.read(), id('ServiceAccount ci/runner')).permissions).toMatchObject([
      { binding: id('RoleBinding local'), namespace: 'shop', through: id('Group system:serviceaccounts:ci') },
    ]);
    const web = permissionsOf(cluster.read(), id('User system:serviceaccount:shop:web'));
    expect([allows(web, GET_PODS, 'shop'), allows(web, GET_PODS, null)]).toEqual([true, false]);
    expect(allows(permissionsOf(cluster.read(), id('Group system:masters')), GET_PODS, null)).toBe(true);
  });

  it('follow an edit of a role', () => {
    const edited = clusterOf(fixture(YAML));
    expect(who(edited)).not.toEqual([]);
    edited.upsert(fixture(`ClusterRole reader: {${grants('secrets')}}`));
    expect(who(edited)).toEqual([]);
  });

  it('say what a viewer could not see, and show nothing of it', () => {
    const question = { ...GET_PODS, namespaces: ['shop'] };
    expect(incompleteness(whoCan(cluster.read(), question).unseen)).toBeUndefined();
    const db = cluster.reader.read({ key: 'shop', allows: (_, namespace) => namespace === 'shop' }, NOW);
    const { subjects, unseen } = whoCan(db, question);
    expect(subjects).toEqual([]);
    expect(incompleteness(unseen)).toBe(
      'This answer may be incomplete: not all ClusterRoleBindings can be seen, and ClusterRole reader is bound but cannot be seen.',
    );
    expect(permissionsOf(db, id('User bo')).unseen.kinds).toEqual([CLUSTER_ROLE_BINDING, ROLE_BINDING]);
  });
});

describe('aggregation', () => {
  const gathers = (label: string): string => `aggregationRule: {clusterRoleSelectors: [{matchLabels: {${label}: x}}]}`;
  const binding = `RoleBinding top: ${binds('ClusterRole top', 'User ada')}`;
  const leaf = `ClusterRole leaf: {labels: {middle: x}, ${grants('pods')}}`;

  it('is worked out for manifests, through chains and cycles, in place of the role’s own rules', () => {
    const roles = `
ClusterRole top: {labels: {middle: x}, ${gathers('top')}, ${grants('secrets')}}
ClusterRole middle: {labels: {top: x}, ${gathers('middle')}}`;
    const cluster = clusterOf(manifests([roles, leaf, binding].join('\n')), { complete: false });
    expect(who(cluster)).toEqual(['ada']);
    expect(who(cluster, { resource: 'secrets' })).toEqual([]);
    expect(permissionsOf(cluster.read(), id('User ada')).unseen.kinds).toContain(CLUSTER_ROLE);
  });

  it('is left to the controller in a cluster', () => {
    const cluster = clusterOf(fixture(`ClusterRole top: {${gathers('middle')}}\n${leaf}\n${binding}`));
    expect(who(cluster)).toEqual(['ada']);
    const resource = { version: 'v1', plural: 'clusterroles', namespaced: false };
    const coverage = { kind: CLUSTER_ROLE, namespace: null, status: 'synced' as const, resource };
    cluster.graph.apply({ type: 'coverage', coverage }, NOW);
    expect(who(cluster)).toEqual([]);
  });

  it('adds a manifest to a role from a dump', () => {
    const dump = fixture(`ClusterRole top: {${gathers('middle')}, ${grants('secrets')}}\n${binding}`);
    const cluster = clusterOf([...dump, ...manifests(leaf)]);
    expect([who(cluster), who(cluster, { resource: 'secrets' })]).toEqual([['ada'], ['ada']]);
  });
});
