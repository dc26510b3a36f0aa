import fc from 'fast-check';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { Action } from '@/lib/k8s/rbac-rule';

export const NAMESPACES = ['red', 'green', 'blue'];
export const USERS = [
  'ada',
  'bo',
  'system:serviceaccount:red:web',
  'system:serviceaccount:green:web',
  'system:serviceaccount:blue:job',
];
export const GROUPS = ['ops', 'ada'];

const API = 'rbac.authorization.k8s.io';
const VERBS = ['get', 'list', 'update', 'escalate'];
const API_GROUPS = ['', 'apps', 'example.com'];
const RESOURCES = ['pods', 'deployments', 'widgets'];
const NAMES = ['one', 'two'];
const IMPLICIT = ['authenticated', 'unauthenticated', 'serviceaccounts', 'serviceaccounts:red', 'serviceaccounts:blue'];

const one = <T>(values: readonly T[]): fc.Arbitrary<T> => fc.constantFrom(...values);
const some = (values: string[], maxLength = 2): fc.Arbitrary<string[]> =>
  fc.subarray(values, { minLength: 1, maxLength });
const numbered = (prefix: string, count: number): string[] => Array.from({ length: count }, (_, n) => `${prefix}-${n}`);

const resourceRule = fc.record({
  verbs: some([...VERBS, '*']),
  apiGroups: some([...API_GROUPS, '*']),
  resources: some([...RESOURCES, '*', '*/scale', 'pods/*', 'pods/log', 'deployments/scale', 'widgets/status'], 3),
  resourceNames: fc.oneof(
    { weight: 2, arbitrary: fc.constant<string[]>([]) },
    { weight: 1, arbitrary: some([...NAMES, '*']) },
  ),
});
const urlRule = fc.record({
  verbs: some(['get', 'post', '*']),
  nonResourceURLs: some(['/a', '/a/*', '/b*', '/c/d'], 1),
});
const clusterRule = fc.oneof({ weight: 4, arbitrary: resourceRule }, { weight: 1, arbitrary: urlRule });

function subject(isNamespaced: boolean): fc.Arbitrary<JsonObject> {
  // A RoleBinding may leave out the namespace of a ServiceAccount.
  const homes = isNamespaced ? [...NAMESPACES, undefined] : NAMESPACES;
  return fc.oneof(
    {
      weight: 3,
      arbitrary: fc.record({ kind: one(['ServiceAccount']), name: one(['web', 'job']), namespace: one(homes) }),
    },
    { weight: 3, arbitrary: fc.record({ kind: one(['User']), name: one([...USERS, 'ops']) }) },
    {
      weight: 2,
      arbitrary: fc.record({
        kind: one(['Group']),
        name: one([...GROUPS, ...IMPLICIT.map((name) => `system:${name}`)]),
      }),
    },
  );
}

function manifest(kind: string, metadata: KubeObject['metadata'], body: JsonObject): KubeObject {
  return { apiVersion: `${API}/v1`, kind, metadata, ...body };
}

/** Roles and bindings as a person would write them: aggregating roles have no rules yet, and some bound roles are absent. */
export function randomRbac(seed: number): KubeObject[] {
  // Several seeds' roles can share a cluster.
  const own = (name: string): string => `${name}-${seed}`;
  let draws = 0;
  const draw = <T>(arbitrary: fc.Arbitrary<T>): T =>
    fc.sample(fc.noBias(arbitrary), { seed: seed * 1000 + draws++, numRuns: 1 })[0] as T;
  const rules = (rule: fc.Arbitrary<JsonObject>): JsonObject => ({
    rules: draw(fc.array(rule, { minLength: 1, maxLength: 3 })),
  });
  const gathering = (name: string, ...clusterRoleSelectors: JsonObject[]): KubeObject =>
    manifest(
      'ClusterRole',
      { name: own(name), labels: { tier: own(name) } },
      { aggregationRule: { clusterRoleSelectors } },
    );
  const [plain, local] = [numbered(own('plain'), 12), numbered(own('local'), 3)];
  const clusterRoles = [...plain, own('middle'), own('top'), own('top'), 'absent'].map((name) => ({
    kind: 'ClusterRole',
    name,
  }));
  const roles = [...local, ...local, `${own('plain')}-0`].map((name) => ({ kind: 'Role', name }));
  const binding = (name: string, namespace?: string): KubeObject =>
    manifest(
      namespace ? 'RoleBinding' : 'ClusterRoleBinding',
      { name, namespace },
      {
        roleRef: { apiGroup: API, ...draw(one(namespace ? [...clusterRoles, ...roles] : clusterRoles)) },
        subjects: draw(fc.array(subject(namespace !== undefined), { minLength: 1, maxLength: 2 })),
      },
    );
  return [
    ...plain.map((name, n) =>
      manifest('ClusterRole', { name, labels: { tier: own(`t${n % 6}`) } }, rules(clusterRule)),
    ),
    gathering('middle', { matchLabels: { tier: own('t0') } }),
    gathering(
      'top',
      { matchExpressions: [{ key: 'tier', operator: 'In', values: [own('middle'), 'none'] }] },
      { matchLabels: { tier: own('t1') } },
    ),
    ...numbered('wide', 14).map((name) => binding(name)),
    ...NAMESPACES.flatMap((namespace) => [
      ...local.map((name) => manifest('Role', { name, namespace }, rules(resourceRule))),
      ...numbered('here', 16).map((name) => binding(name, namespace)),
    ]),
  ];
}

export function randomRequests<Who>(seed: number, count: number, identities: readonly Who[]) {
  const onResource = fc.record({
    action: fc.record({
      verb: one(VERBS),
      group: one(API_GROUPS),
      resource: one(RESOURCES),
      subresource: one([undefined, undefined, undefined, 'scale', 'log', 'status']),
      name: one([undefined, ...NAMES]),
    }),
    namespace: one([null, ...NAMESPACES]),
  });
  const onUrl = fc.record({
    action: fc.record({
      verb: one(['get', 'post']),
      path: one(['/a', '/a/', '/a/x', '/ab', '/b', '/bc/d', '/c', '/c/d', '/healthz', '/apis/apps']),
    }),
    namespace: fc.constant(null),
  });
  const request = fc.oneof<fc.WeightedArbitrary<{ action: Action; namespace: string | null }>[]>(
    { weight: 9, arbitrary: onResource },
    { weight: 1, arbitrary: onUrl },
  );
  return fc.sample(fc.noBias(fc.tuple(one(identities), request)), { seed, numRuns: count });
}
