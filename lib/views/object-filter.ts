import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import { compileSearch, type Probe } from './search-terms';
import { PART_OF, valuesIn } from './search-text';

export const LONGEST_SEARCH = 500;

/** How well an object matches. `by` says what matched, if not the name. */
export type Match = { score: number; by?: string };

const NOUNS = { name: undefined, ip: 'IP', host: 'host', image: 'image', label: 'label' };

/** For a few objects. `runScorer` is for many. */
export function objectFilter(db: ClusterView, text: string): (summary: Summary) => Match | undefined {
  const terms = compileSearch(db, text);
  const attempt = (probe: Probe, summary: Summary): Match | undefined => {
    const { score } = probe;
    if (probe.facet === 'place')
      return probe.isAt(summary.kindKey, summary.namespace ?? CLUSTER_SCOPE) ? { score } : undefined;
    if (probe.facet === 'state') return db.health(summary.id).state === probe.state ? { score } : undefined;
    if (probe.facet === 'objects') return probe.ids.has(summary.id) ? { score, by: probe.by } : undefined;
    const values = valuesIn(PART_OF[probe.facet](summary));
    const found = values.find((value) => probe.needles.some((needle) => value.text.includes(needle)));
    const noun = NOUNS[probe.facet];
    return found && { score, by: noun && `${noun} ${found.shown}` };
  };
  return (summary) => {
    const total: Match = { score: 0 };
    for (const { probes, isNegated } of terms) {
      const best = probes.reduce<Match | undefined>((found, probe) => found ?? attempt(probe, summary), undefined);
      if (isNegated !== (best === undefined)) return undefined;
      if (best === undefined) continue;
      total.score += best.score;
      total.by ??= best.by;
    }
    return total;
  };
}
