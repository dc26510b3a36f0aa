import { baselineSummary } from '@/lib/analysis/drift/baselines/summary';
import { incomparable } from '@/lib/analysis/drift/incomparable';
import { uncompared } from '@/lib/analysis/drift/uncompared';
import { EVERY_RULE, type ClusterView } from '@/lib/analysis/health/cluster-view';
import { findings } from '@/lib/analysis/incidents/findings';
import { unique } from '@/lib/k8s/collections';
import { objectId, parseId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { SourceInfo } from '@/lib/k8s/source-info';

/** Whole sentences on why the findings cover less than was asked for. */
export type Unchecked = {
  /** These make `check` exit 2. */
  failures: string[];
  /** Expected omissions, which only warn: what a dump or baseline was made without, and SOPS ciphertext. */
  omissions: string[];
};

/** What could not be checked in the namespaces, or in the whole cluster if none is given. */
export function unchecked(
  db: ClusterView,
  namespaces: readonly string[],
  source: SourceInfo['type'],
  isChecked = EVERY_RULE,
): Unchecked {
  const failures = [...db.unreadableFor(isChecked).map(({ message }) => message), ...unlisted(db, namespaces)];
  const omissions: string[] = [];
  if (!isChecked('drift')) return { failures: unique(failures), omissions };
  const baseline = baselineSummary(db, namespaces);
  for (const { code, message } of baseline?.notices ?? []) {
    if (code === 'unreadable') failures.push(message);
    else if (code === 'unseen') omissions.push(message);
  }
  for (const { message, isOmitted, isExpected } of (baseline ? incomparable : uncompared)(db, namespaces)) {
    (isExpected || (isOmitted && source !== 'cluster') ? omissions : failures).push(message);
  }
  return { failures: unique(failures), omissions };
}

/** Reports namespaces where nothing could be listed, so that an empty result does not pass for health. */
function unlisted(db: ClusterView, namespaces: readonly string[]): string[] {
  const coverage = db.topology.coverage().filter(({ resource }) => resource?.namespaced);
  const listed = coverage.filter(({ status }) => status === 'synced' || status === 'stale');
  if (namespaces.length === 0) {
    return coverage.length > 0 && listed.length === 0 ? ['Nothing could be listed in any namespace.'] : [];
  }
  return namespaces.flatMap((namespace) => {
    const hasFindings = findings(db, [namespace]).some(({ object }) => parseId(object).namespace === namespace);
    if (db.counts.has(namespace) || hasFindings) return [];
    if (coverage.length === 0) return `The source holds nothing in namespace ${namespace}.`;
    if (db.presence(objectId(NAMESPACE, null, namespace)) === 'missing') {
      return `Namespace ${namespace} does not exist.`;
    }
    const isListed = listed.some((entry) => (entry.namespace ?? namespace) === namespace);
    return isListed ? [] : `Nothing could be listed in namespace ${namespace}.`;
  });
}
