import type { ClusterView, Focus, Rule } from '@/lib/analysis/health/cluster-view';
import { namespacesIn } from '@/lib/analysis/posture/workloads';
import { objectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import { standardOf, unenforcedStandards } from './levels';

export const unenforcedLevel: Rule = {
  id: 'pod-security-unenforced',
  severity: 'info',
  level: 'posture',
  title: 'Pod Security levels that are not enforced',
  summary: 'A Namespace warns of or audits a Pod Security level that it does not enforce.',
  help: 'Once its pods meet the level, set the label pod-security.kubernetes.io/enforce to it.',
  find: ({ topology }) =>
    topology.list(NAMESPACE, null).flatMap(({ id, name, labels }) => {
      const standards = unenforcedStandards(labels);
      const [strictest] = standards;
      if (strictest === undefined) return [];
      const { level, field } = strictest;
      const verbs = standards.flatMap((each) => (each.level === level ? `${each.mode}s` : []));
      const enforced = standardOf(labels, 'enforce')?.level;
      const rest = enforced ? `it enforces ${enforced}` : "what it enforces is left to the cluster's default";
      const message = `Namespace ${name} only ${listed(verbs)} at Pod Security level ${level}; ${rest}`;
      return [{ object: id, field, declared: level, live: enforced, message }];
    }),
  caveats: unseenNamespaces,
};

/** Levels are Namespace labels, so they are unknown where Namespaces cannot be listed. */
export function unseenNamespaces(db: ClusterView, focus: Focus): string[] {
  const unseen = namespacesIn(db, focus).filter((name) => !db.topology.get(objectId(NAMESPACE, null, name)));
  return unseen.length > 0 ? [`Pod Security is not checked in ${listed(unseen)}: the Namespace cannot be seen.`] : [];
}
