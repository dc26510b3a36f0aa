import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate, unique } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import { CLUSTER_ROLE_BINDING, ROLE_BINDING } from '@/lib/k8s/kind-keys';
import { ruleAllows, ruleAllowsSomeName, type Action } from '@/lib/k8s/rbac-rule';
import { compareText } from '@/lib/k8s/text';
import { grantOf, rulesOf, subjectsOf, unseenBehind, type Grant, type Unseen } from './bindings';

export type Question = Action & {
  /**
   * The namespaces whose RoleBindings count, besides ClusterRoleBindings. Empty for a cluster-scoped resource or a
   * request across all namespaces. `any` asks who may do it in at least one namespace.
   */
  namespaces: readonly string[] | 'any';
};

/** A subject as bindings name it: a Group stands for its members. */
export type Holder<Via = Grant> = { id: ObjectId; via: Via[] };

export type Answer = {
  /** Sorted by id. `system:masters` needs no binding, and is here only if it has one. */
  subjects: Holder[];
  /** For a question without a name: the subjects that are allowed only for the objects in their `resourceNames`. */
  namedOnly: Holder<Grant & { names: string[] }>[];
  unseen: Unseen;
};

/** Who RBAC allows to do something. `caveats.ts` words what the answer leaves out. */
export function whoCan(db: ClusterView, question: Question): Answer {
  const { topology } = db;
  const namespaces = 'path' in question ? [] : question.namespaces === 'any' ? [null] : unique(question.namespaces);
  const bindings = [
    ...topology.list(CLUSTER_ROLE_BINDING, null),
    ...namespaces.flatMap((namespace) => topology.list(ROLE_BINDING, namespace)),
  ];
  const grants: Grant[] = [];
  const subjects = new Map<ObjectId, Grant[]>();
  const namedOnly = new Map<ObjectId, Answer['namedOnly'][number]['via']>();
  for (const binding of bindings) {
    const grant = grantOf(binding);
    if (grant === undefined) continue;
    grants.push(grant);
    const rules = rulesOf(db, grant.role).filter((rule) => ruleAllowsSomeName(rule, question));
    if (rules.some((rule) => ruleAllows(rule, question))) {
      for (const id of subjectsOf(binding)) getOrCreate(subjects, id, () => []).push(grant);
    } else if (
      rules.length > 0 &&
      !('path' in question) &&
      question.name === undefined &&
      question.verb !== 'deletecollection'
    ) {
      const names = unique(rules.flatMap((rule) => rule.resourceNames));
      for (const id of subjectsOf(binding)) getOrCreate(namedOnly, id, () => []).push({ ...grant, names });
    }
  }
  return {
    subjects: holders(subjects),
    namedOnly: holders(namedOnly).filter(({ id }) => !subjects.has(id)),
    unseen: unseenBehind(db, grants, namespaces),
  };
}

function holders<Via>(viaById: ReadonlyMap<ObjectId, Via[]>): Holder<Via>[] {
  return [...viaById].map(([id, via]) => ({ id, via })).sort((a, b) => compareText(a.id, b.id));
}
