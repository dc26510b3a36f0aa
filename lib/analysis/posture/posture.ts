import { withAcceptances } from '@/lib/analysis/acceptances/accepted';
import {
  findingOf,
  type ClusterView,
  type Focus,
  type Observation,
  type Rule,
} from '@/lib/analysis/health/cluster-view';
import { homeOf, isSystem } from '@/lib/analysis/rbac/kubernetes-own';
import { unique } from '@/lib/k8s/collections';
import { compareText } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import { podSecurity } from './pod-security/pod-security';
import { namespacesIn, workloadsIn } from './workloads';

export function postureRules({ rules }: ClusterView): Rule[] {
  return rules.filter(({ level }) => level === 'posture');
}

export type PostureOptions = { includeSystem?: boolean };

/**
 * Posture findings, by rule and then by object. They are computed only on request, belong to no incident, and never
 * count as needing attention.
 */
export function postureFindings(
  db: ClusterView,
  namespaces: readonly string[],
  { includeSystem = false }: PostureOptions = {},
): Finding[] {
  const focus = { namespaces, includeSystem };
  const found = postureRules(db).flatMap((rule) =>
    (rule.find?.(db, focus) ?? [])
      .filter((observation) => isInFocus(db, observation, focus))
      .map((observation) => findingOf(rule, observation))
      .sort((a, b) => compareText(a.id, b.id)),
  );
  return withAcceptances(db, found);
}

/** The costly part of `postureFindings`, one namespace for each step. Results are cached until their objects change. */
export function postureSteps(db: ClusterView, focus: Focus): ((db: ClusterView) => void)[] {
  return namespacesIn(db, focus).map((namespace) => (current) => {
    workloadsIn(current, namespace);
    podSecurity.find?.(current, { ...focus, namespaces: [namespace] });
  });
}

/** A cluster-scoped object belongs to the namespaces of the objects that it is related to. */
function isInFocus(db: ClusterView, { object, related = [] }: Observation, focus: Focus): boolean {
  if (!focus.includeSystem && isSystem(db, object)) return false;
  if (focus.namespaces.length === 0) return true;
  const namespaces = (homeOf(object) === null ? related : [object]).map(homeOf);
  return namespaces.some((name) => name !== null && focus.namespaces.includes(name));
}

/** What the rules could not see, in sentences. */
export function postureCaveats(
  db: ClusterView,
  namespaces: readonly string[],
  { includeSystem = false }: PostureOptions = {},
): string[] {
  return unique(postureRules(db).flatMap((rule) => rule.caveats?.(db, { namespaces, includeSystem }) ?? []));
}
