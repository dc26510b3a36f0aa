import { expect, it } from 'vitest';
import { identityReport } from '@/lib/analysis/rbac/identity-report';
import { objectAccess } from '@/lib/analysis/rbac/object-access';
import { fixture, id } from '@/lib/kinds/testing/fixture';
import { clusterOf } from '@/lib/testing/cluster';
import { abilitiesIn, AREAS } from './abilities';

function granted(binding: string, rule: string) {
  const yaml = `ClusterRole r: {rules: [${rule}]}
${binding} b: {roleRef: {kind: ClusterRole, name: r}, subjects: [{kind: User, name: ann}]}
ConfigMap web: {}`;
  return clusterOf(fixture(yaml)).read();
}

it.each([
  ['ClusterRoleBinding', '""', 'namespaces, nodes, persistentvolumes', 'delete', ['Namespaces, Nodes, volumes']],
  ['ClusterRoleBinding', 'apps', 'deployments/scale', 'patch', ['Workloads']],
  ['RoleBinding', '""', 'pods/exec', 'create', ['Workloads']],
  ['RoleBinding', 'example.com', 'widgets/status', 'update', ['Other']],
  ['RoleBinding', '""', 'nodes', 'delete', []],
  ['ClusterRoleBinding', 'authorization.k8s.io', 'selfsubjectaccessreviews', 'create', []],
  ['ClusterRoleBinding', '""', 'pods, nodes', 'get', []],
])('puts a %s for %s %s with %s under %j', (binding, group, resources, verb, expected) => {
  const { abilities } = abilitiesIn(
    granted(binding, `{apiGroups: [${group}], resources: [${resources}], verbs: [${verb}]}`),
    [],
  );
  expect(abilities.flatMap(({ levels }) => AREAS.filter((_, area) => levels[area]).map(({ title }) => title))).toEqual(
    expected,
  );
});

it('shows no right that the server refuses', () => {
  const rules =
    '{apiGroups: [""], resources: [nodes, pods], verbs: [get]}, {apiGroups: [""], resources: [configmaps], resourceNames: [web], verbs: [deletecollection]}';
  const db = granted('RoleBinding', rules);
  expect(identityReport(db, id('User ann')).roles.flatMap((role) => role.rules)).toMatchObject([
    { resources: ['pods'] },
  ]);
  expect(objectAccess(db, id('ConfigMap web'))?.change).toEqual([]);
});
