// Every subject's rights, boiled down to a few areas of the cluster.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { grantOf, rulesOf, subjectsOf, unseenBehind, type Grant, type Unseen } from '@/lib/analysis/rbac/bindings';
import { getOrCreate, groupBy } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import { CLUSTER_ROLE_BINDING, ROLE_BINDING } from '@/lib/k8s/kind-keys';
import { ruleAllows, ruleAllowsSomeName, WRITE_VERBS, type ResourceAction } from '@/lib/k8s/rbac-rule';

/** Each resource is `resource.group`, as kubectl spells it. Without `verbs`, the area is about changing them. */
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
];

/** From least to most. `named`: only to objects of certain names. */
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
  const rules = rulesOf(db, role);
  return AREAS.map(({ resources, clusterResources = [], verbs = WRITE_VERBS }) => {
    const within = namespace === null ? [...resources, ...clusterResources] : resources;
    const actions = actionsOn(within, verbs);
    const may = (test: typeof ruleAllows): boolean =>
      actions.some((action) => rules.some((rule) => test(rule, action)));
    return LEVELS.indexOf(may(ruleAllows) ? 'yes' : may(ruleAllowsSomeName) ? 'named' : '–');
  });
}

function actionsOn(resources: readonly string[], verbs: readonly string[]): ResourceAction[] {
  return resources.flatMap((spelling) => {
    const [resource = '', ...group] = spelling.split('.');
    return verbs.map((verb) => ({ verb, resource, group: group.join('.') }));
  });
}
