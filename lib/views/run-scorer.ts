import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, type ObjectId } from '@/lib/k8s/identity';
import type { State } from '@/lib/k8s/vocabulary';
import type { Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';
import { markHits, type RunIndex } from './search-index';
import { compileSearch, type Probe } from './search-terms';
import type { TextFacet } from './search-text';

/** Up to this many objects, looking each one up in the run is faster than checking every object of the run. */
const FEW = 500;

/**
 * Scores a whole run (one kind in one namespace) as `objectFilter` would, with NaN for no match. The result may be
 * empty if nothing matches.
 */
export function runScorer(db: ClusterView, text: string): (index: RunIndex) => number[] {
  const terms = compileSearch(db, text);
  return (index) => {
    let totals: number[] | undefined;
    for (const { probes, isNegated } of terms) {
      const scores = scoresIn(db, index, probes);
      if (scores === undefined && isNegated) continue;
      if (scores === undefined) return [];
      const before = totals;
      totals = scores.map((score, row) => (isNegated === (score === 0) ? score : NaN) + (before?.[row] ?? 0));
    }
    return totals ?? index.members.map(() => 0);
  };
}

function scoresIn(db: ClusterView, index: RunIndex, probes: readonly Probe[]): number[] | undefined {
  const { kind, namespace, members, columns } = index;
  let scores: number[] | undefined;
  const all = (): number[] => (scores ??= new Array<number>(members.length).fill(0));
  const hasCore: Partial<Record<TextFacet, boolean>> = {};
  for (const probe of probes) {
    const { score } = probe;
    if (probe.facet === 'objects') {
      if (probe.kinds.has(kind)) for (const [row, id] of members.entries()) if (probe.ids.has(id)) all()[row] ||= score;
      continue;
    }
    if (probe.facet !== 'place' && probe.facet !== 'state') {
      const column = columns[probe.facet];
      if (column && (hasCore[probe.facet] ??= column.text.includes(probe.core))) {
        for (const needle of probe.needles) markHits(column, needle, score, all());
      }
      continue;
    }
    const rows = probe.facet === 'state' ? rowsIn(db, index, probe.state) : probe.isAt(kind, namespace) ? 'all' : [];
    // Probes are sorted by score, so the remaining ones cannot score higher.
    if (rows === 'all') return all().map((higher) => higher || score);
    for (const row of rows) all()[row] ||= score;
  }
  return scores;
}

/** The rows in a state. The counts usually answer for the whole run, and unsettled objects are already indexed. */
function rowsIn(db: ClusterView, { kind, namespace, members }: RunIndex, state: State): number[] | 'all' {
  const count = db.countsIn(namespace)?.get(kind)?.[state] ?? 0;
  if (count === 0 || count === members.length) return count === 0 ? [] : 'all';
  const isInState = (id: ObjectId): boolean => db.health(id).state === state;
  if (state === 'converged' || state === 'static' || count > FEW) {
    return [...members.keys()].filter((row) => members[row] && isInState(members[row]));
  }
  const notable = notableByPlace(db).get(`${kind} ${namespace}`) ?? [];
  return notable.filter(({ id }) => isInState(id)).map(({ id }) => members.indexOf(id));
}

function placeOf({ kindKey, namespace }: Summary): string {
  return `${kindKey} ${namespace ?? CLUSTER_SCOPE}`;
}

const notableByPlace = query((db: ClusterView): Map<string, Summary[]> => {
  return groupBy(
    db.notable().flatMap((id) => db.topology.get(id) ?? []),
    placeOf,
  );
});
