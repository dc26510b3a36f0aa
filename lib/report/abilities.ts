// Summarizes each RBAC subject's permissions by area, such as workloads or Secrets.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { grantOf, rulesOf, subjectsOf, unseenBehind, type Grant, type Unseen } from '@/lib/analysis/rbac/bindings';
import { effectiveRule } from '@/lib/analysis/rbac/effective-rule';
import { getOrCreate, groupBy } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import { CLUSTER_ROLE_BINDING, ROLE_BINDING } from '@/lib/k8s/kind-keys';
import { ruleAllows, ruleAllowsSomeName, WRITE_VERBS, type ResourceAction } from '@/lib/k8s/rbac-rule';

/** Resources are written `resource.group/subresource`, as in kubectl. Without `verbs`, the area covers write verbs. */
type Area = { title: string; resources: string[]; clusterResources?: string[]; verbs?: string[] };

export const AREAS: readonly Area[] = [
  {
    title: 'Workloads',
    resources: [
      'pods',
      'deployments.apps',
      'replicasets.apps',
      'statefulsets.apps',
      'daemonsets.apps',
      'jobs.batch',
      'cronjobs.batch',
      ...['deployments', 'replicasets', 'statefulsets'].map((name) => `${name}.apps/scale`),
      ...['exec', 'attach', 'eviction', 'ephemeralcontainers', 'resize'].map((name) => `pods/${name}`),
    ],
  },
  { title: 'ConfigMaps', resources: ['configmaps'] },
  { title: 'Secrets', resources: ['secrets'] },
  { title: 'Read Secrets', resources: ['secrets'], verbs: ['get', 'list', 'watch'] },
  {
    title: 'Network',
    resources: [
      'services',
      'ingresses.networking.k8s.io',
      'networkpolicies.networking.k8s.io',
      'httproutes.gateway.networking.k8s.io',
    ],
  },
  {
    title: 'RBAC',
    resources: ['roles.rbac.authorization.k8s.io', 'rolebindings.rbac.authorization.k8s.io'],
    clusterResources: ['clusterroles.rbac.authorization.k8s.io', 'clusterrolebindings.rbac.authorization.k8s.io'],
  },
  {
    title: 'Namespaces, Nodes, volumes',
    resources: ['persistentvolumeclaims'],
    clusterResources: ['namespaces', 'nodes', 'persistentvolumes'],
  },
  {
    title: 'Webhooks',
    resources: [],
    clusterResources: ['mutating', 'validating'].map(
      (type) => `${type}webhookconfigurations.admissionregistration.k8s.io`,
    ),
  },
  {
    title: 'Impersonate',
    resources: ['serviceaccounts'],
    clusterResources: ['users', 'groups'],
    verbs: ['impersonate'],
  },
  {
    title: 'GitOps',
    resources: [
      'applications.argoproj.io',
      'kustomizations.kustomize.toolkit.fluxcd.io',
      'helmreleases.helm.toolkit.fluxcd.io',
    ],
  },
  { title: 'Other', resources: ['*'] },
];

/** TokenReviews and access reviews are sent with `create`, but change nothing. */
const QUESTION = /^(token|(self|local)?subject\w*)reviews$/;
const LISTED = new Set(
  AREAS.flatMap(({ resources, clusterResources = [], verbs }) => (verbs ? [] : [...resources, ...clusterResources])),
);

/** Access levels, lowest first. `named` means limited by `resourceNames`. */
export const LEVELS = ['–', 'named', 'yes'] as const;

/** What one subject may do in one place, as an index into `LEVELS` for each area. */
export type Abilities = { subject: ObjectId; namespace: string | null; levels: number[]; grants: Grant[] };

/** Each role is evaluated once, so the cost follows the number of bindings. */
export function abilitiesIn(
  db: ClusterView,
  namespaces: readonly string[],
): { abilities: Abilities[]; unseen: Unseen } {
  const places = namespaces.length > 0 ? namespaces : [null];
  const bindings = [
    ...db.topology.list(CLUSTER_ROLE_BINDING, null),
    ...places.flatMap((home) => db.topology.list(ROLE_BINDING, home)),
  ];
  const levelsByRole = new Map<string, number[]>();
  const given = bindings.flatMap((binding) => {
    const grant = grantOf(binding);
    if (grant === undefined) return [];
    const levels = getOrCreate(levelsByRole, `${grant.namespace === null} ${grant.role}`, () => levelsOf(db, grant));
    return subjectsOf(binding).map((subject) => ({ subject, grant, levels }));
  });
  const telling = given.filter(({ levels }) => levels.some((level) => level > 0));
  const abilities = [...groupBy(telling, ({ subject, grant }) => `${grant.namespace ?? ''} ${subject}`).values()].map(
    (same): Abilities => ({
      subject: same[0].subject,
      namespace: same[0].grant.namespace,
      levels: AREAS.map((_, area) => same.reduce((most, { levels }) => Math.max(most, levels[area] ?? 0), 0)),
      grants: same.map(({ grant }) => grant),
    }),
  );
  const grants = given.map(({ grant }) => grant);
  return { abilities, unseen: unseenBehind(db, grants, places) };
}

function levelsOf(db: ClusterView, { role, namespace }: Grant): number[] {
  const rules = rulesOf(db, role).flatMap((rule) => effectiveRule(db, rule, namespace) ?? []);
  const others = rules
    .flatMap(({ apiGroups, resources }) =>
      apiGroups.flatMap((group) =>
        resources.map((each) => each.replace(/^[^/]*/, (name) => (group ? `${name}.${group}` : name))),
      ),
    )
    .filter((spelling) => (spelling === '*' || !LISTED.has(spelling)) && !QUESTION.test(spelling.split('.')[0] ?? ''));
  return AREAS.map(({ title, resources, clusterResources = [], verbs = WRITE_VERBS }) => {
    // Of the cluster-scoped resources, a RoleBinding reaches only its own Namespace.
    const reached = clusterResources.filter((each) => namespace === null || each === 'namespaces');
    const within = title === 'Other' ? others : [...resources, ...reached];
    const actions = actionsOn(within, verbs);
    const may = (test: typeof ruleAllows): boolean =>
      actions.some((action) => rules.some((rule) => test(rule, action)));
    return LEVELS.indexOf(may(ruleAllows) ? 'yes' : may(ruleAllowsSomeName) ? 'named' : '–');
  });
}

function actionsOn(resources: readonly string[], verbs: readonly string[]): ResourceAction[] {
  return resources.flatMap((spelling) => {
    const [name = '', subresource] = spelling.split('/');
    const [resource = '', ...group] = name.split('.');
    return verbs.map((verb) => ({ verb, resource, subresource, group: group.join('.') }));
  });
}
