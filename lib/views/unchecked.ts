import { baselineSummary } from '@/lib/baselines/summary';
import { findings } from '@/lib/convergence/findings';
import { incomparable, uncompared } from '@/lib/drift/uncompared';
import type { Reading } from '@/lib/graph/reading';
import { NAMESPACE } from '@/lib/kinds/keys';
import { unique } from '@/lib/model/collections';
import { objectId, parseId } from '@/lib/model/identity';
import type { SourceInfo } from '@/lib/model/source-info';

/** Whole sentences on why the findings cover less than was asked for. */
export type Unchecked = {
  /** These make `check` exit 2. */
  failures: string[];
  /** What a dump or a baseline was made without, which is how they are meant to be used. */
  omissions: string[];
};

/** In the namespaces, or everywhere for none. */
export function unchecked(reading: Reading, namespaces: readonly string[], source: SourceInfo['type']): Unchecked {
  const failures = [...reading.unreadable.map(({ message }) => message), ...unlisted(reading, namespaces)];
  const omissions: string[] = [];
  const baseline = baselineSummary(reading, namespaces);
  for (const { code, message } of baseline?.notices ?? []) {
    if (code === 'unreadable') failures.push(message);
    else if (code === 'unseen') omissions.push(message);
  }
  for (const { message, isOmitted } of (baseline ? incomparable : uncompared)(reading, namespaces)) {
    (isOmitted && source !== 'cluster' ? omissions : failures).push(message);
  }
  return { failures: unique(failures), omissions };
}

/** Finding nothing where nothing could be seen must not pass for health. */
function unlisted(reading: Reading, namespaces: readonly string[]): string[] {
  const coverage = reading.topology.coverage().filter(({ resource }) => resource?.namespaced);
  const listed = coverage.filter(({ status }) => status === 'synced' || status === 'stale');
  if (namespaces.length === 0) {
    return coverage.length > 0 && listed.length === 0 ? ['Nothing could be listed in any namespace.'] : [];
  }
  return namespaces.flatMap((namespace) => {
    const hasFindings = findings(reading, [namespace]).some(({ object }) => parseId(object).namespace === namespace);
    if (reading.counts.has(namespace) || hasFindings) return [];
    if (coverage.length === 0) return `The source holds nothing in namespace ${namespace}.`;
    if (reading.presence(objectId(NAMESPACE, null, namespace)) === 'missing') {
      return `Namespace ${namespace} does not exist.`;
    }
    const isListed = listed.some((entry) => (entry.namespace ?? namespace) === namespace);
    return isListed ? [] : `Nothing could be listed in namespace ${namespace}.`;
  });
}
