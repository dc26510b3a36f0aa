import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { reachable, unique } from '@/lib/k8s/collections';
import { parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE_BINDING } from '@/lib/k8s/kind-keys';
import type { Rule } from '@/lib/k8s/rbac-rule';
import { isSubject } from '@/lib/k8s/subjects';
import type { Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';

/** A role, given by a binding. */
export type Grant = {
  binding: ObjectId;
  role: ObjectId;
  /** Where the grant applies: the RoleBinding's namespace, or null for the whole cluster. */
  namespace: string | null;
};

/** The kinds and roles that an answer needed but could not read. If there are any, more may be allowed than it says. */
export type Unseen = { kinds: KindKey[]; roles: ObjectId[] };

/** Undefined for anything but a binding that can grant something. */
export function grantOf(binding: Summary): Grant | undefined {
  const [role] = targetsOf(binding, 'binds');
  if (role === undefined) return undefined;
  if (binding.kindKey === CLUSTER_ROLE_BINDING) return { binding: binding.id, role, namespace: null };
  if (binding.kindKey !== ROLE_BINDING || binding.namespace === null) return undefined;
  return { binding: binding.id, role, namespace: binding.namespace };
}

export function subjectsOf(binding: Summary): ObjectId[] {
  return unique(targetsOf(binding, 'grants')).filter(isSubject);
}

function targetsOf({ references }: Summary, type: 'binds' | 'grants'): ObjectId[] {
  return references.flatMap((reference) => (reference.type === type && 'id' in reference ? [reference.id] : []));
}

/** The rules in force for a role. One that is absent has none. */
export const rulesOf = query((db: ClusterView, roleId: ObjectId): readonly Rule[] => {
  const role = db.topology.get(roleId);
  if (role === undefined) return [];
  const roles = [...reachable([role], (each) => pendingSources(db, each))];
  const gathered = roles.filter((each) => !awaitsAggregation(db, each)).flatMap(ownRules);
  // The aggregation controller overwrites a role's own rules, unless it finds no rules to aggregate.
  return gathered.length > 0 ? gathered : ownRules(role);
});

function ownRules(role: Summary): readonly Rule[] {
  return role.facts.rules ?? [];
}

/** In a cluster, a controller has already filled in `rules`. In a manifest, Driftmap has to aggregate them itself. */
function awaitsAggregation({ topology }: ClusterView, role: Summary): boolean {
  if (!role.references.some((reference) => 'selector' in reference)) return false;
  const isServed = topology.resourceOf(CLUSTER_ROLE) !== undefined;
  return !role.applied || (!isServed && ownRules(role).length === 0);
}

/** The ClusterRoles that a role selects and whose rules it does not hold yet. */
function pendingSources(db: ClusterView, role: Summary): Summary[] {
  const selected = role.references.flatMap((each) => ('selector' in each ? db.topology.targets(each) : []));
  return awaitsAggregation(db, role) ? selected : selected.filter(({ applied }) => !applied);
}

/** `namespaces` are those whose RoleBindings count. Null means all namespaces. */
export function unseenBehind(
  db: ClusterView,
  grants: readonly Grant[],
  namespaces: readonly (string | null)[],
): Unseen {
  const { topology } = db;
  const roles = unique(grants.map(({ role }) => role)).sort();
  const gathers = roles.flatMap((id) => topology.get(id) ?? []).some((role) => awaitsAggregation(db, role));
  const isUnseen = {
    [CLUSTER_ROLE_BINDING]: !topology.covers(CLUSTER_ROLE_BINDING, null),
    [ROLE_BINDING]: namespaces.some((namespace) => !topology.covers(ROLE_BINDING, namespace)),
    [CLUSTER_ROLE]: gathers && !topology.covers(CLUSTER_ROLE, null),
  };
  return {
    kinds: Object.entries(isUnseen).flatMap(([kind, unseen]) => (unseen ? [kind] : [])),
    roles: roles.filter((id) => !topology.get(id) && !topology.covers(parseId(id).kindKey, parseId(id).namespace)),
  };
}
