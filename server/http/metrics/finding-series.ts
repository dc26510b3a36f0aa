import { getOrCreate, groupBy } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, parseId } from '@/lib/k8s/identity';
import { compareText } from '@/lib/k8s/text';
import { SEVERITIES, type Severity } from '@/lib/k8s/vocabulary';
import type { Finding } from '@/lib/k8s/wire';

/** For each cluster. Rules and severities are fixed lists, so only namespaces could grow without bound. */
export const MOST_SERIES = 500;
/** The underscore keeps this from colliding with a real namespace. */
const OTHER_NAMESPACES = '_other';

export type FindingSeries = { severity: Severity; rule: string; namespace: string; count: number };

/**
 * The series of `driftmap_findings`. Past the bound, namespaces are added up, the mildest findings first, so sums stay
 * exact. Each severity also has a series that is always zero, so that a sum over a healthy cluster is 0 and not absent.
 */
export function findingSeries(findings: readonly Pick<Finding, 'severity' | 'rule' | 'object'>[]): FindingSeries[] {
  const byLabels = new Map<string, FindingSeries>();
  for (const { severity, rule, object } of findings) {
    const namespace = parseId(object).namespace ?? CLUSTER_SCOPE;
    const key = `${SEVERITIES.indexOf(severity)} ${rule} ${namespace}`;
    getOrCreate(byLabels, key, () => ({ severity, rule, namespace, count: 0 })).count++;
  }
  const all = [...byLabels].sort(([a], [b]) => compareText(a, b)).map(([, series]) => series);
  const zeros = SEVERITIES.map((severity) => ({ severity, rule: '', namespace: '', count: 0 }));
  if (all.length + zeros.length <= MOST_SERIES) return [...zeros, ...all];
  const folded = (series: readonly FindingSeries[]): FindingSeries[] =>
    [...groupBy(series, ({ severity, rule }) => `${severity} ${rule}`).values()].map((group) => ({
      ...group[0],
      namespace: OTHER_NAMESPACES,
      count: group.reduce((sum, { count }) => sum + count, 0),
    }));
  const room = MOST_SERIES - zeros.length - folded(all).length;
  return [...zeros, ...all.slice(0, room), ...folded(all.slice(room))];
}
